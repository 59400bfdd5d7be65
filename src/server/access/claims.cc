#include "server/access/claims.h"

#include <algorithm>
#include <filesystem>

#include "io/location.h"
#include "maintain/clean/neighbours.h"
#include "server/access/folders.h"

namespace bergy::server {
namespace {

// As long as the server goes on trying a commit.
constexpr int64_t kNewHoldMs = 60'000;
constexpr int64_t kStagedHoldMs = int64_t{24} * 60 * 60'000;

[[noreturn]] void refuse(std::string_view location, std::string_view why, std::string hint) {
  throw Error(ErrorKind::Forbidden, format_text("the location '{}' {}", location, why),
              {.hint = std::move(hint)});
}

// The other is not named, since the caller may have no right to know of it.
[[noreturn]] void refuse_overlap(std::string_view location) {
  refuse(location, "overlaps that of another table or view", "Give each a folder of its own.");
}

[[noreturn]] void refuse_outside(std::string_view location) {
  refuse(location, "is not under the warehouse",
         "The server takes other roots by --allow-location.");
}

// A folder of such a name would keep SQLite from opening the database beside it.
bool blocks_a_journal(const std::string& path) {
  for (const std::string_view suffix : {"-journal/", "-wal/", "-shm/"}) {
    for (size_t at = 0; (at = path.find(suffix, at)) != std::string::npos; ++at) {
      std::error_code error;
      if (std::filesystem::is_regular_file(path.substr(0, at), error)) return true;
    }
  }
  return false;
}

bool has_files(FileIO& io, const std::string& folder) {
  bool found = false;
  io.list(std::string(without_trailing_slashes(folder)), [&](const FileInfo&) { found = true; });
  return found;
}

// To a Hadoop catalog every folder is a namespace, also those that a staged table has written to.
bool is_own_folder(PointerCatalog& catalog, const Namespace& levels, const Identifier& table) {
  Namespace own = table.levels;
  own.push_back(table.name);
  if (levels.size() < own.size() || !std::equal(own.begin(), own.end(), levels.begin()))
    return false;
  const std::string folder = folder_of_namespace(catalog, own);
  return !folder.empty() && folder == catalog.default_location(table, "any");
}

}  // namespace

std::string folder_of_namespace(PointerCatalog& catalog, const Namespace& levels) {
  try {
    return std::string(folder_of(catalog.default_location({levels, "any"}, "any")));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Usage) throw;
    return "";
  }
}

Occupant Occupant::of(const Identifier& name, const TableMetadata& table) {
  return {name, table.uuid, folders_of(table)};
}

Occupant Occupant::of(const Identifier& name, const ViewMetadata& view) {
  Occupant occupant{name, view.uuid, {view.location}};
  const std::string folder = text_property(view.properties, "write.metadata.path");
  if (!folder.empty()) occupant.locations.push_back(folder);
  return occupant;
}

Claims::Claims(PointerCatalog& catalog, State& state, std::span<const std::string> roots,
               std::function<bool()> guards_leftovers, Runtime runtime)
    : catalog_(catalog),
      state_(state),
      guards_leftovers_(std::move(guards_leftovers)),
      runtime_(std::move(runtime)) {
  for (const std::string& root : roots) {
    roots_.push_back(resolve_folder(census_addresses_, absolute_location(root)));
  }
  state.migrate("folders",
                {("CREATE TABLE bergy_folders (folder TEXT NOT NULL, name VARCHAR(700) NOT NULL, "
                  "uuid VARCHAR(64) NOT NULL, held_until_ms BIGINT NOT NULL)"),
                 "CREATE INDEX bergy_folders_by_name ON bergy_folders (name)"});
}

std::vector<Claims::Claim> Claims::select(Database& database, std::string_view condition,
                                          Database::Parameters parameters) {
  std::vector<Claim> claims;
  const std::string query = format_text(
      "SELECT folder, name, uuid, held_until_ms FROM bergy_folders WHERE {} ORDER BY folder, uuid",
      condition);
  for (const Database::Row& row : database.execute(query, parameters)) {
    claims.push_back({row[0], row[1], row[2], parse_integer(row[3]).value_or(0)});
  }
  return claims;
}

std::vector<Claims::Claim> Claims::read(std::string_view condition,
                                        Database::Parameters parameters) {
  std::vector<Claim> claims;
  state_.read([&](Database& database) { claims = select(database, condition, parameters); });
  return claims;
}

