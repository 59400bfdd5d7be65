#include "data/scan_reader.h"

#include <mutex>
#include <unordered_set>

#include <arrow/api.h>

#include "base/overloaded.h"
#include "data/arrow_types.h"
#include "data/read/read_ahead.h"
#include "data/read/task_deletes.h"
#include "data/row_filter.h"
#include "format/metadata_columns.h"
#include "io/location.h"
#include "io/prefetch.h"

namespace bergy {
namespace {

constexpr int kRemoteSplitsAhead = 32;

// The types in which a filter sees its fields.
void collect_types(const Filter& filter, std::map<int32_t, const Type*>& types) {
  const auto each = [&](const std::vector<Filter>& operands) {
    for (const Filter& operand : operands) collect_types(operand, types);
  };
  std::visit(Overloaded{
                 [](bool) {},
                 [&](const Filter::Test& test) { types.emplace(test.field_id, &test.type); },
                 [&](const Filter::And& all) { each(all.operands); },
                 [&](const Filter::Or& any) { each(any.operands); },
             },
             filter.node);
}

std::shared_ptr<const Pruning> make_pruning(const TableMetadata& table,
                                            const ReadRequest& request) {
  if (request.filter.is_always(true)) return nullptr;
  std::map<int32_t, const Type*> types;
  collect_types(request.filter, types);
  Schema columns;
  for (const auto& [id, type] : types) {
    if (std::optional<Field> column = find_table_column(table, id, type)) {
      columns.fields.push_back(std::move(*column));
    } else if (request.projection.find(id) != nullptr) {
      columns.fields.push_back(*request.projection.ancestry(id)[0]);
    } else if (id >= reserved::kFirstId) {
      columns.fields.push_back({.id = id, .name = std::to_string(id), .type = *type});
    } else {
      fail(ErrorKind::InvalidArgument, "the filter names field {}, which the table never had", id);
    }
  }
  return std::make_shared<const Pruning>(request.filter, make_read_schema(std::move(columns)));
}

// Drops the deleted and the unmatched rows of one file, and the columns read only to find them.
struct RowSelector {
  ReadSchemaPtr read;
  ReadSchemaPtr given;                    // The last columns of `read`.
  std::shared_ptr<const Pruning> filter;  // Null to keep all.
  TaskDeletes deletes;

  Batch select(const Batch& batch, int64_t first_row) const {
    const int64_t rows = batch->num_rows();
    const auto& all = batch->column_data();
    const Batch projected =
        read == given
            ? batch
            : arrow::RecordBatch::Make(
                  given->arrow, rows,
                  arrow::ArrayDataVector(all.end() - given->arrow->num_fields(), all.end()));
    if (!filter && deletes.is_empty()) return projected;
    const auto keep = evaluate(filter ? filter->filter : Filter(), read->schema, *batch);
    deletes.clear_deleted(*batch, first_row, keep->values()->mutable_data());
    return select_rows(projected, keep);
  }
};

class Scan {
 public:
  Scan(TableContext table, const ReadRequest& request, std::vector<ScanTask> tasks)
      : table_(std::move(table)),
        projection_(make_read_schema(request.projection)),
        name_mapping_(name_mapping_of(*table_.metadata)),
        pruning_(make_pruning(*table_.metadata, request)),
        // A limit counts matching rows, so with one the filter is no mere hint.
        filters_rows_(pruning_ && (!request.filter_is_hint || request.limit)),
        limit_(request.limit),
        tasks_(std::move(tasks)),
        deletes_(TaskDeletes::share(tasks_)),
        lookahead_(
            tasks_.size(), [this](size_t index) { prefetch(tasks_[index]); }, limit_.has_value()) {}

  const std::shared_ptr<arrow::Schema>& schema() const { return projection_->arrow; }

  std::vector<Split> open(size_t index) {
    lookahead_.reach(index);
    ScanTask task = std::move(tasks_[index]);
    const auto selector = std::make_shared<RowSelector>(
        RowSelector{.given = projection_,
                    .filter = filters_rows_ && !task.all_rows_match ? pruning_ : nullptr,
                    .deletes = std::move(deletes_[index])});
    selector->read = with_context({.file = task.file.path}, [&] {
      return columns_for(selector->filter != nullptr, selector->deletes.key_ids());
    });
    const bool keeps_all = !selector->filter && task.deletes.empty();
    const auto request = std::make_shared<const FileRequest>(FileRequest{
        .table = table_,
        .file = std::move(task.file),
        .sequence_number = task.sequence_number,
        .columns = selector->read,
        .name_mapping = name_mapping_,
        .pruning = task.all_rows_match ? nullptr : pruning_,
        .batch_rows = keeps_all ? std::min(kBatchRows, limit_.value_or(kBatchRows)) : kBatchRows,
        .is_only_file = tasks_.size() == 1,
        .may_stop_early = limit_.has_value()});

    std::vector<Split> splits = split_file(request);
    if (keeps_all || splits.empty()) return splits;
    selector->deletes.load(*request);
    for (Split& split : splits) {
      split.next = [selector, next = std::move(split.next),
                    position = split.first_row]() mutable -> Batch {
        const Batch batch = next();
        if (!batch) return nullptr;
        return selector->select(batch, std::exchange(position, position + batch->num_rows()));
      };
    }
    return splits;
  }

