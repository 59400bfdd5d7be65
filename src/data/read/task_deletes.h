#pragma once

#include <memory>
#include <span>
#include <vector>

#include "data/read/file_request.h"
#include "data/read/key_index.h"
#include "format/scan_task.h"
#include "manifest/deletion_vector.h"

namespace bergy {

// A scan prefetches up to this many delete files with their task. More wait until they are loaded.
inline constexpr size_t kMaxPrefetchedDeletes = 16;

struct SharedPositions;
struct SharedKeys;

// The deletes of one scan task. What tasks share is loaded by the first that needs it, and freed
// with the last.
class TaskDeletes {
 public:
  // One for each task. Reads nothing.
  static std::vector<TaskDeletes> share(std::span<const ScanTask> tasks);

  // The fields that equality deletes compare, sorted and distinct.
  std::vector<int32_t> key_ids() const;

  // `request` is for the task's data file, and its columns include the keys.
  void load(const FileRequest& request);

  bool is_empty() const { return positions_.isEmpty() && keys_.empty(); }

  // After `load`, and from any thread: clears the bit in `keep` of each deleted row of `batch`,
  // which has the request's columns and starts at position `first_row`.
  void clear_deleted(const arrow::RecordBatch& batch, int64_t first_row, uint8_t* keep) const;

 private:
  struct KeyUse {
    std::shared_ptr<SharedKeys> shared;
    std::vector<uint32_t> files;
    // These are set by `load`.
    const KeyIndex* index = nullptr;
    std::vector<bool> applies;
    std::vector<std::vector<const Field*>> ancestries;
  };

  std::vector<std::shared_ptr<SharedPositions>> position_files_;
  PositionSet positions_;
  std::vector<KeyUse> keys_;
  ReadSchemaPtr columns_;
};

}  // namespace bergy
