#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/bounds.h"
#include "manifest/table_context.h"

namespace bergy {

// Why a scan opens a manifest or a file, or does not.
struct Verdict {
  enum class Cause : uint8_t { NoLiveFiles, Partition, Metrics, MayMatch, AllMatch };

  Cause cause = Cause::MayMatch;
  std::string reason;  // "id runs from 1 to 500, which rules out id = 900".

  bool is_read() const { return cause >= Cause::MayMatch; }
};
std::string_view to_string(Verdict::Cause cause);

// What a scan of one snapshot makes of each manifest and file. The code that plans scans decides,
// and this finds the words. A manifest is named by its place in the list. Safe to use from any
// thread.
class Explanation {
 public:
  // `filter` is bound to `schema`. Reads the manifest list.
  Explanation(TableContext table, const Snapshot& snapshot, Schema schema, Filter filter);

  const std::vector<ManifestFile>& manifests() const { return manifests_; }
  bool is_read(size_t manifest) const { return is_read_.at(manifest); }
  Verdict verdict_on(size_t manifest) const;
  // Opens the manifest if a scan would.
  int64_t count_files_read(size_t manifest) const;

  // Removed entries too. Each has the metrics of the filter's columns only.
  void for_each_entry(size_t manifest,
                      const std::function<void(const ManifestEntry&, bool is_read)>& visit) const;
  // For what that visited.
  Verdict verdict_on(const ManifestEntry& entry, bool is_read) const;

 private:
  using Passes = std::function<bool(const Filter&)>;
  // What is known that bears on a test.
  using Facts = std::function<std::string(const Filter::Test&)>;

  void for_each_selected(size_t manifest, const std::function<void(ManifestEntry&&)>& visit) const;
  std::string why_not(const Filter& filter, const Passes& passes, const Facts& facts) const;
  Facts partition_facts(const PartitionSpec& spec, std::function<Bounds(size_t)> bounds_at) const;
  Verdict verdict_on_skipped(const DataFile& file) const;

  TableContext table_;
  Schema schema_;
  Filter filter_;
  std::vector<ManifestFile> manifests_;
  std::vector<bool> is_read_;
};

// What the list says of each of the manifest's partition fields. It borrows from `manifest`.
std::vector<Bounds> partition_ranges(const TableMetadata& table, const ManifestFile& manifest);

}  // namespace bergy
