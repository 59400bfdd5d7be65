#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "format/manifest_file.h"
#include "format/table_metadata.h"

namespace bergy {

// Tells which delete files apply to a data file: the specification's scope rules, narrowed by the
// bounds of paths and of equality columns. A lookup takes time by what it finds, not by what the
// index holds. Immutable, cheap to copy, and safe to ask from several threads.
class DeleteIndex {
 public:
  // `deletes` are entries as read from delete manifests, with their metrics. Their status is not
  // looked at.
  DeleteIndex(const TableMetadata& table, std::vector<ManifestEntry> deletes);

  bool empty() const;
  // The columns whose metrics in a data file narrow the answer. Sorted.
  const std::vector<int32_t>& equality_field_ids() const;

  // In the order given. `sequence_number` is the data file's data sequence number. A deletion
  // vector hides the position delete files, whose deletes it includes.
  std::vector<std::shared_ptr<const DataFile>> deletes_for(const DataFile& file,
                                                           int64_t sequence_number) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace bergy
