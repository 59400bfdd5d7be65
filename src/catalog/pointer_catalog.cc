#include "catalog/pointer_catalog.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/uuid.h"
#include "catalog/metadata_files.h"
#include "format/json_reader.h"
#include "format/metadata_json.h"
#include "io/location.h"
#include "io/storage_access.h"

namespace bergy {
namespace {

// No requirement can say "and no ref was made meanwhile", so an expiry that raced with a new tag or
// a rollback would silently take the ref along, and then its files.
void check_no_ref_is_lost(const TableMetadata& base, const TableMetadata& next,
                          const TableUpdates& updates) {
  for (const auto& [name, ref] : base.refs) {
    const auto removes_it = [&](const TableUpdate& update) {
      const auto* removal = std::get_if<update::RemoveRef>(&update);
      return removal != nullptr && removal->name == name;
    };
    if (!next.refs.contains(name) && std::ranges::none_of(updates, removes_it)) {
      fail(ErrorKind::Conflict, "cannot remove snapshot {}: '{}' now refers to it", ref.snapshot_id,
           name);
    }
  }
}

// Returns the files to delete once the commit is made.
std::vector<std::string> log_previous_file(TableMetadata& next, const LoadedTable& base) {
  std::vector<MetadataLogEntry>& log = next.metadata_log;
  log.push_back({.timestamp_ms = base.metadata->last_updated_ms, .file = base.metadata_location});
  const int64_t limit =
      integer_property(next.properties, "write.metadata.previous-versions-max", 100);
  const auto first_kept = log.end() - std::clamp<int64_t>(limit, 1, std::ssize(log));

  std::vector<std::string> obsolete;
  if (boolean_property(next.properties, "write.metadata.delete-after-commit.enabled", false)) {
    for (auto entry = log.begin(); entry != first_kept; ++entry) {
      if (!std::ranges::contains(first_kept, log.end(), entry->file, &MetadataLogEntry::file)) {
        obsolete.push_back(entry->file);
      }
    }
  }
  log.erase(log.begin(), first_kept);
  return obsolete;
}

}  // namespace

std::string_view to_string(EntryKind kind) { return kind == EntryKind::View ? "view" : "table"; }

Error no_such_entry(EntryKind kind, const Identifier& name) {
  return {ErrorKind::NotFound,
          format_text("there is no {} '{}'", to_string(kind), to_string(name))};
}

Error name_taken(EntryKind by, const Identifier& name) {
  return {ErrorKind::AlreadyExists,
          format_text("the {} '{}' already exists", to_string(by), to_string(name))};
}

Error no_such_namespace_in_catalog(const Namespace& name) {
  return {ErrorKind::NotFound, format_text("there is no namespace '{}'", to_dotted_name(name))};
}

Error namespace_taken(const Namespace& name) {
  return {ErrorKind::AlreadyExists,
          format_text("the namespace '{}' already exists", to_dotted_name(name))};
}

Error lost_swap(const Identifier& name) {
  return {ErrorKind::Conflict, format_text("another commit changed '{}' first", to_string(name))};
}

Error unknown_outcome(const Identifier& name, std::string_view cause) {
  return {ErrorKind::CommitUnknown,
          format_text("the commit may or may not have happened: {}", cause),
          {.table = to_string(name),
           .hint = "No file was deleted. Look at the history before you try again."}};
}

void check_name(std::string_view name) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "a name cannot be empty");
  if (name.contains('\0') || !is_utf8(name)) {
    fail(ErrorKind::InvalidArgument, "'{}' is not UTF-8 text without NUL", percent_encode(name));
  }
}

void check_properties(const Properties& properties) {
  for (const auto& [key, value] : properties) {
    check_name(key);
    if (!is_utf8(value)) fail(ErrorKind::InvalidArgument, "the value of '{}' is not UTF-8", key);
  }
}

Properties changed(Properties properties, const Properties& set,
                   const std::vector<std::string>& remove) {
  check_properties(set);
  for (const std::string& key : remove) {
    if (set.contains(key)) {
      fail(ErrorKind::InvalidArgument, "the property '{}' cannot be both set and removed", key);
    }
    properties.erase(key);
  }
  for (const auto& [key, value] : set) properties[key] = value;
  return properties;
}

std::string unique_location(std::string folder, const std::string& warehouse,
                            const Identifier& name, const std::string& uuid) {
  if (folder.empty()) {
    if (warehouse.empty()) {
      throw Error(ErrorKind::Usage, "the catalog has no 'warehouse' to put it in",
                  {.hint = "Give --warehouse, or a LOCATION for it or for its namespace."});
    }
    folder = absolute_location(warehouse);
    for (const std::string& level : name.levels) folder = join_location(folder, folder_name(level));
  }
  // Hive spells a local folder "file:/a", which not every reader takes.
  folder = absolute_location(local_path(folder).value_or(folder));
  return join_location(folder, folder_name(name.name) + "-" + folder_name(uuid));
}

