#pragma once

#include <cstdint>
#include <set>

#include "commit/conflicts.h"
#include "format/data_file.h"
#include "format/snapshot.h"

namespace bergy {

// Counts what a snapshot adds and removes, for its summary.
class ChangeTotals {
 public:
  void add(const DataFile& file) { count(file, added_); }
  void remove(const DataFile& file) { count(file, removed_); }

  // What a change with these counts is called, unless it is a rewrite.
  Operation operation() const;
  // Under the specification's keys. A running total that `parent` lacks stays unknown.
  Properties to_summary(const Snapshot* parent) const;

 private:
  struct Counts {
    int64_t data_files = 0;
    int64_t records = 0;
    int64_t bytes = 0;
    int64_t delete_files = 0;
    int64_t position_delete_files = 0;
    int64_t vectors = 0;
    int64_t equality_delete_files = 0;
    int64_t position_deletes = 0;
    int64_t equality_deletes = 0;
  };

  void count(const DataFile& file, Counts& counts);

  Counts added_;
  Counts removed_;
  std::set<PartitionKey> partitions_;
};

}  // namespace bergy
