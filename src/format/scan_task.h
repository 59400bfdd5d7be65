#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "format/data_file.h"

namespace bergy {

// A data file to read, with the deletes that apply to it.
struct ScanTask {
  DataFile file;
  int64_t sequence_number = 0;
  // Tasks of one plan that share a delete file share the pointer.
  std::vector<std::shared_ptr<const DataFile>> deletes;
  // The file's partition or metrics prove that every row matches the filter.
  bool all_rows_match = false;
};

// What planning looked at and what it skipped. Files are live data files.
struct PlanSummary {
  int64_t manifests_read = 0;
  int64_t manifests_skipped = 0;
  int64_t files = 0;
  int64_t files_skipped = 0;  // Those in skipped manifests too, where the list counts them.
  int64_t delete_files = 0;
  int64_t records = 0;
  int64_t bytes = 0;
};

}  // namespace bergy
