#include "catalog/hadoop/hadoop_catalog.h"

#include <algorithm>

#include "catalog/metadata_files.h"
#include "catalog/pointer_catalog.h"
#include "io/folders.h"
#include "io/location.h"
#include "io/remote/store_client.h"

namespace bergy {
namespace {

[[noreturn]] void refuse(std::string_view what, std::string hint = "") {
  throw Error(ErrorKind::Unsupported, format_text("a Hadoop catalog cannot {}", what),
              {.hint = std::move(hint)});
}

// A name is a folder's, as it stands.
bool is_plain(std::string_view name) {
  return !name.empty() && !name.starts_with('.') && name.size() <= 255 &&
         name.find_first_of(std::string_view("/\\:\0", 4)) == std::string_view::npos;
}

void check_is_plain(const std::string& name) {
  check_name(name);
  if (is_plain(name)) return;
  fail(ErrorKind::InvalidArgument, "'{}' cannot be a folder's name in a Hadoop catalog", name);
}

// Clients name one cluster in several ways, as by hdfs: and by webhdfs:.
std::string path_in_store(std::string_view location) {
  location = without_trailing_slashes(location);
  const std::optional<std::string> path = local_path(location);
  return path ? *path : parse_object_name(location).key;
}

class HadoopCatalog final : public PointerCatalog {
 public:
  explicit HadoopCatalog(const BackendOptions& options)
      : PointerCatalog(options),
        warehouse_(hadoop_warehouse(options.properties)),
        folders_(make_folders_at(warehouse_,
                                 {.properties = options.properties, .runtime = options.runtime})) {}

  CatalogAbilities abilities() override { return kOneTableAtATime; }

  void create_namespace(const Namespace& name, const Properties& properties) override {
    if (name.empty()) fail(ErrorKind::InvalidArgument, "a namespace needs a name");
    std::ranges::for_each(name, check_is_plain);
    if (!properties.empty()) refuse("keep properties of a namespace");
    if (folders_->exists(folder_of(name))) throw namespace_taken(name);
    if (lies_in_table(name)) refuse("keep a namespace in a table");
    folders_->make(folder_of(name));
  }

  void drop_namespace(const Namespace& name) override {
    if (name.empty()) fail(ErrorKind::InvalidArgument, "the catalog's root cannot be dropped");
    require_namespace(name);
    const std::string folder = folder_of(name);
    bool is_empty = folders_->children(folder).empty();
    if (is_empty) {
      file_io()->list(folder, [&](const FileInfo& file) {
        is_empty = is_empty && file.location == join_location(folder, kFolderMarker);
      });
    }
    if (!is_empty)
      fail(ErrorKind::NotEmpty, "the namespace '{}' is not empty", to_dotted_name(name));
    folders_->remove(folder);
  }

  bool namespace_exists(const Namespace& name) override {
    return name.empty() || (std::ranges::all_of(name, is_plain) &&
                            folders_->exists(folder_of(name)) && !lies_in_table(name));
  }

  std::vector<Namespace> list_namespaces(const Namespace& parent) override {
    std::vector<Namespace> names;
    for (const std::string& child : children(parent, false)) {
      names.emplace_back(parent).push_back(child);
    }
    return names;
  }

  Properties namespace_properties(const Namespace& name) override {
    require_namespace(name);
    return {{"location", folder_of(name)}};
  }

  void update_namespace_properties(const Namespace&, const Properties&,
                                   const std::vector<std::string>&) override {
    refuse("keep properties of a namespace");
  }

  std::vector<Identifier> list_tables(const Namespace& name) override {
    std::vector<Identifier> names;
    for (const std::string& child : children(name, true)) names.emplace_back(name, child);
    return names;
  }

  void rename_table(const Identifier&, const Identifier&) override { refuse("rename a table"); }

  void drop_table(const Identifier& table) override {
    if (!find_pointer(table)) throw no_such_entry(EntryKind::Table, table);
    refuse("drop a table and keep its files", "To delete its whole folder, drop it with PURGE.");
  }

