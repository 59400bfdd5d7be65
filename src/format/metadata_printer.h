#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "format/table_metadata.h"

namespace bergy {

// Gives what `to_json` does, sooner for a run of versions of one table: it keeps the text of the
// snapshots that it printed last, which the next version usually only adds to. Safe to call from
// any thread.
class MetadataPrinter {
 public:
  std::string print(const TableMetadata& metadata);

 private:
  struct Printed {
    // Holding them keeps their addresses from being used again.
    std::vector<SnapshotPtr> snapshots;
    std::string text;  // With commas between them.
  };

  std::mutex mutex_;
  Printed last_;
};

}  // namespace bergy
