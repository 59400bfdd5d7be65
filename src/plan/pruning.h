#pragma once

#include <span>
#include <vector>

#include "expr/filter.h"
#include "format/manifest_file.h"
#include "format/table_metadata.h"

// The decisions that a scan's plan and its explanation share.
namespace bergy {

// For each of a snapshot's manifests, whether a scan with `filter` opens it.
std::vector<bool> manifests_to_read(const TableMetadata& table,
                                    std::span<const ManifestFile> manifests, const Filter& filter);

// Proves that every row of a file matches. Each side of an AND may have its own proof. It borrows
// its arguments.
class MatchProof {
 public:
  MatchProof(const Filter& filter, const PartitionSpec& spec);

  bool holds_for(const DataFile& file) const;

 private:
  struct Part {
    const Filter* on_rows;
    Filter on_partition;
  };

  const PartitionSpec& spec_;
  std::vector<Part> parts_;
};

}  // namespace bergy
