#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "expr/filter.h"
#include "format/manifest_file.h"
#include "manifest/table_context.h"

namespace bergy {

// The `metrics_for` of work that needs no metrics, which cost the most to decode.
inline const std::vector<int32_t> kNoMetrics;

struct EntrySelection {
  // On rows: skips files whose partition or metrics rule it out. A delete file is skipped only if
  // it cannot delete a matching row.
  Filter filter;
  // On the partition fields of the manifest's spec.
  Filter partition_filter;
  bool include_deleted = false;
  // The fields whose metrics to keep; by default all.
  std::optional<std::vector<int32_t>> metrics_for;
};

// Whether the list's partition summaries leave it possible that `manifest` has such entries.
bool might_hold(const TableMetadata& table, const ManifestFile& manifest,
                const EntrySelection& selection);

// Visits the selected entries in order, and returns how many live ones the filters skipped. A
// skipped entry allocates nothing. Partition values come in the table's current types.
int64_t read_manifest(const TableContext& table, const ManifestFile& manifest,
                      const EntrySelection& selection,
                      const std::function<void(ManifestEntry&&)>& visit);

std::vector<ManifestEntry> read_manifest(const TableContext& table, const ManifestFile& manifest,
                                         const EntrySelection& selection = {});

}  // namespace bergy