  bool purge_table(const Identifier& table) override {
    const std::optional<LoadedTable> last = load_table(table);
    if (!last) throw no_such_entry(EntryKind::Table, table);
    if (!boolean_property(last->metadata->properties, "gc.enabled", true)) {
      refuse("drop a table that has gc.enabled=false, since its files would go too");
    }
    // The table goes first, so that a purge which is cut short leaves no table without its data.
    folders_->remove(join_location(folder_of(table), "metadata"));
    folders_->remove(folder_of(table));
    return true;
  }

  std::string default_location(const Identifier& name, const std::string& /*uuid*/) override {
    std::ranges::for_each(name.levels, check_is_plain);
    check_is_plain(name.name);
    return folder_of(name);
  }

  std::vector<Identifier> list_views(const Namespace&) override { return {}; }
  void rename_view(const Identifier&, const Identifier&) override { refuse("hold views"); }
  void drop_view(const Identifier&) override { refuse("hold views"); }

  std::optional<Pointer> find_pointer(const Identifier& name) override {
    if (!is_plain(name.name) || !std::ranges::all_of(name.levels, is_plain)) return std::nullopt;
    return version_in(folder_of(name)).transform([](std::string file) {
      return Pointer{.metadata_location = std::move(file)};
    });
  }

 private:
  std::string folder_of(const Namespace& name) const {
    return name.empty() ? warehouse_ : join_location(warehouse_, join(name, "/"));
  }
  std::string folder_of(const Identifier& name) const {
    return join_location(folder_of(name.levels), name.name);
  }

  std::optional<std::string> version_in(const std::string& table_folder) {
    return find_numbered_metadata(*file_io(), join_location(table_folder, "metadata"));
  }

  bool lies_in_table(Namespace name) {
    for (; !name.empty(); name.pop_back()) {
      if (version_in(folder_of(name))) return true;
    }
    return false;
  }

  void require_namespace(const Namespace& name) {
    if (!namespace_exists(name)) throw no_such_namespace_in_catalog(name);
  }

  std::vector<std::string> children(const Namespace& parent, bool are_tables) {
    require_namespace(parent);
    std::vector<std::string> names = folders_->children(folder_of(parent));
    std::erase_if(names, [&](const std::string& name) {
      return !is_plain(name) || version_in(folder_of({parent, name})).has_value() != are_tables;
    });
    std::ranges::sort(names);
    return names;
  }

  void check_creatable(const Identifier& name, EntryKind kind) override {
    if (kind == EntryKind::View) refuse("hold views");
    const std::string folder = default_location(name, "");
    if (find_pointer(name)) throw name_taken(EntryKind::Table, name);
    require_namespace(name.levels);
    // Only what a first write leaves may be there, since a purge takes the whole folder.
    for (const std::string& child : folders_->children(folder)) {
      if ((child == "data" || child == "metadata") && !version_in(join_location(folder, child))) {
        continue;
      }
      throw namespace_taken(parse_dotted_name(to_string(name)));
    }
  }

  std::string next_location(const Identifier& name, const std::string& previous,
                            const std::string& location, const Properties& properties) override {
    const std::string folder = folder_of(name);
    if (path_in_store(location) != path_in_store(folder) ||
        properties.contains("write.metadata.path")) {
      refuse(format_text("keep this table or its metadata anywhere but in {}", folder));
    }
    return format_text("{}/metadata/v{}{}", folder, metadata_version(previous).value_or(0) + 1,
                       metadata_suffix(properties));
  }

  void swap_pointers(std::span<const PointerSwap> /*swaps*/) override {
    refuse("register a table, or drop one and keep its files",
           "rewrite_table_path copies a table, and DROP TABLE ... PURGE deletes one.");
  }

