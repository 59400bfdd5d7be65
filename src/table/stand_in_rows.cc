#include "table/stand_in_rows.h"

#include <algorithm>
#include <set>

#include <arrow/array.h>

#include "data/arrow_types.h"
#include "expr/file_bounds.h"
#include "expr/filter_tree.h"
#include "expr/op.h"

namespace bergy {
namespace {

constexpr int64_t kRunBatchRows = 64 * 1024;

// What metadata says of one column in one file.
struct ColumnFacts {
  Value lower;
  Value upper;
  // Both bounds are among the column's values, and so are its least and its greatest.
  bool bounds_occur = false;
  std::optional<int64_t> nulls;

  bool is_constant(int64_t rows) const {
    return nulls == rows || (nulls == 0 && bounds_occur && lower == upper);
  }
};

bool bounds_occur(const Type& type, const Bounds& bounds, FileFormat format) {
  if (bounds.lower.index() == 0 || bounds.upper.index() == 0) return false;
  if (compare(bounds.lower, bounds.upper) > 0) return false;
  if (type.is_floating()) {
    // Bounds leave out NaN, and those taken from Parquet have made up the sign of a zero.
    const auto is_sure = [](const ValueView& bound) {
      return !is_nan(bound) && std::get<double>(bound) != 0;
    };
    return !bounds.may_have_nan && is_sure(bounds.lower) && is_sure(bounds.upper);
  }
  if (type.kind >= TypeKind::Variant) return false;
  // Bytes may have been cut short, which makes the two differ, and Java misorders UUIDs. Some
  // writers of ORC round times outwards to milliseconds.
  const bool may_be_rounded =
      std::holds_alternative<std::string_view>(bounds.lower) || format != FileFormat::Parquet;
  return !may_be_rounded || bounds.lower == bounds.upper;
}

ColumnFacts facts_of(const TableMetadata& table, const DataFile& file, const Field& field) {
  if (field.type.is_nested()) return {};
  if (!file.partition.empty()) {
    const PartitionSpec& spec = table.spec(file.spec_id);
    for (size_t i = 0; i < std::min(spec.fields.size(), file.partition.size()); ++i) {
      const PartitionField& part = spec.fields[i];
      if (part.source_id != field.id || part.transform.kind != TransformKind::Identity) continue;
      const Value& value = file.partition[i];
      return {value, value, !value.is_null(), value.is_null() ? file.record_count : 0};
    }
  }
  const ColumnMetrics* metrics = file.find_metrics(field.id);
  if (metrics == nullptr || metrics->value_count.value_or(file.record_count) != file.record_count)
    return {};
  const Bounds bounds = file_bounds(field.type, file, field.id);
  const bool counts_nulls = metrics->null_count >= 0 && metrics->null_count <= file.record_count;
  return {.lower = to_value(bounds.lower),
          .upper = to_value(bounds.upper),
          .bounds_occur = bounds_occur(field.type, bounds, file.format),
          .nulls = counts_nulls ? metrics->null_count : std::nullopt};
}

// One `first`, then `rest` until there are `values` of them, then nulls.
struct StandInColumn {
  Value first;
  Value rest;
  int64_t values = 0;

