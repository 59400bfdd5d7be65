#pragma once

#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "maintain/clean/locations.h"
#include "maintain/options.h"
#include "manifest/table_context.h"

namespace bergy {

// The files that must be kept. It holds only a hash of each path, so a million take some 40 MB; a
// collision keeps a file that could have gone. Safe to use from any thread.
class Reach {
 public:
  using Origin = std::pair<std::string, std::string>;  // A scheme and an authority.

  void add(std::string_view location);
  // Adds every file of `snapshots`, reading only what it has not read before. Throws if a manifest
  // or a list cannot be read: after that, nothing may be deleted on its word.
  void add(const TableContext& table, std::span<const SnapshotPtr> snapshots);

  // Under which schemes and authorities it has this path.
  std::vector<Origin> origins_of(const Address& address) const;
  // Whether it has the path under any.
  bool has_path(std::string_view location);

  Addresses& addresses() { return addresses_; }

 private:
  Addresses addresses_;
  mutable std::mutex mutex_;
  std::vector<Origin> origins_;
  std::unordered_multimap<size_t, size_t> origins_by_path_;
  std::unordered_set<std::string> read_;
};

struct TableFile {
  FileRole role = FileRole::Data;
  std::string location;
  int64_t size_bytes = 0;  // 0 for a manifest list, whose size nothing records.
};

FileRole role_of(FileContent content);

// The files that `dropped` have and `kept` have not, each once. A dropped snapshot's manifest that
// is gone adds nothing; anything else that cannot be read throws. Each set of snapshots comes with
// a version of the table that has it.
std::vector<TableFile> files_only_in(const TableContext& before,
                                     std::span<const SnapshotPtr> dropped,
                                     const TableContext& after, std::span<const SnapshotPtr> kept);

}  // namespace bergy
