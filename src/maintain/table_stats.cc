#include "maintain/table_stats.h"

#include "base/uuid.h"
#include "base/version.h"
#include "data/arrow_types.h"
#include "data/scan_reader.h"
#include "format/value_codec.h"
#include "maintain/theta_sketch.h"
#include "manifest/manifest_reader.h"
#include "manifest/puffin.h"
#include "plan/scan_plan.h"

namespace bergy {
namespace {

bool is_countable(const Type& type) {
  return !type.is_nested() && type.kind != TypeKind::Variant && type.kind != TypeKind::Unknown;
}

std::vector<int32_t> choose_columns(const Schema& schema, const std::vector<std::string>& names) {
  std::vector<int32_t> ids;
  for (const Field& field : schema.fields) {
    if (names.empty() && is_countable(field.type)) ids.push_back(field.id);
  }
  for (const std::string& name : names) {
    const Field& field = schema.field(schema.resolve(name));
    const bool is_repeated = std::ranges::any_of(schema.ancestry(field.id), [](const Field* part) {
      return part->type.kind == TypeKind::List || part->type.kind == TypeKind::Map;
    });
    if (is_repeated || !is_countable(field.type)) {
      fail(ErrorKind::InvalidArgument,
           "cannot count the values of '{}': it must be primitive, and outside lists and maps",
           name);
    }
    if (!std::ranges::contains(ids, field.id)) ids.push_back(field.id);
  }
  if (ids.empty())
    fail(ErrorKind::InvalidArgument, "the table has no column whose values can be counted");
  return ids;
}

void add_values(ThetaSketch& sketch, const Type& type, const arrow::Array& values) {
  for (int64_t row = 0; row < values.length(); ++row) {
    const ValueView value = view_at(type, values, row);
    if (const auto* bytes = std::get_if<std::string_view>(&value)) {
      sketch.add(*bytes);
    } else if (value.index() != 0) {
      sketch.add(encode_value(type, value));
    }
  }
}

std::vector<ThetaSketch> sketch_columns(MaintainedTable& table, const SnapshotPtr& snapshot,
                                        const Schema& columns, const std::vector<int32_t>& ids) {
  const TableContext context = table.context();
  std::vector<ScanTask> tasks =
      plan_scan(context, {.snapshot = snapshot, .metrics_for = kNoMetrics});
  int64_t rows = 0;
  for (const ScanTask& task : tasks) rows += task.file.record_count;
  Stage stage(table, "counting values", rows);

  std::vector<ThetaSketch> sketches(ids.size());
  const BatchReader reader = read_tasks(context, {.projection = columns}, std::move(tasks));
  while (const Batch batch = next_batch(*reader)) {
    parallel_for(context.runtime, ids.size(), [&](size_t i) {
      const std::vector<const Field*> ancestry = columns.ancestry(ids[i]);
      add_values(sketches[i], ancestry.back()->type, *find_column(columns, *batch, ancestry));
    });
    stage.advance(batch->num_rows());
  }
  return sketches;
}

StatisticsFile write_sketches(const TableContext& table, const Snapshot& snapshot,
                              const std::vector<int32_t>& ids,
                              const std::vector<ThetaSketch>& sketches) {
  StatisticsFile file{.snapshot_id = snapshot.id,
                      .path = metadata_file_location(
                          *table.metadata, format_text("{}-{}.stats", snapshot.id,
                                                       random_uuid(*table.runtime.random)))};
  PuffinWriter writer(*table.io, file.path, {{"created-by", format_text("Bergy {}", version())}});
  for (size_t i = 0; i < ids.size(); ++i) {
    const StatisticsBlob& blob = file.blobs.emplace_back(StatisticsBlob{
        .type = "apache-datasketches-theta-v1",
        .snapshot_id = snapshot.id,
        .sequence_number = snapshot.sequence_number,
        .fields = {ids[i]},
        .properties = {{"ndv", std::to_string(static_cast<int64_t>(sketches[i].estimate()))}}});
    writer.add({.type = blob.type,
                .fields = blob.fields,
                .snapshot_id = blob.snapshot_id,
                .sequence_number = blob.sequence_number,
                .codec = "zstd",
                .properties = blob.properties},
               sketches[i].serialize());
  }
  const PuffinFooter footer = writer.finish();
  file.size_bytes = footer.file_size_bytes;
  file.footer_size_bytes = footer.size_bytes;
  return file;
}

}  // namespace

std::optional<StatisticsFile> compute_table_stats(MaintainedTable& table,
                                                  const TableStatsOptions& options) {
  table.catalog();
  const TableContext context = table.context();
  const TableMetadata& metadata = *context.metadata;
  const SnapshotPtr snapshot =
      options.snapshot_id ? metadata.snapshot(*options.snapshot_id) : metadata.head();
  if (!snapshot) return std::nullopt;
  const Schema& schema = options.snapshot_id && snapshot->schema_id
                             ? metadata.schema(*snapshot->schema_id)
                             : metadata.schema();
  const std::vector<int32_t> ids = choose_columns(schema, options.columns);
  const StatisticsFile file = write_sketches(
      context, *snapshot, ids, sketch_columns(table, snapshot, schema.select(ids), ids));

  const DataFile written{.path = file.path};
  discarding_on_failure(*context.io, {&written, 1}, [&] {
    table.commit([&](Attempt& attempt) -> TableUpdates {
      if (!attempt.table.metadata->find_snapshot(file.snapshot_id)) {
        fail(ErrorKind::Conflict, "snapshot {} expired while its values were counted",
             file.snapshot_id);
      }
      return {update::SetStatistics{file}};
    });
  });
  return file;
}

}  // namespace bergy