std::string folder_name(std::string_view name) {
  constexpr size_t kLongest = 128;
  std::string safe(name.empty() ? "_" : name.substr(0, kLongest));
  std::ranges::replace_if(
      safe, [](unsigned char c) { return c != '-' && (c >= 0x80 || std::isalnum(c) == 0); }, '_');
  return safe;
}

bool requires_absence(const TableCommit& commit) {
  return std::ranges::any_of(commit.requirements, [](const TableRequirement& requirement) {
    return std::holds_alternative<require::Absent>(requirement);
  });
}

TableMetadata apply_commit(const TableMetadata* base, const TableCommit& commit, int64_t now_ms) {
  TableMetadata next = apply_updates(base, commit.updates, now_ms);
  if (base != nullptr) check_no_ref_is_lost(*base, next, commit.updates);
  return next;
}

void check_exact_base(const TableCommit& commit, const LoadedTable& base) {
  if (commit.exact_base.empty() || commit.exact_base == base.metadata_location) return;
  const auto only_moves_a_ref = [&](const TableUpdate& update) {
    const auto* set = std::get_if<update::SetRef>(&update);
    if (set == nullptr || !base.metadata) return false;
    const auto ref = base.metadata->refs.find(set->name);
    return ref != base.metadata->refs.end() && ref->second.kind == set->ref.kind &&
           ref->second.retention == set->ref.retention;
  };
  if (!std::ranges::all_of(commit.updates, only_moves_a_ref)) {
    fail(ErrorKind::Conflict, "another commit changed the table '{}'", to_string(commit.table));
  }
}

struct PointerCatalog::StagedTable {
  PointerSwap swap;
  TableMetadataPtr metadata;
  std::shared_ptr<FileIO> io;
  std::vector<std::string> obsolete_files;
};

PointerCatalog::PointerCatalog(const BackendOptions& options)
    : runtime_(options.runtime),
      io_(options.io
              ? options.io
              : make_file_io_with({.properties = options.properties, .runtime = options.runtime})) {
}

std::optional<LoadedTable> PointerCatalog::load_table(const Identifier& table) {
  LoadedTable loaded{.io = io_};
  loaded.metadata_location = follow(table, EntryKind::Table, [&](const std::string& location) {
    loaded.metadata = table_metadata(location);
  });
  return loaded.metadata ? std::optional(std::move(loaded)) : std::nullopt;
}

TableMetadataPtr PointerCatalog::table_metadata(const std::string& location) {
  if (TableMetadataPtr cached = cache_.find(location)) return cached;
  TableMetadataPtr metadata = read_table_metadata(*io_, location);
  if (const Properties fixed = fixed_properties(); !fixed.empty()) {
    auto adjusted = std::make_shared<TableMetadata>(*metadata);
    adjusted->properties = changed(std::move(adjusted->properties), fixed, {});
    metadata = std::move(adjusted);
  }
  cache_.insert(location, metadata);
  return metadata;
}

TableMetadataPtr PointerCatalog::table_in(const PointerSwap& swap) {
  return swap.table ? swap.table : table_metadata(swap.to);
}

std::map<Identifier, std::string> PointerCatalog::table_pointers() {
  fail(ErrorKind::Unsupported, "this catalog cannot give its tables as of one instant");
}

PinnedTables PointerCatalog::pin_tables() {
  std::map<Identifier, std::string> pointers = table_pointers();
  PinnedTables pinned;
  for (const auto& [name, location] : pointers) {
    pinned.names.push_back(name);
    pinned.versions.push_back(location);
  }
  pinned.load =
      [this, pointers = std::move(pointers)](const Identifier& name) -> std::optional<LoadedTable> {
    if (!is_pinned(name)) return load_table(name);
    const auto pointer = pointers.find(name);
    if (pointer == pointers.end()) return std::nullopt;
    return load_table_version(name, pointer->second);
  };
  return pinned;
}

LoadedTable PointerCatalog::load_table_version(const Identifier& table,
                                               const std::string& version) {
  try {
    return {table_metadata(version), version, io_};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound) throw;
    throw Error(ErrorKind::Conflict,
                "the version of the table that the transaction began on has been deleted",
                {.table = to_string(table), .file = version, .hint = "Begin again."});
  }
}

LoadedTable PointerCatalog::register_table(const Identifier& table,
                                           const std::string& metadata_location) {
  check_creatable(table, EntryKind::Table);
  const std::string location = absolute_location(metadata_location);
  LoadedTable loaded{table_metadata(location), location, io_};
  const PointerSwap swap{.name = table, .to = location, .table = loaded.metadata};
  swap_or_find_out({&swap, 1});
  return loaded;
}