std::vector<Claims::Claim> Claims::overlapping(std::vector<Claim> claims,
                                               std::span<const Wish> wishes) {
  std::erase_if(claims, [&](const Claim& claim) {
    return std::ranges::none_of(
        wishes, [&](const Wish& wish) { return overlap(wish.folder, claim.folder); });
  });
  return claims;
}

std::vector<std::string> Claims::claim(const Occupant& occupant, Stage stage) {
  const std::string name = to_string(occupant.name);
  Addresses addresses;
  while (true) {
    std::vector<std::string> folders;
    for (Claim& own : read("name = ? AND uuid = ?", {name, occupant.uuid})) {
      folders.push_back(std::move(own.folder));
    }
    std::vector<Wish> wishes;
    for (const std::string& location : occupant.locations) {
      std::string folder = resolve_folder(addresses, location);
      const auto covers = [&](const std::string& own) { return folder.starts_with(own); };
      if (stage == Stage::Existing && std::ranges::any_of(folders, covers)) continue;
      if (std::ranges::any_of(wishes, covers, &Wish::folder)) continue;
      wishes.push_back({location, std::move(folder)});
    }
    if (wishes.empty()) return folders;

    const std::vector<Claim> in_the_way = check_free(occupant.name, wishes);
    const std::string held_until_ms = std::to_string(
        stage == Stage::Existing
            ? 0
            : runtime_.clock->now_ms() + (stage == Stage::New ? kNewHoldMs : kStagedHoldMs));
    bool is_recorded = false;
    state_.write([&](Database& database) {
      is_recorded = overlapping(select(database, "1 = 1", {}), wishes) == in_the_way;
      if (!is_recorded) return;
      for (const Claim& old : in_the_way) {
        const bool stays = old.name == name && old.uuid == occupant.uuid &&
                           !std::ranges::contains(wishes, old.folder, &Wish::folder);
        if (stays) continue;
        database.execute("DELETE FROM bergy_folders WHERE name = ? AND uuid = ? AND folder = ?",
                         {old.name, old.uuid, old.folder});
      }
      for (const Wish& wish : wishes) {
        database.execute(
            "INSERT INTO bergy_folders (folder, name, uuid, held_until_ms) VALUES (?, ?, ?, ?)",
            {wish.folder, name, occupant.uuid, held_until_ms});
      }
    });
    if (!is_recorded) continue;
    for (Wish& wish : wishes) folders.push_back(std::move(wish.folder));
    return folders;
  }
}

std::vector<std::string> Claims::staged_folders(const Identifier& name) {
  std::vector<std::string> folders;
  for (Claim& claim : read("name = ?", {to_string(name)})) {
    if (claim.held_until_ms > runtime_.clock->now_ms()) folders.push_back(std::move(claim.folder));
  }
  return folders;
}

void Claims::check_file(const Identifier& name, const std::string& location) {
  Addresses addresses;
  const Wish wish{location, resolve_folder(addresses, location)};
  check_free(name, {&wish, 1});
}

void Claims::check_is_in_roots(const std::string& location) {
  Addresses addresses;
  if (!lies_in(addresses, location, roots_)) refuse_outside(location);
}

void Claims::check_placement(const Wish& wish) const {
  const auto is_under = [&](const std::string& root) { return wish.folder.starts_with(root); };
  const auto holds = [&](const std::string& root) { return root.starts_with(wish.folder); };
  if (std::ranges::none_of(roots_, is_under) || std::ranges::any_of(roots_, holds)) {
    refuse_outside(wish.location);
  }
  if (const auto path = local_path(wish.folder); path && blocks_a_journal(*path)) {
    refuse(wish.location, "has the name of a database's journal", "Choose another.");
  }
}

std::vector<Claims::Claim> Claims::check_free(const Identifier& name,
                                              std::span<const Wish> wishes) {
  for (const Wish& wish : wishes) check_placement(wish);
  const std::vector<Claim> claims = read("1 = 1", {});
  check_unclaimed_entries(name, wishes, claims);
  std::vector<Claim> in_the_way = overlapping(claims, wishes);
  for (const Claim& claim : in_the_way) {
    if (gives_way(claim, name)) continue;
    refuse_overlap(std::ranges::find_if(wishes, [&](const Wish& wish) {
                     return overlap(wish.folder, claim.folder);
                   })->location);
  }
  return in_the_way;
}

