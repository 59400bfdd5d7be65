#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "format/table_update.h"
#include "manifest/table_context.h"

namespace bergy {

// The files that were written for a commit, which are removed unless it comes to use them.
// Safe to add to from any thread.
class WrittenFiles {
 public:
  void add(std::string location) {
    const std::scoped_lock lock(mutex_);
    locations_.push_back(std::move(location));
  }
  std::vector<std::string> all() {
    const std::scoped_lock lock(mutex_);
    return locations_;
  }
  std::vector<std::string> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(locations_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> locations_;
};

// One try at committing to one table, as an action sees it.
struct Attempt {
  // As the work first read it. Null for a table being created.
  TableMetadataPtr start;
  // As the catalog last had it: `start` with what rivals have committed since.
  TableMetadataPtr latest;
  // `latest` with the earlier actions applied: what this action builds on.
  TableContext table;

  WrittenFiles& written;
  // Every file that the updates refer to must be listed here, or it is removed after the commit.
  std::vector<std::string>& used;
  // The data files that earlier actions added and did not remove again.
  std::unordered_set<std::string>& added_data_files;
};

// Turns the table as it stands into updates. It is run again, on fresh metadata, whenever a rival
// commits first, and throws `Conflict` if the rival made it wrong.
using Action = std::function<TableUpdates(Attempt&)>;

}  // namespace bergy