  Value at(int64_t row) const { return row >= values ? Value() : row == 0 ? first : rest; }
};

std::optional<StandInColumn> stand_in_for(const ColumnFacts& facts, int32_t field_id,
                                          const AggregateNeeds& needs, const ScanTask& task,
                                          int64_t rows) {
  const int64_t stored = task.file.record_count;
  if (facts.is_constant(stored))
    return StandInColumn{facts.lower, facts.lower, facts.nulls == stored ? 0 : rows};
  const bool is_counted = std::ranges::contains(needs.counted, field_id);
  const bool is_ranged = std::ranges::contains(needs.extremes, field_id);
  if (std::ranges::contains(needs.keys, field_id)) return std::nullopt;
  // It is only filtered, or not looked at.
  if (!is_counted && !is_ranged) return StandInColumn{facts.lower, facts.lower, rows};

  if (facts.lower.is_null() || (is_counted && !facts.nulls)) return std::nullopt;
  // Nothing says which rows were deleted.
  if (!task.deletes.empty() && (is_ranged || facts.nulls != 0)) return std::nullopt;
  const int64_t values = is_counted ? rows - *facts.nulls : rows;
  if (!is_ranged) return StandInColumn{facts.lower, facts.lower, values};
  if (!facts.bounds_occur || (values < 2 && facts.lower != facts.upper)) return std::nullopt;
  return StandInColumn{facts.lower, facts.upper, values};
}

// A row, and how often it comes.
struct Run {
  std::vector<Value> row;
  int64_t count = 0;
};

bool passes(const ReadRequest& request, const std::vector<Value>& row) {
  const std::vector<Field>& fields = request.projection.fields;
  return evaluate(request.filter, [&](const Filter::Test& test) {
    const auto field = std::ranges::find(fields, test.field_id, &Field::id);
    return field != fields.end() && matches(test, view_of(row[field - fields.begin()]));
  });
}

std::optional<std::vector<Run>> stand_ins(const BoundScan& scan, const AggregateNeeds& needs,
                                          const ScanTask& task) {
  const std::optional<int64_t> live = live_rows(task);
  if (!live || !task.all_rows_match) return std::nullopt;
  const bool counts = needs.counts_rows || !needs.counted.empty();
  const int64_t rows = counts ? *live : std::min<int64_t>(*live, 2);
  if (rows == 0) return std::vector<Run>();

  std::vector<StandInColumn> columns;
  std::set<int64_t> ends{1, rows};
  for (const Field& field : scan.request.projection.fields) {
    const ColumnFacts facts = facts_of(*scan.table.metadata, task.file, field);
    std::optional<StandInColumn> column = stand_in_for(facts, field.id, needs, task, rows);
    if (!column) return std::nullopt;
    if (column->values > 0) ends.insert(column->values);
    columns.push_back(*std::move(column));
  }
  std::vector<Run> runs;
  int64_t begin = 0;
  for (const int64_t end : ends) {
    Run& run = runs.emplace_back(Run{.count = end - begin});
    for (const StandInColumn& column : columns) run.row.push_back(column.at(begin));
    if (!passes(scan.request, run.row)) return std::nullopt;
    begin = end;
  }
  return runs;
}

Batch repeat(const Schema& schema, const std::shared_ptr<arrow::Schema>& arrow, const Run& run) {
  const int64_t rows = std::min(run.count, kRunBatchRows);
  arrow::ArrayVector columns;
  for (size_t i = 0; i < run.row.size(); ++i)
    columns.push_back(make_constant_array(schema.fields[i].type, run.row[i], rows));
  return arrow::RecordBatch::Make(arrow, rows, std::move(columns));
}

}  // namespace

std::optional<int64_t> live_rows(const ScanTask& task) {
  const int64_t stored = task.file.record_count;
  if (stored < 0 || task.deletes.size() > 1) return std::nullopt;
  if (task.deletes.empty()) return stored;
  // A position delete file may name a row twice, or other files' rows.
  const DataFile& deletes = *task.deletes[0];
  if (!deletes.is_deletion_vector() || deletes.record_count <= 0 || deletes.record_count > stored)
    return std::nullopt;
  return stored - deletes.record_count;
}

bool has_stand_ins(const BoundScan& scan, const AggregateNeeds& needs, const ScanTask& task) {
  return stand_ins(scan, needs, task).has_value();
}

BatchReader read_stand_ins(const BoundScan& scan, const AggregateNeeds& needs,
                           std::vector<ScanTask> tasks) {
  std::vector<Run> runs;
  std::erase_if(tasks, [&](const ScanTask& task) {
    const std::optional<std::vector<Run>> made = stand_ins(scan, needs, task);
    if (made) runs.append_range(*made);
    return made.has_value();
  });
  const BatchReader rest = read_tasks(scan.table, scan.request, std::move(tasks));
  return make_reader(rest->schema(), [schema = scan.request.projection, runs = std::move(runs),
                                      rest, repeated = Batch()]() mutable {
    if (runs.empty()) return next_batch(*rest);
    Run& run = runs.back();
    if (!repeated) repeated = repeat(schema, rest->schema(), run);
    if (run.count > repeated->num_rows()) {
      run.count -= repeated->num_rows();
      return repeated;
    }
    Batch last = std::exchange(repeated, nullptr)->Slice(0, run.count);
    runs.pop_back();
    return last;
  });
}

}  // namespace bergy