bool Claims::gives_way(const Claim& claim, const Identifier& to) {
  const Identifier owner(claim.name);
  if (owner == to) return true;
  if (const std::optional<Pointer> pointer = catalog_.find_pointer(owner)) {
    const std::optional<Occupant> occupant = load(owner, pointer->kind);
    if (!occupant || occupant->uuid == claim.uuid) return false;
  }
  // The table was renamed without the server. No client can choose where a pointer leads.
  const std::optional<Pointer> own = catalog_.find_pointer(to);
  Addresses addresses;
  if (own && lies_in(addresses, own->metadata_location, {&claim.folder, 1})) return true;
  if (claim.held_until_ms > runtime_.clock->now_ms()) return false;
  // Whoever may create a table in a namespace could read all its tables.
  return owner.levels == to.levels || !guards_leftovers_() ||
         !has_files(*catalog_.file_io(), claim.folder);
}

void Claims::check_unclaimed_entries(const Identifier& name, std::span<const Wish> wishes,
                                     std::span<const Claim> claims) {
  std::map<std::string_view, std::vector<std::string>> claimed;
  for (const Claim& claim : claims) claimed[claim.name].push_back(claim.folder);
  const auto check_entry = [&](const Identifier& other) {
    const std::optional<Pointer> pointer = catalog_.find_pointer(other);
    if (other == name || !pointer) return;
    const auto own = claimed.find(to_string(other));
    const std::string_view home = folder_of(pointer->metadata_location);
    if (own != claimed.end() && lies_in(census_addresses_, home, own->second)) return;
    for (const std::string& folder : folders_named_by(other, *pointer)) {
      for (const Wish& wish : wishes) {
        if (overlap(wish.folder, folder)) refuse_overlap(wish.location);
      }
    }
  };
  for (std::vector<Namespace> left = catalog_.list_namespaces({}); !left.empty();) {
    const Namespace levels = std::move(left.back());
    left.pop_back();
    try {
      left.append_range(catalog_.list_namespaces(levels));
      std::ranges::for_each(catalog_.list_tables(levels), check_entry);
      std::ranges::for_each(catalog_.list_views(levels), check_entry);
    } catch (const Error& error) {
      // The namespace was dropped meanwhile, or the catalog has no views.
      if (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Unsupported) throw;
    }
    if (is_own_folder(catalog_, levels, name)) continue;
    // A table there would leave no room for the namespace's own.
    const std::string folder = folder_of_namespace(catalog_, levels);
    for (const Wish& wish : wishes) {
      if (!folder.empty() && lies_in(census_addresses_, folder, {&wish.folder, 1})) {
        refuse(wish.location, "holds the folder of a namespace", "Choose a folder under it.");
      }
    }
  }
}

std::vector<std::string> Claims::folders_named_by(const Identifier& name, const Pointer& pointer) {
  constexpr size_t kMostRemembered = 100'000;
  const std::scoped_lock lock(census_mutex_);
  if (const auto known = census_.find(pointer.metadata_location); known != census_.end()) {
    return known->second;
  }
  const std::optional<Occupant> occupant = load(name, pointer.kind);
  std::vector<std::string> locations = occupant ? occupant->locations : std::vector<std::string>();
  // Of an entry that cannot be loaded, the pointer is all that is known.
  std::string_view home = folder_of(pointer.metadata_location);
  if (!occupant && home.ends_with("/metadata")) home = folder_of(home);
  locations.emplace_back(home);
  std::vector<std::string> folders;
  for (const std::string& location : locations) {
    folders.push_back(spell_folder(census_addresses_, location));
  }
  if (census_.size() >= kMostRemembered) census_.clear();
  if (occupant) census_.emplace(pointer.metadata_location, folders);
  return folders;
}

std::optional<Occupant> Claims::load(const Identifier& name, EntryKind kind) {
  try {
    if (kind == EntryKind::View) {
      if (const ViewMetadataPtr view = catalog_.load_view(name)) return Occupant::of(name, *view);
    } else if (const std::optional<LoadedTable> table = catalog_.load_table(name)) {
      return Occupant::of(name, *table->metadata);
    }
  } catch (const Error&) {
    return std::nullopt;  // One broken table must not keep all others from being made.
  }
  return std::nullopt;
}

void Claims::renamed(const Identifier& from, const Identifier& to) {
  state_.write([&](Database& database) {
    database.execute("UPDATE bergy_folders SET name = ?, held_until_ms = 0 WHERE name = ?",
                     {to_string(to), to_string(from)});
  });
}

void Claims::dropped(const Identifier& name) {
  const std::string_view statement =
      guards_leftovers_() ? "UPDATE bergy_folders SET held_until_ms = 0 WHERE name = ?"
                          : "DELETE FROM bergy_folders WHERE name = ?";
  state_.write([&](Database& database) { database.execute(statement, {to_string(name)}); });
}

}  // namespace bergy::server
