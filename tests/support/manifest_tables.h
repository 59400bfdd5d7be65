#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/filter.h"
#include "format/manifest_file.h"
#include "manifest/table_context.h"
#include "support/folders.h"

namespace bergy::test {

// A table of manifests alone, without a catalog or data files. Its columns are 1 id long,
// 2 region string, 3 day date and 4 price double. Spec 0 has no fields, spec 1 is by region (1000),
// and spec 2 by a bucket of id (1001).
class ManifestTable {
 public:
  explicit ManifestTable(int format_version = 2);

  // May be changed at any time.
  TableMetadata& metadata() { return *metadata_; }
  TableContext& context() { return context_; }
  Filter filter(const std::string& text) const;
  std::string new_location();

  // Takes the spec and the content from the first entry, and gives the manifest a sequence number.
  ManifestFile write(const std::vector<ManifestEntry>& entries, int64_t sequence_number = 1);
  SnapshotPtr snapshot(std::vector<ManifestFile> manifests);

 private:
  TempFolder folder_;
  std::shared_ptr<TableMetadata> metadata_;
  TableContext context_;
  int files_ = 0;
};

// Of a long column with 10 values.
ColumnMetrics long_metrics(int32_t field_id, int64_t lower, int64_t upper, int64_t nulls = 0);
// Of 10 rows; in spec 1 if it has a region, else in spec 0.
DataFile data_file(std::string path, std::optional<std::string> region = {},
                   std::vector<ColumnMetrics> metrics = {});
DataFile position_deletes(std::string path, std::optional<std::string> region = {});
DataFile equality_deletes(std::string path, std::vector<int32_t> field_ids,
                          std::optional<std::string> region = {},
                          std::vector<ColumnMetrics> metrics = {});
DataFile deletion_vector(std::string path, std::string data_path,
                         std::optional<std::string> region = {});
ManifestEntry added(DataFile file, std::optional<int64_t> sequence_number = {});

struct CorpusManifests {
  std::string name;
  TableContext table;  // Finds the files where they now lie.
  int64_t rows = 0;
};

// Every table of the corpus; none without it.
std::vector<CorpusManifests> corpus_manifests();

}  // namespace bergy::test