  void publish(std::vector<PointerSwap> swaps,
               const std::function<std::string(size_t)>& json_of) override {
    const PointerSwap& swap = swaps.front();
    if (swap.to == swap.from) return;
    const std::string bytes = encode_metadata_file(swap.to, json_of(0));
    const std::optional<std::string> parent = read_if_there(swap.from);
    if (!parent || newest_version(swap) != swap.from) throw lost_swap(swap.name);
    runtime().cancellation->check();
    create_version(swap, bytes);
    // Old versions are deleted in order. If this one's had been, its name was free a second time,
    // and its parent is gone, or is the file of another writer who came as late.
    if (!still_holds(swap.from, *parent)) {
      withdraw(swap);
      throw unknown_outcome(swap.name, "the version before it has been deleted meanwhile");
    }
    write_hint(swap.to);
  }

  void create_version(const PointerSwap& swap, const std::string& bytes) {
    try {
      return folders_->publish(swap.to, bytes);
    } catch (const Error& error) {
      const ErrorKind kind = error.kind();
      if (kind == ErrorKind::Unsupported || kind == ErrorKind::Forbidden) throw;
      // Only one file can ever have that name, so its content says who won.
      std::string found;
      try {
        found = file_io()->read(swap.to);
      } catch (const Error&) {
        throw unknown_outcome(swap.name, error.message());
      }
      if (found != bytes) throw lost_swap(swap.name);
    }
  }

  // A rival's file may have another suffix. Where old versions are deleted, a hint that was written
  // late may lead to a file that a late writer left in the gap.
  std::string newest_version(const PointerSwap& swap) {
    if (!swap.table || !boolean_property(swap.table->properties,
                                         "write.metadata.delete-after-commit.enabled", false)) {
      return version_in(folder_of(swap.name)).value_or("");
    }
    std::string newest = listed_version(swap.name);
    if (!newest.empty() && newest != swap.from) write_hint(newest);
    return newest;
  }

  std::string listed_version(const Identifier& table) {
    return list_numbered_metadata(*file_io(), join_location(folder_of(table), "metadata"))
        .value_or("");
  }

  // Empty for a new table's parent.
  std::optional<std::string> read_if_there(const std::string& version) {
    try {
      return version.empty() ? "" : file_io()->read(version);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) throw;
      return std::nullopt;
    }
  }

  bool still_holds(const std::string& version, const std::string& bytes) noexcept {
    try {
      return read_if_there(version) == bytes;
    } catch (...) {
      return false;
    }
  }

  // Below a later version, the file is either an old one or a fork that must not be followed.
  void withdraw(const PointerSwap& swap) noexcept {
    try {
      if (metadata_version(listed_version(swap.name)) > metadata_version(swap.to)) {
        file_io()->discard({&swap.to, 1});
      }
    } catch (...) {
      return;  // The outcome is reported as unknown either way.
    }
  }

  // Readers look past the hint, so it may lag or be missing.
  void write_hint(const std::string& version) noexcept {
    try {
      const std::string folder = version.substr(0, version.rfind('/'));
      std::vector<std::string> old{join_location(folder, "version-hint.text")};
      if (local_path(folder)) old.push_back(join_location(folder, ".version-hint.text.crc"));
      file_io()->remove(old);
      file_io()->write(old.front(), std::to_string(metadata_version(version).value_or(0)));
    } catch (...) {
      return;  // The commit is made: nothing may now report that it failed.
    }
  }

  std::string warehouse_;
  std::unique_ptr<Folders> folders_;
};

}  // namespace

std::string hadoop_warehouse(const Properties& properties) {
  constexpr std::string_view kScheme = "hadoop:";
  const std::string uri = text_property(properties, "uri");
  const bool has_it = uri.starts_with(kScheme) && uri != kScheme;
  const std::string folder =
      has_it ? uri.substr(kScheme.size()) : text_property(properties, "warehouse");
  if (folder.empty())
    fail(ErrorKind::Usage, "a Hadoop catalog needs a folder, as in hadoop:/data/lake");
  return absolute_location(folder);
}

bool is_hadoop_catalog(const Properties& properties) {
  return equals_ignoring_case(text_property(properties, "type"), "hadoop") ||
         text_property(properties, "uri").starts_with("hadoop:");
}

std::shared_ptr<CatalogBackend> make_hadoop_catalog(const BackendOptions& options) {
  return std::make_shared<HadoopCatalog>(options);
}

}  // namespace bergy
