#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/scan_reader.h"
#include "plan/scan_plan.h"
#include "table/options.h"

namespace bergy {

class TableService;

// The state of a table that an `AsOf` names.
struct TableView {
  SnapshotPtr snapshot;  // Null for a table without rows.
  const Schema* schema = nullptr;
  // Set when the state is a branch's head, which a rival can move.
  std::optional<std::string> branch;
};

TableView view_as_of(const TableMetadata& table, const AsOf& as_of);
AsOf parse_as_of(const TableMetadata& table, std::string_view text);
std::string format_time(int64_t timestamp_ms);

// A scan with its names resolved.
struct BoundScan {
  TableContext table;
  SnapshotPtr snapshot;
  std::optional<std::string> branch;
  ReadRequest request;
  std::shared_ptr<TableService> service;  // May be null.
};

BoundScan bind_scan(const TableContext& table, const ScanOptions& options);

// From the manifests, or by the catalog where it insists.
PlanSummary plan_scan(const BoundScan& scan, const std::optional<std::vector<int32_t>>& metrics_for,
                      const std::function<void(ScanTask&&)>& visit);

BatchReader read_scan(const BoundScan& scan);
// Batches without columns. Files that match whole and have no deletes are not opened.
BatchReader read_row_counts(const BoundScan& scan);

}  // namespace bergy
