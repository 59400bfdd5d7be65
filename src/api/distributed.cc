#include "bergy/distributed.h"

#include <arrow/record_batch.h>

#include "api/handle_state.h"
#include "data/conform.h"
#include "format/portable_json.h"
#include "table/overwrite.h"

namespace bergy {
namespace {

// What opening a file costs, so that a part does not gather small files without end.
constexpr int64_t kOpenCostBytes = int64_t{4} << 20U;

std::string split_json(const BoundScan& scan, const std::vector<ScanTask>& tasks) {
  JsonWriter out;
  out.object([&] {
    out.member("table-uuid", scan.table.metadata->uuid);
    out.member("snapshot-id", scan.snapshot->id);
    write_portable_tasks(out, tasks);
  });
  return out.finish();
}

}  // namespace

Table at_version(const Table& table, TableMetadata version) {
  const Table::State& source = Table::State::of(table);
  if (version.uuid != table.metadata()->uuid) {
    fail(ErrorKind::NotFound, "the table '{}' was dropped, and another took its name",
         to_string(source.name));
  }
  const auto handle = std::make_shared<Table::State>(source.name, nullptr, source.runtime);
  handle->loaded = {.metadata = std::make_shared<const TableMetadata>(std::move(version)),
                    .io = source.version().io};
  return Table(handle);
}

std::vector<std::string> split_scan(const Scan& scan, int64_t target_bytes) {
  if (target_bytes <= 0) {
    fail(ErrorKind::InvalidArgument, "the size of a part must be above 0, but is {}", target_bytes);
  }
  const Scan::State& state = Scan::State::of(scan);
  const BoundScan& bound = state.bound;
  if (bound.branch) state.table->record_read(*bound.branch, bound.request.filter);

  std::vector<std::string> splits;
  std::vector<ScanTask> tasks;
  int64_t bytes = 0;
  const auto close_split = [&] {
    if (!tasks.empty()) splits.push_back(split_json(bound, std::exchange(tasks, {})));
    bytes = 0;
  };
  plan_scan(bound, field_ids_of(bound.request.filter), [&](ScanTask&& task) {
    const int64_t cost = std::max(task.file.size_bytes, kOpenCostBytes);
    if (bytes + cost > target_bytes) close_split();
    bytes += cost;
    tasks.push_back(std::move(task));
  });
  close_split();
  return splits;
}

BatchReader read_split(const Scan& scan, std::string_view split) {
  const BoundScan& bound = Scan::State::of(scan).bound;
  std::vector<ScanTask> tasks = read_json(split, [&](const Json& json) {
    if (json["table-uuid"].view() != bound.table.metadata->uuid || !bound.snapshot ||
        json["snapshot-id"].int64() != bound.snapshot->id) {
      fail(ErrorKind::InvalidArgument, "the part is of another table or snapshot than the scan");
    }
    return read_portable_tasks(json);
  });
  return read_tasks(bound.table, bound.request, std::move(tasks));
}

std::vector<DataFile> write_files(const Table& table, const BatchReader& rows,
                                  const Predicate& where) {
  if (!rows) fail(ErrorKind::InvalidArgument, "the stream of rows is null");
  const TableContext context = Table::State::of(table).context();
  const Schema& schema = context.metadata->schema();
  conform(value_or_throw(arrow::RecordBatch::MakeEmpty(rows->schema())), schema);
  const BatchReader matching = require_matching(rows, schema, bind_predicate(where, schema));
  WrittenFiles written;
  return write_rows(context, written, *matching);
}

std::string to_json(const DataFile& file) {
  JsonWriter out;
  write_portable_file(out, file);
  return out.finish();
}

DataFile parse_data_file(std::string_view json) { return read_json(json, read_portable_file); }

WriteResult commit_files(Table& table, std::vector<DataFile> files, const FileCommit& commit) {
  if (commit.write.merge_schema) {
    throw Error(ErrorKind::Unsupported, "files that are written already cannot merge schemas",
                {.hint = "Update the table's schema before writing them."});
  }
  return Table::State::of(table).write(Since::Handle, [&](PendingTable& pending) {
    SnapshotChange change = begin_change(pending, commit.write);
    const TableMetadataPtr version = change.written_for;
    for (const DataFile& file : files) {
      if (file.content == FileContent::Data && file.spec_id == version->default_spec_id) continue;
      fail(ErrorKind::InvalidArgument,
           "'{}' is not a data file of the table's current partitioning", file.path);
    }
    change.added = std::move(files);
    switch (commit.mode) {
      case FileCommit::Mode::Append: return stage_change(pending, std::move(change));
      case FileCommit::Mode::Overwrite:
        return overwrite_with(pending, std::move(change),
                              bind_predicate(commit.where, version->schema()));
      case FileCommit::Mode::OverwritePartitions:
        return overwrite_partitions_with(pending, std::move(change), true);
    }
    std::unreachable();
  });
}

}  // namespace bergy
