#include "maintain/check/rules.h"

#include "data/file_reader.h"
#include "data/write/metrics.h"
#include "format/value_codec.h"
#include "manifest/entry_rules.h"

namespace bergy {
namespace {

using Breaches = std::vector<std::string>;

void check_layouts(const TableMetadata& table, Breaches& breaches) {
  try {
    validate(table.schema(), table.format_version);
  } catch (const Error& error) {
    breaches.push_back(error.message());
  }
  for (const Schema& schema : table.schemas) {
    if (schema.highest_field_id() <= table.last_column_id) continue;
    breaches.push_back(format_text("schema {} has field {}, beyond last-column-id {}", schema.id,
                                   schema.highest_field_id(), table.last_column_id));
  }
  for (const PartitionSpec& spec : table.specs) {
    for (const PartitionField& field : spec.fields) {
      if (field.field_id <= table.last_partition_id) continue;
      breaches.push_back(format_text("partition spec {} has field {}, beyond last-partition-id {}",
                                     spec.id, field.field_id, table.last_partition_id));
    }
  }
}

void check_history(const TableMetadata& table, Breaches& breaches) {
  std::unordered_map<int64_t, const Snapshot*> by_id;
  for (const SnapshotPtr& snapshot : table.snapshots) by_id.emplace(snapshot->id, snapshot.get());
  for (const SnapshotPtr& snapshot : table.snapshots) {
    const auto breach = [&](std::string_view what) {
      breaches.push_back(format_text("snapshot {} {}", snapshot->id, what));
    };
    const int64_t number = snapshot->sequence_number;
    const auto parent = snapshot->parent_id ? by_id.find(*snapshot->parent_id) : by_id.end();
    if (parent != by_id.end() && number != 0 && number <= parent->second->sequence_number) {
      breach("has a sequence number that is not above its parent's");
    }
    if (snapshot->schema_id &&
        !std::ranges::contains(table.schemas, *snapshot->schema_id, &Schema::id)) {
      breach("names a schema that the table lacks");
    }
    if (snapshot->first_row_id &&
        snapshot->added_rows.value_or(0) > Int128{table.next_row_id} - *snapshot->first_row_id) {
      breach("uses row ids beyond next-row-id");
    }
  }
}

// The two zeros count as equal, and a NaN or a null says nothing.
bool is_less(const ValueView& a, const ValueView& b) {
  if (a.index() == 0 || a.index() != b.index()) return false;
  if (const auto* number = std::get_if<double>(&a)) return *number < std::get<double>(b);
  return compare(a, b) < 0;
}

void compare_metrics(const Schema& schema, const ColumnMetrics& recorded,
                     const ColumnMetrics& actual, Breaches& breaches) {
  const std::vector<const Field*> ancestry = schema.ancestry(recorded.field_id);
  const Type& type = ancestry.back()->type;
  const std::string name = schema.name_of(recorded.field_id);
  const auto compare_count = [&](std::string_view what, auto count) {
    if (!(recorded.*count) || !(actual.*count) || recorded.*count == actual.*count) return;
    breaches.push_back(format_text("column '{}' has {} {}, but {} are recorded", name,
                                   *(actual.*count), what, *(recorded.*count)));
  };
  // Writers differ on whether a null struct counts for its fields, and on the order of these types.
  if (ancestry.size() == 1) compare_count("nulls", &ColumnMetrics::null_count);
  compare_count("NaNs", &ColumnMetrics::nan_count);
  using enum TypeKind;
  if (std::ranges::contains(std::array{Uuid, Variant, Geometry, Geography}, type.kind)) return;

  const auto bound = [&](const std::optional<std::string>& bytes) {
    return bytes ? decode_value(type, *bytes) : ValueView();
  };
  if (is_less(bound(actual.lower_bound), bound(recorded.lower_bound))) {
    breaches.push_back(format_text("column '{}' has a value below its lower bound", name));
  }
  if (is_less(bound(recorded.upper_bound), bound(actual.upper_bound))) {
    breaches.push_back(format_text("column '{}' has a value above its upper bound", name));
  }
}

int64_t check_rows(const TableContext& table, const DataFile& file, Breaches& breaches) {
  Schema schema = table.metadata->schema();
  if (file.content == FileContent::EqualityDeletes) schema = schema.select(file.equality_ids);
  make_optional(schema.fields);
  MetricsModes modes;
  for (const ColumnMetrics& column : file.metrics) {
    if (schema.find(column.field_id)) modes[column.field_id] = kFullBounds;
  }
  MetricsCollector collector(schema, modes);
  int64_t rows = 0;
  const BatchReader reader = read_rows(table, file, schema);
  while (const Batch batch = next_batch(*reader)) {
    table.runtime.cancellation->check();
    collector.add(table.runtime, *batch);
    rows += batch->num_rows();
  }
  for (const ColumnMetrics& actual : collector.finish({})) {
    const ColumnMetrics* recorded = file.find_metrics(actual.field_id);
    if (recorded) compare_metrics(schema, *recorded, actual, breaches);
  }
  return rows;
}

}  // namespace

Breaches breaches_of_metadata(const TableMetadata& table) {
  Breaches breaches;
  check_layouts(table, breaches);
  check_history(table, breaches);
  return breaches;
}

Breaches breaches_of_manifest(const TableMetadata& table, const ManifestFile& manifest,
                              std::span<const ManifestEntry> entries) {
  Breaches breaches;
  ManifestFile counted;
  clear_counts(counted);
  bool in_range = manifest.sequence_number <= table.last_sequence_number;
  for (const ManifestEntry& entry : entries) {
    count_entry(counted, entry);
    if (entry.status == EntryStatus::Deleted || !entry.sequence_number) continue;
    in_range = in_range && *entry.sequence_number >= manifest.min_sequence_number &&
               *entry.sequence_number <= manifest.sequence_number;
  }
  if (!in_range)
    breaches.emplace_back("its sequence numbers are outside the range that is recorded");
  for (const auto count :
       {&ManifestFile::added_files, &ManifestFile::existing_files, &ManifestFile::deleted_files}) {
    if (!(manifest.*count) || manifest.*count == counted.*count) continue;
    breaches.emplace_back("its entries are not as many as the manifest list says");
    break;
  }
  return breaches;
}

Breaches breaches_of_content(const TableContext& table, const DataFile& file) {
  Breaches breaches;
  int64_t rows = 0;
  if (file.content == FileContent::PositionDeletes) {
    for (const auto& [path, positions] : read_position_deletes(table, file)) {
      rows += static_cast<int64_t>(positions.cardinality());
    }
    // A position delete file may name a row twice.
    if (!file.is_deletion_vector() && rows > 0) rows = std::max(rows, file.record_count);
  } else {
    rows = check_rows(table, file, breaches);
  }
  if (rows != file.record_count) {
    breaches.push_back(format_text("it has {} rows, but {} are recorded", rows, file.record_count));
  }
  return breaches;
}

}  // namespace bergy