LoadedTable PointerCatalog::unregister_table(const Identifier& table) {
  std::optional<LoadedTable> last = load_table(table);
  if (!last) throw no_such_entry(EntryKind::Table, table);
  repoint({.name = table, .from = last->metadata_location});
  return *std::move(last);
}

std::vector<LoadedTable> PointerCatalog::commit(std::span<const TableCommit> commits) {
  std::vector<TableChange> changes;
  for (const TableCommit& commit : commits) {
    changes.push_back(
        with_context({.table = to_string(commit.table)}, [&] { return change_for(commit); }));
  }
  return replace_tables(std::move(changes));
}

std::vector<LoadedTable> PointerCatalog::replace_tables(std::vector<TableChange> changes) {
  check_is_able(changes);
  std::set<Identifier> names;
  std::vector<StagedTable> staged;
  std::vector<PointerSwap> swaps;
  std::vector<LoadedTable> results;
  for (TableChange& change : changes) {
    const std::string name = to_string(change.name);
    if (!names.insert(change.name).second) {
      fail(ErrorKind::InvalidArgument, "a commit lists the table '{}' twice", name);
    }
    staged.push_back(with_context({.table = name}, [&] { return stage(std::move(change)); }));
    swaps.push_back(staged.back().swap);
    results.push_back({staged.back().metadata, staged.back().swap.to, io_});
  }
  if (changes.empty()) return results;
  publish(std::move(swaps), [&](size_t i) { return printer_.print(*staged[i].metadata); });
  for (const StagedTable& table : staged) tidy_up(table);
  return results;
}

void PointerCatalog::check_is_able(std::span<const TableChange> changes) {
  if (changes.size() <= 1) return;
  const auto is_read = [](const TableChange& change) { return !change.next; };
  if (!abilities().checks_reads && std::ranges::any_of(changes, is_read)) {
    throw Error(ErrorKind::Unsupported,
                "this catalog cannot give serializable isolation over a table that was only read",
                {.hint = "Nothing was committed. Use snapshot isolation."});
  }
  if (!abilities().changes_several_tables) {
    throw Error(ErrorKind::Unsupported, "this catalog cannot change several tables atomically",
                {.hint = "Nothing was committed. Change one table in each transaction."});
  }
}

ViewMetadataPtr PointerCatalog::load_view(const Identifier& view) {
  return find_view(view).metadata;
}

LoadedView PointerCatalog::find_view(const Identifier& view) {
  LoadedView loaded;
  loaded.metadata_location = follow(view, EntryKind::View, [&](const std::string& location) {
    loaded.metadata = read_view_metadata(*io_, location);
  });
  return loaded;
}

ViewMetadataPtr PointerCatalog::define_view(const Identifier& view,
                                            const ViewDefinition& definition, bool replace) {
  const LoadedView existing = replace ? find_view(view) : LoadedView();
  ViewMetadata base;
  if (existing.metadata) {
    base = *existing.metadata;
  } else {
    check_creatable(view, EntryKind::View);
    base.uuid = random_uuid(*runtime_.random);
    base.location = default_location(view, base.uuid);
  }
  ViewMetadata next = bergy::define_view(std::move(base), definition, runtime_.clock->now_ms());
  return replace_view(view, existing.metadata_location, std::move(next)).metadata;
}

LoadedView PointerCatalog::replace_view(const Identifier& view,
                                        const std::string& previous_location, ViewMetadata next) {
  const PointerSwap swap{
      .name = view,
      .kind = EntryKind::View,
      .from = previous_location,
      .to = next_location(view, previous_location, next.location, next.properties)};
  LoadedView replaced{std::make_shared<const ViewMetadata>(std::move(next)), swap.to};
  publish({swap}, [&](size_t) { return to_json(*replaced.metadata); });
  return replaced;
}

ViewMetadataPtr PointerCatalog::register_view(const Identifier& view,
                                              const std::string& metadata_location) {
  check_creatable(view, EntryKind::View);
  const PointerSwap swap{
      .name = view, .kind = EntryKind::View, .to = absolute_location(metadata_location)};
  ViewMetadataPtr metadata = read_view_metadata(*io_, swap.to);
  swap_or_find_out({&swap, 1});
  return metadata;
}

std::string PointerCatalog::follow(const Identifier& name, EntryKind kind,
                                   const std::function<void(const std::string&)>& read) {
  std::optional<Pointer> pointer = find_pointer(name);
  while (pointer && pointer->kind == kind) {
    const std::string location = pointer->metadata_location;
    try {
      read(location);
      return location;
    } catch (const Error& error) {
      // Later commits, or a drop, may have deleted the file since the pointer was read.
      if (error.kind() == ErrorKind::NotFound) pointer = find_pointer(name);
      if (pointer && pointer->metadata_location == location) {
        throw error.within({.table = to_string(name)});
      }
    }
  }
  return "";
}

