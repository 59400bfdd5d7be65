#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "format/scan_task.h"
#include "format/table_metadata.h"

namespace bergy::server {

struct Plan {
  std::string id;
  TableMetadataPtr table;
  // Planning these three again gives the same tasks.
  int64_t snapshot_id = 0;
  int32_t schema_id = 0;
  std::string request;
  std::string filter;  // As JSON.
  std::vector<ScanTask> tasks;
};

using PlanPtr = std::shared_ptr<const Plan>;

// The plans whose tasks are being fetched, for some minutes and up to a number of tasks.
// Safe to call from any thread.
class Plans {
 public:
  explicit Plans(std::shared_ptr<Clock> clock) : clock_(std::move(clock)) {}

  void keep(PlanPtr plan);
  // Null when the table has none of that id.
  PlanPtr find(const std::string& id, const TableMetadata& table);
  void forget(const PlanPtr& plan);
  void forget_old();

 private:
  struct Entry {
    PlanPtr plan;
    int64_t used_ms = 0;
  };

  std::shared_ptr<Clock> clock_;
  std::mutex mutex_;
  std::list<Entry> newest_first_;
};

}  // namespace bergy::server
