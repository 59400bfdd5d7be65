#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "maintain/maintained_table.h"

namespace bergy {

// Looks once at every file that one version of a table reaches.
class Survey {
 public:
  Survey(MaintainedTable& table, bool deep);

  FileTally checked() const { return checked_; }
  // In order of file.
  std::vector<Damage> damage() const;
  // The damaged files that `snapshot` needs in order to be read.
  std::set<std::string> damage_in(const Snapshot& snapshot);
  // Of the current snapshot.
  const std::vector<DataFile>& missing_data_files() const { return missing_data_files_; }

 private:
  void note(Damage::Kind kind, FileRole role, const std::string& file, const std::string& detail);
  // Notes what `look` throws, and says whether it threw nothing.
  bool attempt(FileRole role, const std::string& file, const std::function<void()>& look);
  // The same for a file that must have `size_bytes`, if that is known.
  bool look_at(FileRole role, const std::string& file, std::optional<int64_t> size_bytes);
  bool is_first_sight(std::string_view identity);

  std::vector<ManifestFile> look_at_lists();
  void look_at_manifest(const ManifestFile& manifest, Stage& stage);
  void look_at_content(const DataFile& file);
  void look_at_current_files(const Snapshot& current);

  TableContext table_;
  bool deep_;
  std::mutex mutex_;
  FileTally checked_;
  std::unordered_set<size_t> seen_;
  std::map<std::string, Damage> damage_;
  std::map<std::string, std::vector<std::string>> damage_by_manifest_;
  std::vector<DataFile> missing_data_files_;
};

}  // namespace bergy
