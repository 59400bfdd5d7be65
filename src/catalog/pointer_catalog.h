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

namespace bergy {

// Tables and views share one set of names.
enum class EntryKind : uint8_t { Table, View };
std::string_view to_string(EntryKind kind);

Error no_such_entry(EntryKind kind, const Identifier& name);
Error name_taken(EntryKind by, const Identifier& name);

// A name as one level of a location: nothing in it means anything to a file system or a URI.
std::string folder_name(std::string_view name);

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
};

bool requires_absence(const TableCommit& commit);

// `base`, which is null for a table that does not exist, with the updates of `commit`. Checks no
// requirement.
TableMetadata apply_commit(const TableMetadata* base, const TableCommit& commit, int64_t now_ms);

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

  // The metadata location of every table, as of one instant.
  virtual std::map<Identifier, std::string> table_pointers() = 0;

  // Throws what `swap_pointers` would for a new entry, before any file is written.
  virtual void check_creatable(const Identifier& name, EntryKind kind) = 0;

  // Makes all the swaps or none. They come sorted by name, the order to lock them in. Throws
  // `Conflict` when a pointer is not at `from`, and `CommitUnknown` when it cannot tell what
  // happened. Any other `Error` promises that nothing changed.
  virtual void swap_pointers(std::span<const PointerSwap> swaps) = 0;

  // The name of the file for `version`, without its suffix. By default "00007-UUID".
  virtual std::string metadata_file_stem(int64_t version);

 private:
  struct StagedTable;

  // Gives `read` the file that `name` points at, and returns its location; empty for no such entry.
  std::string follow(const Identifier& name, EntryKind kind,
                     const std::function<void(const std::string&)>& read);
  TableMetadataPtr table_metadata(const std::string& location);
  TableChange change_for(const TableCommit& commit);
  StagedTable stage(TableChange change);
  std::string next_location(const std::string& previous, const std::string& location,
                            const Properties& properties);
  void publish(std::vector<PointerSwap> swaps, const std::function<std::string(size_t)>& json_of);
  void swap_or_find_out(std::span<const PointerSwap> swaps);
  bool has_happened(const PointerSwap& swap) noexcept;
  void tidy_up(const StagedTable& table) noexcept;

  Runtime runtime_;
  std::shared_ptr<FileIO> io_;
  MetadataCache cache_;
};

}  // namespace bergy
