#include "plan/pruning.h"

#include <algorithm>

#include "expr/bounds.h"
#include "manifest/manifest_reader.h"

namespace bergy {

std::vector<bool> manifests_to_read(const TableMetadata& table,
                                    std::span<const ManifestFile> manifests, const Filter& filter) {
  const EntrySelection selection{.filter = filter};
  std::vector<bool> is_read;
  bool reads_data = false;
  for (const ManifestFile& manifest : manifests) {
    is_read.push_back(might_hold(table, manifest, selection));
    reads_data = reads_data || (is_read.back() && manifest.content == ManifestContent::Data);
  }
  // Without data there is nothing to delete from.
  if (!reads_data) is_read.assign(manifests.size(), false);
  return is_read;
}

MatchProof::MatchProof(const Filter& filter, const PartitionSpec& spec) : spec_(spec) {
  const auto* conjunction = std::get_if<Filter::And>(&filter.node);
  for (const Filter& part : conjunction ? conjunction->operands : std::span(&filter, 1)) {
    parts_.push_back({.on_rows = &part, .on_partition = project_strict(part, spec)});
  }
}

bool MatchProof::holds_for(const DataFile& file) const {
  return std::ranges::all_of(parts_, [&](const Part& part) {
    return matches(part.on_partition, spec_, file.partition) || must_match(*part.on_rows, file);
  });
}

}  // namespace bergy
