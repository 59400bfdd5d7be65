#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "catalog/pointer_catalog.h"
#include "maintain/clean/locations.h"
#include "server/state.h"

namespace bergy::server {

// A table or a view, and the locations that its metadata names.
struct Occupant {
  Identifier name;
  std::string uuid;
  std::vector<std::string> locations;

  static Occupant of(const Identifier& name, const TableMetadata& table);
  static Occupant of(const Identifier& name, const ViewMetadata& view);
};

// Where the catalog puts the namespace's new tables. Empty if it has no place for them.
std::string folder_of_namespace(PointerCatalog& catalog, const Namespace& levels);

// Which folder is whose. Metadata cannot say, since whoever writes a table can rewrite its metadata
// file; so the server touches, and gives access to, only folders that it has recorded in its state.
// A table keeps the folders that it has moved out of. Safe to call from any thread.
class Claims {
 public:
  enum class Stage : uint8_t {
    Existing,
    // Its pointer is about to be made.
    New,
    // A client will write its files first, for as long as that takes.
    Staged,
  };

  // Folders must lie under one of `roots`. While `guards_leftovers`, the files of a dropped table
  // stay its namespace's.
  Claims(PointerCatalog& catalog, State& state, std::span<const std::string> roots,
         std::function<bool()> guards_leftovers, Runtime runtime);

  // Records the occupant's locations, and gives all its folders as `resolve_folder` spells them.
  // Throws `Forbidden` for one that is outside the roots or overlaps another's.
  std::vector<std::string> claim(const Occupant& occupant, Stage stage = Stage::Existing);
  // The folders of a table that is staged under `name`.
  std::vector<std::string> staged_folders(const Identifier& name);

  // Throws as `claim` would if `name` may not have a file there.
  void check_file(const Identifier& name, const std::string& location);
  void check_is_in_roots(const std::string& location);

  void renamed(const Identifier& from, const Identifier& to);
  void dropped(const Identifier& name);

 private:
  struct Claim {
    std::string folder;
    std::string name;
    std::string uuid;
    // Until then it counts even if its owner is not in the catalog.
    int64_t held_until_ms = 0;

    bool operator==(const Claim&) const = default;
  };
  // A folder that is asked for.
  struct Wish {
    std::string location;
    std::string folder;
  };

  static std::vector<Claim> select(Database& database, std::string_view condition,
                                   Database::Parameters parameters);
  std::vector<Claim> read(std::string_view condition, Database::Parameters parameters);
  static std::vector<Claim> overlapping(std::vector<Claim> claims, std::span<const Wish> wishes);

  void check_placement(const Wish& wish) const;
  // Returns the claims that must make way.
  std::vector<Claim> check_free(const Identifier& name, std::span<const Wish> wishes);
  bool gives_way(const Claim& claim, const Identifier& to);
  void check_unclaimed_entries(const Identifier& name, std::span<const Wish> wishes,
                               std::span<const Claim> claims);
  std::vector<std::string> folders_named_by(const Identifier& name, const Pointer& pointer);
  std::optional<Occupant> load(const Identifier& name, EntryKind kind);

  PointerCatalog& catalog_;
  State& state_;
  std::vector<std::string> roots_;
  std::function<bool()> guards_leftovers_;
  Runtime runtime_;

  // For entries that were made without the server: by metadata file, the folders that it names.
  std::mutex census_mutex_;
  std::map<std::string, std::vector<std::string>> census_;
  Addresses census_addresses_;
};

}  // namespace bergy::server