 private:
  void prefetch(const ScanTask& task) {
    table_.io->prefetch(task.file.path, task.file.size_bytes);
    if (task.deletes.size() > kMaxPrefetchedDeletes) return;
    for (const auto& file : task.deletes) {
      // Tasks share what they load, so each is opened once.
      if (prefetched_deletes_.insert(file.get()).second)
        table_.io->prefetch(file->path, file->size_bytes);
    }
  }

  // The fields of `_partition` have ids of their own, which a column may have too.
  bool projects(int32_t field_id) const {
    const std::vector<const Field*> ancestry = projection_->schema.ancestry(field_id);
    return !ancestry.empty() && ancestry[0]->id != reserved::kPartition;
  }

  // The projection, after whatever else it takes to select rows.
  ReadSchemaPtr columns_for(bool filters, const std::vector<int32_t>& key_ids) {
    const std::scoped_lock lock(mutex_);
    ReadSchemaPtr& known = columns_[{filters, key_ids}];
    if (known) return known;

    Schema schema;
    if (filters) {
      const std::vector<int32_t> ids = field_ids_of(pruning_->filter);
      for (size_t i = 0; i < ids.size(); ++i) {
        if (!projects(ids[i])) schema.fields.push_back(pruning_->columns->schema.fields[i]);
      }
    }
    for (const int32_t id : key_ids) {
      if (projects(id) || schema.find(id) != nullptr) continue;
      // Every task must see a key in one type, whether or not it is filtered.
      const Field* filtered = pruning_ ? pruning_->columns->schema.find(id) : nullptr;
      std::optional<Field> column =
          find_table_column(*table_.metadata, id, filtered ? &filtered->type : nullptr);
      if (!column)
        fail(ErrorKind::Corrupt,
             "equality deletes compare field {}, which no schema of the table has", id);
      schema.fields.push_back(std::move(*column));
    }
    if (schema.fields.empty()) return known = projection_;

    schema.fields.append_range(projection_->schema.fields);
    return known = make_read_schema(std::move(schema));
  }

  TableContext table_;
  ReadSchemaPtr projection_;
  std::shared_ptr<const NameMapping> name_mapping_;
  std::shared_ptr<const Pruning> pruning_;
  bool filters_rows_;
  std::optional<int64_t> limit_;
  std::vector<ScanTask> tasks_;
  std::vector<TaskDeletes> deletes_;
  Lookahead lookahead_;
  std::unordered_set<const DataFile*> prefetched_deletes_;  // Only the lookahead touches it.

  std::mutex mutex_;
  std::map<std::pair<bool, std::vector<int32_t>>, ReadSchemaPtr> columns_;
};

// Drops the tasks that come after the limit is sure to be reached.
void trim_to_limit(const ReadRequest& request, std::vector<ScanTask>& tasks) {
  int64_t missing = *request.limit;
  auto task = tasks.begin();
  for (; task != tasks.end() && missing > 0; ++task) {
    if (task->deletes.empty() && (task->all_rows_match || request.filter.is_always(true))) {
      missing -= std::max<int64_t>(task->file.record_count, 0);
    }
  }
  tasks.erase(task, tasks.end());
}

}  // namespace

BatchReader read_tasks(const TableContext& table, ReadRequest request,
                       std::vector<ScanTask> tasks) {
  if (request.limit && *request.limit < 0)
    fail(ErrorKind::InvalidArgument, "the limit {} is negative", *request.limit);
  if (request.limit) trim_to_limit(request, tasks);
  const size_t files = tasks.size();
  const bool is_remote = files > 0 && !local_path(tasks.front().file.path);
  const auto scan = std::make_shared<Scan>(table, request, std::move(tasks));
  auto next = read_ahead(table.runtime,
                         {.files = files,
                          .open = [scan](size_t index) { return scan->open(index); },
                          .start_slowly = request.limit.has_value(),
                          .open_ahead = is_remote && !request.limit ? kRemoteSplitsAhead : 0});
  return make_reader(
      scan->schema(),
      [next = std::move(next), missing = request.limit.value_or(INT64_MAX)]() mutable -> Batch {
        Batch batch = missing > 0 ? next() : nullptr;
        if (!batch) return nullptr;
        if (batch->num_rows() > missing) batch = batch->Slice(0, missing);
        missing -= batch->num_rows();
        if (missing == 0) next = nullptr;
        return batch;
      });
}

}  // namespace bergy
