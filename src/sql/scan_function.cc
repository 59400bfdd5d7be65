#include "sql/scan_function.h"

#include <algorithm>

#include <arrow/type.h>

#include "api/scan_binding.h"
#include "api/scan_memory.h"
#include "data/arrow_types.h"
#include "format/metadata_columns.h"
#include "sql/engine_type.h"
#include "sql/vector_fill.h"

namespace bergy::sql {
namespace {

// One run of a scan, shared by DuckDB's threads.
struct SharedStream {
  // DuckDB has stopped its threads by now, but only a lock shows that to ThreadSanitizer.
  ~SharedStream() {
    const std::scoped_lock lock(mutex);
    reader.reset();
  }

  std::mutex mutex;
  BatchReader reader;
  // For each column of a chunk, its place in the reader's batches, or -1 for c0.
  std::vector<int> sources;
};

// The batch that one thread is handing over, a chunk at a time.
struct ThreadPosition {
  Batch batch;
  int64_t row = 0;
};

template <typename T>
void destroy(void* object) {
  std::unique_ptr<T>(static_cast<T*>(object)).reset();
}

// No exception may cross DuckDB's C API.
template <typename Info, typename Work>
void guarded(void* registry, Info info, void (*set_error)(Info, const char*), const Work& work) {
  auto& scans = *static_cast<ScanRegistry*>(registry);
  try {
    work(scans);
  } catch (const Error& error) {
    scans.record(error);
    set_error(info, error.what());
  } catch (const std::exception& error) {
    scans.record(Error(ErrorKind::Internal, error.what()));
    set_error(info, error.what());
  }
}

void bind_scan(duckdb_bind_info info) {
  guarded(duckdb_bind_get_extra_info(info), info, duckdb_bind_set_error, [&](ScanRegistry& scans) {
    const Owned<duckdb_value, duckdb_destroy_value> id(duckdb_bind_get_parameter(info, 0));
    const auto found = scans.scans().find(duckdb_get_int64(id.get()));
    if (found == scans.scans().end()) {
      fail(ErrorKind::InvalidArgument, "{} is not for use in queries", kScanFunction);
    }
    const TableScan& scan = *found->second;
    duckdb_bind_add_result_column(info, "c0", logical_type(*arrow::boolean()).get());
    for (int i = 0; i < scan.columns().num_fields(); ++i) {
      duckdb_bind_add_result_column(info, format_text("c{}", i + 1).c_str(),
                                    logical_type(*scan.columns().field(i)->type()).get());
    }
    const auto rows = scan.snapshot() ? scan.snapshot()->summary.count("total-records") : 0;
    // The flag is inverted in DuckDB: false would also promise that there are no more rows.
    if (rows > 0) duckdb_bind_set_cardinality(info, static_cast<idx_t>(*rows), true);
    using Pointer = std::shared_ptr<TableScan>;
    duckdb_bind_set_bind_data(info, std::make_unique<Pointer>(found->second).release(),
                              destroy<Pointer>);
  });
}

// Values are copied by their declared type, so a stream of another must not get through.
int find_source(const arrow::Schema& batches, const arrow::Field& column) {
  const int index = batches.GetFieldIndex(column.name());
  if (index < 0 || !batches.field(index)->type()->Equals(*column.type())) {
    fail(ErrorKind::Internal, "a scan did not give the column '{}' as declared", column.name());
  }
  return index;
}

void open_scan(duckdb_init_info info) {
  guarded(duckdb_init_get_extra_info(info), info, duckdb_init_set_error, [&](ScanRegistry& scans) {
    const TableScan& scan =
        **static_cast<std::shared_ptr<TableScan>*>(duckdb_init_get_bind_data(info));
    arrow::FieldVector wanted;
    std::vector<std::string> select;
    for (idx_t i = 0; i < duckdb_init_get_column_count(info); ++i) {
      const idx_t number = duckdb_init_get_column_index(info, i);
      const bool is_real = number >= 1 && number <= scan.columns().fields().size();
      wanted.push_back(is_real ? scan.columns().fields()[number - 1] : nullptr);
      if (is_real && !std::ranges::contains(select, wanted.back()->name())) {
        select.push_back(wanted.back()->name());
      }
    }
    auto stream = std::make_unique<SharedStream>();
    stream->reader = scan.read(std::move(select), scans.memory_of_one_scan());
    for (const auto& column : wanted) {
      stream->sources.push_back(column ? find_source(*stream->reader->schema(), *column) : -1);
    }
    duckdb_init_set_max_threads(info, static_cast<idx_t>(scans.threads()));
    duckdb_init_set_init_data(info, stream.release(), destroy<SharedStream>);
  });
}

void join_scan(duckdb_init_info info) {
  guarded(duckdb_init_get_extra_info(info), info, duckdb_init_set_error, [&](ScanRegistry&) {
    duckdb_init_set_init_data(info, std::make_unique<ThreadPosition>().release(),
                              destroy<ThreadPosition>);
  });
}

// Gives the number of rows.
int64_t fill_chunk(SharedStream& stream, ThreadPosition& position, duckdb_data_chunk chunk) {
  while (!position.batch || position.row == position.batch->num_rows()) {
    position = {};
    const std::scoped_lock lock(stream.mutex);
    position.batch = next_batch(*stream.reader);
    if (!position.batch) return 0;
  }
  const int64_t count = std::min(position.batch->num_rows() - position.row,
                                 static_cast<int64_t>(duckdb_vector_size()));
  for (size_t i = 0; i < stream.sources.size(); ++i) {
    duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
    if (stream.sources[i] < 0) {
      fill_with_nulls(vector, count);
    } else {
      fill_vector(vector, *position.batch->column(stream.sources[i]), position.row, count);
    }
  }
  position.row += count;
  duckdb_data_chunk_set_size(chunk, static_cast<idx_t>(count));
  return count;
}

void next_chunk(duckdb_function_info info, duckdb_data_chunk chunk) {
  guarded(duckdb_function_get_extra_info(info), info, duckdb_function_set_error,
          [&](ScanRegistry& scans) {
            scans.progress().rows_read += fill_chunk(
                *static_cast<SharedStream*>(duckdb_function_get_init_data(info)),
                *static_cast<ThreadPosition*>(duckdb_function_get_local_init_data(info)), chunk);
          });
}

// Empty for a snapshot or a time.
std::string ref_of(const AsOf& as_of) {
  if (std::holds_alternative<std::monostate>(as_of)) return std::string(kMainBranch);
  const auto* ref = std::get_if<AtRef>(&as_of);
  return ref == nullptr ? "" : ref->name;
}

// With the metrics that decide whether a file must be read, and by whom.
std::vector<ScanTask> plan_tasks(const BoundScan& scan, const ScanUse& use) {
  std::vector<int32_t> metrics = field_ids_of(scan.request.filter);
  for (const Field& field : scan.request.projection.fields) {
    if (use.aggregates || field.type.is_floating()) metrics.push_back(field.id);
  }
  std::vector<ScanTask> tasks;
  plan_scan(scan, metrics, [&](ScanTask&& task) { tasks.push_back(std::move(task)); });
  return tasks;
}

BatchReader sifted(const BatchReader& rows, std::shared_ptr<const KeySieve> sieve) {
  return make_reader(rows->schema(), [rows, sieve = std::move(sieve)] {
    const Batch batch = next_batch(*rows);
    return batch ? sieve->keys.select(batch, {batch->GetColumnByName(sieve->column)}) : nullptr;
  });
}

}  // namespace

std::string scan_call(int64_t id) { return format_text("{}({})", kScanFunction, id); }

TableScan::TableScan(Table table, AsOf as_of, std::string metadata_table,
                     const std::vector<std::string>& wanted_hidden_columns, ChangeOptions changes)
    : table_(std::move(table)),
      version_(table_.metadata()),
      as_of_(std::move(as_of)),
      metadata_table_(std::move(metadata_table)),
      changes_(std::move(changes)) {
  if (!std::holds_alternative<std::monostate>(as_of_)) changes_.to = as_of_;
  if (is_metadata_table()) {
    columns_ = read_metadata_table()->schema();
    return;
  }
  const Scan whole = scan({});
  schema_ = whole.schema();
  snapshot_ = whole.snapshot();
  arrow::FieldVector fields = whole.arrow_schema()->fields();
  for (const std::string& name : wanted_hidden_columns) {
    const auto column = find_metadata_column(*version_, name);
    if (!column || schema_.find(ColumnPath{name}) != nullptr) continue;
    hidden_columns_.push_back(name);
    fields.push_back(to_arrow(*column));
  }
  columns_ = arrow::schema(std::move(fields));
}

std::string TableScan::name() const {
  return to_string(table_.name()) + (is_metadata_table() ? "." + metadata_table_ : "");
}

void TableScan::set_hint(Predicate hint) {
  hint_ = all_of({limit_, std::move(hint)});
  needed_rows_ = any_of({needed_rows_, hint_});
}

void TableScan::set_use(std::optional<ScanUse> use) {
  use_ = std::move(use);
  tasks_ = nullptr;
  is_read_directly_ = false;
  const bool* whole = std::get_if<bool>(&limit_.node);
  // A narrowed hint is not the query's filter.
  if (whole == nullptr || !*whole || is_metadata_table()) use_.reset();
}

bool TableScan::follows_same_branch(const TableScan& other) const {
  return is_of(other.table_) && ref_of(as_of_) == ref_of(other.as_of_);
}

Scan TableScan::scan(std::vector<std::string> select) const {
  Scan made = table_.scan({.where = hint_,
                           .select = std::move(select),
                           .as_of = as_of_,
                           .limit = use_ ? use_->limit : std::nullopt,
                           .where_is_hint = true});
  if (table_.metadata() != version_) {
    fail(ErrorKind::Internal, "the table '{}' moved on while a statement read it", name());
  }
  return made;
}

Scan TableScan::scan_of_used_columns() const {
  std::vector<std::string> names;
  for (const Field& field : schema_.fields) {
    if (use_ && use_->fields.contains(field.id)) names.push_back(field.name);
  }
  return scan(std::move(names));
}

BoundScan TableScan::binding() const {
  BoundScan copy;
  with_binding(scan_of_used_columns(), [&](const BoundScan& bound) { copy = bound; });
  return copy;
}

std::shared_ptr<const std::vector<ScanTask>> TableScan::plan() {
  with_binding(scan_of_used_columns(), [&](const BoundScan& bound) {
    tasks_ =
        std::make_shared<const std::vector<ScanTask>>(plan_tasks(bound, use_.value_or(ScanUse())));
  });
  return tasks_;
}

BatchReader TableScan::read_metadata_table() const {
  return metadata_table_ == kChangesTable ? table_.changes(changes_)
                                          : table_.inspect(metadata_table_, as_of_);
}

BatchReader TableScan::read(std::vector<std::string> select, int64_t memory_bytes) const {
  if (is_metadata_table()) return read_metadata_table();
  const bool has_columns = !select.empty();
  const bool sifts = sieve_ && std::ranges::contains(select, sieve_->column);
  const Scan rows = with_memory(scan(std::move(select)), memory_bytes);
  if (!has_columns) return rows.read_without_columns();
  if (sifts) return sifted(rows.read(), sieve_);
  if (!use_ || (!tasks_ && !use_->aggregates)) return rows.read();
  BatchReader reader;
  with_binding(rows, [&](const BoundScan& bound) {
    std::vector<ScanTask> tasks = tasks_ ? *tasks_ : plan_tasks(bound, *use_);
    reader = use_->aggregates ? read_stand_ins(bound, *use_->aggregates, std::move(tasks))
                              : read_tasks(bound.table, bound.request, std::move(tasks));
  });
  return reader;
}

void ScanRegistry::install(duckdb_connection connection) {
  const Owned<duckdb_table_function, duckdb_destroy_table_function> owned(
      duckdb_create_table_function());
  duckdb_table_function function = owned.get();
  duckdb_table_function_set_name(function, std::string(kScanFunction).c_str());
  duckdb_table_function_add_parameter(function, logical_type(*arrow::int64()).get());
  duckdb_table_function_set_extra_info(function, this, nullptr);
  duckdb_table_function_set_bind(function, bind_scan);
  duckdb_table_function_set_init(function, open_scan);
  duckdb_table_function_set_local_init(function, join_scan);
  duckdb_table_function_set_function(function, next_chunk);
  duckdb_table_function_supports_projection_pushdown(function, true);
  if (duckdb_register_table_function(connection, function) != 0) {
    fail(ErrorKind::Internal, "DuckDB refused the scan function");
  }
}

int64_t ScanRegistry::add(std::shared_ptr<TableScan> scan) {
  scans_.emplace(++last_id_, std::move(scan));
  return last_id_;
}

// DuckDB reads no more scans at once than it has threads.
int64_t ScanRegistry::memory_of_one_scan() const {
  return memory_bytes_ / std::clamp<int64_t>(std::ssize(scans_), 1, threads_);
}

void ScanRegistry::restart_progress() const {
  int64_t rows = 0;
  for (const auto& [id, scan] : scans_) {
    const bool* matches = std::get_if<bool>(&scan->hint().node);
    if (scan->is_metadata_table() || matches == nullptr) return progress_.restart(0);
    if (*matches && scan->snapshot())
      rows += scan->snapshot()->summary.count("total-records").value_or(0);
  }
  progress_.restart(rows);
}

void ScanRegistry::clear() {
  scans_.clear();
  take_failure();
}

void ScanRegistry::record(const Error& failure) {
  const std::scoped_lock lock(failure_mutex_);
  if (!failure_) failure_ = failure;
}

std::optional<Error> ScanRegistry::take_failure() {
  const std::scoped_lock lock(failure_mutex_);
  return std::exchange(failure_, std::nullopt);
}

}  // namespace bergy::sql
