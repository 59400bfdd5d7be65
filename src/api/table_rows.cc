// The row-level methods of `Table`.

#include "api/handle_state.h"
#include "table/overwrite.h"
#include "table/rows/changes.h"
#include "table/rows/row_change.h"
#include "table/rows/upsert.h"
#include "table/rows/upsert_buffer.h"

namespace bergy {
namespace {

using RowWork = std::function<RowsResult(PendingTable&)>;

RowsResult commit_rows(Table::State& state, Since since, const RowWork& work) {
  RowsResult result;
  const WriteResult written = state.write(since, [&](PendingTable& table) {
    result = work(table);
    return WriteResult{.snapshot = result.snapshot};
  });
  result.snapshot = written.snapshot;
  return result;
}

// For work that finds its rows itself, and so can find them again.
RowsResult commit_rows_or_rerun(const std::shared_ptr<Table::State>& state, const RowWork& work) {
  RowsResult result;
  Table(state).retry_on_conflict([&] { result = commit_rows(*state, Since::Latest, work); });
  return result;
}

const Batch& require_batch(const Batch& batch) {
  if (!batch) fail(ErrorKind::InvalidArgument, "the batch of rows is null");
  return batch;
}

}  // namespace

RowsResult Table::delete_rows(const Predicate& where, const WriteOptions& options) {
  return commit_rows_or_rerun(
      state_, [&](PendingTable& table) { return bergy::delete_rows(table, where, options); });
}

RowsResult Table::truncate(const WriteOptions& options) { return delete_rows({}, options); }

RowsResult Table::update(const std::vector<Assignment>& set, const Predicate& where,
                         const WriteOptions& options) {
  return commit_rows_or_rerun(
      state_, [&](PendingTable& table) { return update_rows(table, set, where, options); });
}

RowsResult Table::update_with(const ComputedUpdate& update, const Predicate& where,
                              const WriteOptions& options) {
  return commit_rows_or_rerun(
      state_, [&](PendingTable& table) { return update_rows(table, update, where, options); });
}

RowsResult Table::upsert(const BatchReader& rows, const UpsertOptions& options) {
  Upsert upsert(rows, options);
  return commit_rows_or_rerun(state_, [&](PendingTable& table) { return upsert.stage(table); });
}

RowsResult Table::change_rows(const RowChanges& changes, const WriteOptions& options) {
  return commit_rows(*state_, Since::Handle, [&](PendingTable& table) {
    return bergy::change_rows(table, changes, options);
  });
}

WriteResult Table::overwrite_partitions(const BatchReader& rows,
                                        const PartitionOverwriteOptions& options) {
  if (!rows) fail(ErrorKind::InvalidArgument, "the stream of rows is null");
  PartitionOverwriteOptions effective = options;
  effective.rows_depend_on_table |= state_->pending != nullptr;
  return state_->write(
      effective.rows_depend_on_table ? Since::Handle : Since::Latest,
      [&](PendingTable& table) { return bergy::overwrite_partitions(table, rows, effective); });
}

BatchReader Table::changes(const ChangeOptions& options) const {
  return with_context({.table = state_->backend ? to_string(name()) : ""}, [&] {
    const TableContext table = state_->context();
    if (const auto branch = view_as_of(*table.metadata, options.to).branch) {
      state_->record_read(*branch, {});
    }
    return read_changes(table, options);
  });
}

struct UpsertWriter::State {
  // Made for the table's schema as it is after the last commit.
  UpsertBuffer& buffer() {
    return changes ? *changes : changes.emplace(table->context(), options.on);
  }

  std::shared_ptr<Table::State> table;
  UpsertOptions options;
  std::optional<UpsertBuffer> changes;
};

UpsertWriter Table::upsert_writer(const UpsertOptions& options) {
  if (options.write.merge_schema) {
    throw Error(ErrorKind::Unsupported, "an upsert writer does not merge schemas",
                {.hint = "Update the table's schema between two commits."});
  }
  const auto writer = std::make_shared<UpsertWriter::State>(state_, options);
  writer->buffer();  // Refuses a bad key now.
  writer->changes.reset();
  return UpsertWriter(writer);
}

UpsertWriter::UpsertWriter(std::shared_ptr<State> state) : state_(std::move(state)) {}

void UpsertWriter::upsert(const Batch& rows) { state_->buffer().upsert(require_batch(rows)); }

void UpsertWriter::remove(const Batch& keys) { state_->buffer().remove(require_batch(keys)); }

WriteResult UpsertWriter::commit(const Properties& summary) {
  WriteOptions options = state_->options.write;
  for (const auto& [key, value] : summary) options.summary[key] = value;
  WriteResult result;
  Table(state_->table).retry_on_conflict([&] {
    result = state_->table->write(
        Since::Latest, [&](PendingTable& table) { return state_->buffer().stage(table, options); });
  });
  state_->changes.reset();
  return result;
}

}  // namespace bergy
