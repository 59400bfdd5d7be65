#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "catalog/catalog_backend.h"
#include "catalog/metadata_cache.h"
#include "format/metadata_printer.h"

namespace bergy {

// Tables and views share one set of names.
enum class EntryKind : uint8_t { Table, View };
std::string_view to_string(EntryKind kind);

Error no_such_entry(EntryKind kind, const Identifier& name);
Error name_taken(EntryKind by, const Identifier& name);
Error no_such_namespace_in_catalog(const Namespace& name);
Error namespace_taken(const Namespace& name);
Error lost_swap(const Identifier& name);
Error unknown_outcome(const Identifier& name, std::string_view cause);

// Refuses text that other programs could not read back, which would break their every listing.
void check_name(std::string_view name);
void check_properties(const Properties& properties);
// `properties` with the changes. Refuses a key that is both set and removed.
Properties changed(Properties properties, const Properties& set,
                   const std::vector<std::string>& remove);

// For a catalog that swaps each pointer by itself.
inline constexpr CatalogAbilities kOneTableAtATime{
    .pins_tables = false, .changes_several_tables = false, .checks_reads = false};

// A name as one level of a location: nothing in it means anything to a file system or a URI.
std::string folder_name(std::string_view name);
// Where a new table or view goes: in its namespace's `folder`, or without one under `warehouse`.
std::string unique_location(std::string folder, const std::string& warehouse,
                            const Identifier& name, const std::string& uuid);

struct Pointer {
  EntryKind kind = EntryKind::Table;
  std::string metadata_location;
};

struct PointerSwap {
  Identifier name;
  EntryKind kind = EntryKind::Table;
  // Metadata locations, where empty means that the name is free. When they are equal, the pointer
  // is only checked.
  std::string from;
  std::string to;
  // What `to` holds, where that is a table's and at hand; see `table_in`.
  TableMetadataPtr table;
};

bool requires_absence(const TableCommit& commit);

// `base`, which is null for a table that does not exist, with the updates of `commit`. Checks no
// requirement.
TableMetadata apply_commit(const TableMetadata* base, const TableCommit& commit, int64_t now_ms);
// Throws `Conflict` if the commit has an exact base, and `base` is another. Moving a ref whose
// retention stays undoes nothing of a rival's, so it need not win a race on a busy table.
void check_exact_base(const TableCommit& commit, const LoadedTable& base);

// One table's part in a swap.
struct TableChange {
  Identifier name;
  // As it was loaded; without metadata if the name was free. Old metadata files are deleted through
  // its `io`.
  LoadedTable base;
  // Nothing for a table that must only be unchanged.
  std::optional<TableMetadata> next;
};

struct LoadedView {
  ViewMetadataPtr metadata;
  std::string metadata_location;
};

// A catalog that stores a pointer from each name to a metadata file. This class reads and writes
// the files and owns the commit; a subclass keeps the names.
class PointerCatalog : public CatalogBackend {
 public:
  std::optional<LoadedTable> load_table(const Identifier& table) final;
  PinnedTables pin_tables() final;
  LoadedTable load_table_version(const Identifier& table, const std::string& version) final;
  LoadedTable register_table(const Identifier& table, const std::string& metadata_location) final;
  LoadedTable unregister_table(const Identifier& table) final;
  std::vector<LoadedTable> commit(std::span<const TableCommit> commits) final;
  ViewMetadataPtr load_view(const Identifier& view) final;
  ViewMetadataPtr define_view(const Identifier& view, const ViewDefinition& definition,
                              bool replace) final;
  ViewMetadataPtr register_view(const Identifier& view, const std::string& metadata_location) final;
  std::shared_ptr<FileIO> file_io() final { return io_; }

  // The steps of the above, for a server, which works out the next version itself. Those that swap
  // throw `Conflict` only when a rival swapped first.
  virtual std::optional<Pointer> find_pointer(const Identifier& name) = 0;
  // Throws what a swap would for a new entry, before any file is written.
  virtual void check_creatable(const Identifier& name, EntryKind kind) = 0;
  std::vector<LoadedTable> replace_tables(std::vector<TableChange> changes);
  // Without metadata when there is no such view.
  LoadedView find_view(const Identifier& view);
  // An empty `previous_location` creates the view.
  LoadedView replace_view(const Identifier& view, const std::string& previous_location,
                          ViewMetadata next);
  // Makes, moves or removes a pointer, and writes no file.
  void repoint(const PointerSwap& swap) { swap_or_find_out({&swap, 1}); }

 protected:
  explicit PointerCatalog(const BackendOptions& options);

  const Runtime& runtime() const { return runtime_; }
  TableMetadataPtr table_metadata(const std::string& location);
  TableMetadataPtr table_in(const PointerSwap& swap);

  // The metadata location of every table, as of one instant. Only where it `pins_tables`.
  virtual std::map<Identifier, std::string> table_pointers();
  // Whether `table_pointers` would have such a name.
  virtual bool is_pinned(const Identifier& /*name*/) { return true; }
  // Properties that every table has here, whatever its metadata says.
  virtual Properties fixed_properties() const { return {}; }

  // Makes all the swaps or none. They come sorted by name, the order to lock them in. Throws
  // `Conflict` when a pointer is not at `from`, and `CommitUnknown` when it cannot tell what
  // happened. Any other `Error` promises that nothing changed.
  virtual void swap_pointers(std::span<const PointerSwap> swaps) = 0;

  // The file that follows `previous`, for a table or view with that location and those properties.
  // By default "00007-UUID.metadata.json" in its metadata folder.
  virtual std::string next_location(const Identifier& name, const std::string& previous,
                                    const std::string& location, const Properties& properties);
  // Writes the file of each swap that moves its pointer, then swaps.
  virtual void publish(std::vector<PointerSwap> swaps,
                       const std::function<std::string(size_t)>& json_of);

 private:
  struct StagedTable;

  // Gives `read` the file that `name` points at, and returns its location; empty for no such entry.
  std::string follow(const Identifier& name, EntryKind kind,
                     const std::function<void(const std::string&)>& read);
  void check_is_able(std::span<const TableChange> changes);
  TableChange change_for(const TableCommit& commit);
  StagedTable stage(TableChange change);
  void swap_or_find_out(std::span<const PointerSwap> swaps);
  bool has_happened(const PointerSwap& swap) noexcept;
  void tidy_up(const StagedTable& table) noexcept;

  Runtime runtime_;
  std::shared_ptr<FileIO> io_;
  MetadataCache cache_;
  MetadataPrinter printer_;
};

}  // namespace bergy
