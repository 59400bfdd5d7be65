#include "table/partition_statistics.h"

#include <limits>

#include "data/arrow_types.h"
#include "data/data_writer.h"
#include "table/inspect/partition_totals.h"
#include "table/inspect/rows.h"

namespace bergy {
namespace {

Schema statistics_schema(const TableMetadata& table) {
  using enum TypeKind;
  const bool v3 = table.format_version >= 3;
  Schema schema{.fields = {{1, "partition", table.unified_partition_type(), true},
                           {2, "spec_id", {Int}, true},
                           {3, "data_record_count", {Long}, true},
                           {4, "data_file_count", {Int}, true},
                           {5, "total_data_file_size_in_bytes", {Long}, true},
                           {6, "position_delete_record_count", {Long}, v3},
                           {7, "position_delete_file_count", {Int}, v3},
                           {8, "equality_delete_record_count", {Long}, v3},
                           {9, "equality_delete_file_count", {Int}, v3},
                           {10, "total_record_count", {Long}},
                           {11, "last_updated_at", {Long}},
                           {12, "last_updated_snapshot_id", {Long}}}};
  if (v3) schema.fields.push_back({13, "dv_count", {Int}, true});
  return schema;
}

inspect::Row statistics_row(const inspect::PartitionTotals& p, size_t columns) {
  using inspect::cell;
  // Java carries a total over unchanged when it adds later snapshots to a file, so it gets none.
  const Value total_records;
  inspect::Row row{p.partition,
                   cell(p.spec_id),
                   p.records,
                   p.data_files,
                   p.data_bytes,
                   p.position_deletes,
                   p.position_delete_files,
                   p.equality_deletes,
                   p.equality_delete_files,
                   total_records,
                   cell(p.last_updated_ms),
                   cell(p.last_snapshot_id),
                   p.vectors};
  row.resize(columns);
  return row;
}

// The file is an ordinary data file of another schema, so it is written as the only one of an
// imagined table that keeps its data in this one's metadata folder.
TableContext statistics_table(TableContext table) {
  const TableMetadata& real = *table.metadata;
  const std::string format = text_property(real.properties, "write.format.default", "parquet");
  table.metadata = std::make_shared<const TableMetadata>(TableMetadata{
      .format_version = real.format_version,
      .location = real.location,
      .schemas = {statistics_schema(real)},
      .specs = {{}},
      .sort_orders = {{}},
      .properties = {
          // Java reads no statistics from ORC.
          {"write.format.default", equals_ignoring_case(format, "orc") ? "parquet" : format},
          {"write.data.path", metadata_file_location(real, "partition-stats")},
          {"write.target-file-size-bytes", std::to_string(std::numeric_limits<int32_t>::max())}}});
  return table;
}

}  // namespace

std::optional<PartitionStatisticsFile> compute_partition_stats(PendingTable& table,
                                                               std::optional<int64_t> snapshot_id) {
  const TableContext context = table.context();
  const TableMetadata& metadata = *context.metadata;
  if (metadata.unified_partition_type().fields.empty()) {
    fail(ErrorKind::InvalidArgument, "a table without partitions has no partition statistics");
  }
  const SnapshotPtr snapshot = snapshot_id ? metadata.snapshot(*snapshot_id) : metadata.head();
  const TableContext target = statistics_table(context);
  const Schema& schema = target.metadata->schema();
  inspect::Rows rows;
  for (const auto& totals : inspect::total_partitions(context, snapshot, true)) {
    rows.push_back(statistics_row(totals, schema.fields.size()));
  }
  if (rows.empty()) return std::nullopt;

  DataWriter writer(target);
  writer.write(make_batch(schema, rows));
  const std::vector<DataFile> files = writer.finish();
  for (const DataFile& file : files) table.written().add(file.path);
  if (files.size() != 1) fail(ErrorKind::Unsupported, "the statistics do not fit in one file");

  const PartitionStatisticsFile file{
      .snapshot_id = snapshot->id, .path = files[0].path, .size_bytes = files[0].size_bytes};
  table.stage([file](Attempt& attempt) -> TableUpdates {
    if (!attempt.table.metadata->find_snapshot(file.snapshot_id)) {
      fail(ErrorKind::Conflict, "snapshot {} expired while its partitions were counted",
           file.snapshot_id);
    }
    attempt.used.push_back(file.path);
    return {update::SetPartitionStatistics{file}};
  });
  return file;
}

}  // namespace bergy