TableChange PointerCatalog::change_for(const TableCommit& commit) {
  TableChange change{.name = commit.table, .base = {.io = io_}};
  if (requires_absence(commit) && !commit.updates.empty()) {
    check_creatable(commit.table, EntryKind::Table);
  } else if (std::optional<LoadedTable> loaded = load_table(commit.table)) {
    change.base = *std::move(loaded);
  } else if (!requires_absence(commit)) {
    throw no_such_entry(EntryKind::Table, commit.table);
  }
  const TableMetadata* base = change.base.metadata.get();
  check_requirements(base, commit.requirements);
  check_exact_base(commit, change.base);
  if (!commit.updates.empty()) change.next = apply_commit(base, commit, runtime_.clock->now_ms());
  return change;
}

PointerCatalog::StagedTable PointerCatalog::stage(TableChange change) {
  const LoadedTable& base = change.base;
  StagedTable staged{
      .swap = {.name = change.name, .from = base.metadata_location, .to = base.metadata_location},
      .metadata = base.metadata,
      .io = base.io};
  if (!change.next) return staged;

  TableMetadata& next = *change.next;
  for (const auto& [key, value] : fixed_properties()) {
    if (equals_ignoring_case(next.properties.try_emplace(key, value).first->second, value))
      continue;
    fail(ErrorKind::InvalidArgument, "in this catalog a table's '{}' must be {}", key, value);
  }
  if (base.metadata) staged.obsolete_files = log_previous_file(next, base);
  // Version 1 may have none, and every later version needs one.
  if (next.uuid.empty()) next.uuid = random_uuid(*runtime_.random);
  staged.swap.to =
      next_location(change.name, base.metadata_location, next.location, next.properties);
  staged.swap.table = staged.metadata = std::make_shared<const TableMetadata>(std::move(next));
  return staged;
}

std::string PointerCatalog::next_location(const Identifier& /*name*/, const std::string& previous,
                                          const std::string& location,
                                          const Properties& properties) {
  const std::string stem = format_text("{:05}-{}", metadata_version(previous).value_or(-1) + 1,
                                       random_uuid(*runtime_.random));
  return join_location(metadata_folder(location, properties),
                       stem + std::string(metadata_suffix(properties)));
}

// The files are removed only when it is certain that nothing points at them.
void PointerCatalog::publish(std::vector<PointerSwap> swaps,
                             const std::function<std::string(size_t)>& json_of) {
  std::vector<std::string> written;
  try {
    for (size_t i = 0; i < swaps.size(); ++i) {
      if (swaps[i].to == swaps[i].from) continue;
      io_->write(swaps[i].to, encode_metadata_file(swaps[i].to, json_of(i)));
      written.push_back(swaps[i].to);
    }
    runtime_.cancellation->check();
    std::ranges::sort(swaps, {}, &PointerSwap::name);
    swap_or_find_out(swaps);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::CommitUnknown) io_->discard(written);
    throw;
  }
}

void PointerCatalog::swap_or_find_out(std::span<const PointerSwap> swaps) {
  std::string cause;
  try {
    return swap_pointers(swaps);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::CommitUnknown) throw;
    cause = error.message();
  } catch (const std::exception& error) {
    cause = error.what();
  }
  // Seeing the swap proves that it happened. Not seeing it proves nothing: it may be under way.
  if (std::ranges::any_of(swaps, [&](const PointerSwap& swap) { return has_happened(swap); }))
    return;
  throw unknown_outcome(swaps.front().name, cause);
}

bool PointerCatalog::has_happened(const PointerSwap& swap) noexcept {
  if (swap.to == swap.from) return false;
  try {
    const std::optional<Pointer> pointer = find_pointer(swap.name);
    if (pointer && pointer->metadata_location == swap.to) return true;
    const std::optional<LoadedTable> table = load_table(swap.name);
    return table &&
           std::ranges::contains(table->metadata->metadata_log, swap.to, &MetadataLogEntry::file);
  } catch (...) {
    return false;
  }
}

void PointerCatalog::tidy_up(const StagedTable& table) noexcept {
  if (table.swap.to == table.swap.from) return;
  if (!table.obsolete_files.empty()) table.io->discard(table.obsolete_files);
  try {
    cache_.erase(table.swap.from);
    cache_.insert(table.swap.to, table.metadata);
  } catch (...) {
    return;  // The commit is made: nothing may now report that it failed.
  }
}

}  // namespace bergy
