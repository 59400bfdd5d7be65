#include "sql/engine.h"

#include <condition_variable>
#include <filesystem>

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>

#include "base/uuid.h"
#include "data/arrow_types.h"
#include "sql/engine_error.h"
#include "sql/result_arrays.h"
#include "sql/variant_functions.h"
#include "sql/vector_fill.h"

namespace bergy::sql {
namespace {

using Chunk = Owned<duckdb_data_chunk, duckdb_destroy_data_chunk>;

// Below this DuckDB cannot read a CSV file.
constexpr int64_t kLeastMemory = int64_t{128} << 20U;
constexpr auto kCancellationPoll = std::chrono::milliseconds(10);
constexpr const char* kShowMemoryLimit = "SELECT current_setting('memory_limit')";

std::string memory_limit(int64_t bytes) {
  return format_text("{}B", std::max(bytes, kLeastMemory));
}

Properties settings_for(const Runtime& runtime) {
  std::error_code ignored;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(ignored);
  const auto spill_folder =
      (temporary.empty() ? "/tmp" : temporary) / ("bergy-sql-" + random_uuid(*system_random()));
  return {{"autoinstall_known_extensions", "false"},
          {"autoload_known_extensions", "false"},
          {"threads", std::to_string(runtime.executor->concurrency())},
          {"memory_limit", memory_limit(runtime.memory_bytes / 2)},
          {"temp_directory", spill_folder.string()}};
}

duckdb_database open_database(const Runtime& runtime) {
  duckdb_config config = nullptr;
  duckdb_create_config(&config);
  const Owned<duckdb_config, duckdb_destroy_config> owned(config);
  for (const auto& [name, value] : settings_for(runtime)) {
    if (duckdb_set_config(config, name.c_str(), value.c_str()) != 0) {
      fail(ErrorKind::Internal, "DuckDB refused the setting {} = '{}'", name, value);
    }
  }
  duckdb_database database = nullptr;
  char* error = nullptr;
  if (duckdb_open_ext(nullptr, &database, config, &error) != 0) {
    fail(ErrorKind::Internal, "DuckDB did not start: {}", take_string(error));
  }
  return database;
}

void check_export(duckdb_error_data error) {
  if (error == nullptr) return;
  const Owned<duckdb_error_data, duckdb_destroy_error_data> owned(error);
  const Error cause = translate_error(duckdb_error_data_message(error), {}, {});
  throw Error(ErrorKind::Unsupported, "the result cannot leave DuckDB: " + cause.message(),
              {.hint = "Cast the column to another type, such as VARCHAR."});
}

// DuckDB names a column without an alias by its expression, which may hold a scan's subquery.
std::string without_scans(std::string name) {
  const std::string call = format_text(" FROM {}(", kScanFunction);
  const std::string files = format_text(" AS {}) AS ", kFilesAlias);
  while (true) {
    const size_t scan = std::min(name.find(call), name.find(files));
    if (scan == std::string::npos) return name;
    constexpr std::string_view kEnd = ") AS ";
    const size_t start = name.rfind("(SELECT c1 AS ", scan);
    const size_t end = name.find(kEnd, scan);
    if (start == std::string::npos || end == std::string::npos) return name;
    name.erase(start, end + kEnd.size() - start);
  }
}

}  // namespace

class Engine::Result {
 public:
  Result() = default;
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;
  ~Result() { duckdb_destroy_result(&result_); }

  duckdb_result* get() { return &result_; }
  const char* error() { return duckdb_result_error(&result_); }
  bool has_rows() const { return duckdb_result_return_type(result_) == duckdb_result_type::Rows; }

  std::vector<EngineField> columns() {
    std::vector<EngineField> columns;
    for (idx_t i = 0; i < duckdb_column_count(&result_); ++i) {
      const LogicalType type(duckdb_column_logical_type(&result_, i));
      columns.push_back({without_scans(duckdb_column_name(&result_, i)), read_type(type.get())});
    }
    return columns;
  }

  std::shared_ptr<arrow::Schema> export_schema(duckdb_arrow_options options) {
    std::vector<LogicalType> owned;
    std::vector<duckdb_logical_type> types;
    std::vector<const char*> names;
    for (idx_t i = 0; i < duckdb_column_count(&result_); ++i) {
      types.push_back(owned.emplace_back(duckdb_column_logical_type(&result_, i)).get());
      names.push_back(duckdb_column_name(&result_, i));
    }
    ArrowSchema schema{};
    check_export(
        duckdb_to_arrow_schema(options, types.data(), names.data(), types.size(), &schema));
    return value_or_throw(arrow::ImportSchema(&schema), ErrorKind::Unsupported);
  }

 private:
  duckdb_result result_{};
};

Engine::Engine(Runtime runtime, ProgressCounters& progress)
    : runtime_(std::move(runtime)),
      scans_(runtime_.executor->concurrency(), runtime_.memory_bytes, progress),
      database_(open_database(runtime_)) {
  initialise_arrow();
  duckdb_connection connection = nullptr;
  if (duckdb_connect(database_.get(), &connection) != 0) {
    fail(ErrorKind::Internal, "DuckDB refused a connection");
  }
  connection_.reset(connection);
  scans_.install(connection);
  install_variant_functions(connection);
  // RESET returns a session's setting to the global one.
  execute("SET errors_as_json = true; SET GLOBAL TimeZone = 'UTC';" + std::string(kVariantMacros));
  own_memory_limit_ = execute(kShowMemoryLimit);
}

// A scan holds at most half of its budget. So DuckDB and the scans hold half of the memory each,
// and beside a writer a quarter and an eighth.
void Engine::leave_memory_for_writer(bool has_writer) {
  // Asking DuckDB would be a quarter of the time of a small INSERT.
  if (has_writer == has_writer_) return;
  scans_.set_memory(runtime_.memory_bytes / (has_writer ? 4 : 1));
  if (execute(kShowMemoryLimit) == own_memory_limit_) {
    const int64_t bytes = runtime_.memory_bytes / (has_writer ? 4 : 2);
    execute(format_text("SET memory_limit = '{}'", memory_limit(bytes)));
    own_memory_limit_ = execute(kShowMemoryLimit);
  }
  has_writer_ = has_writer;
}

Error Engine::failure(const char* message, const SqlText& sql) {
  const std::optional<Error> of_a_scan = scans_.take_failure();
  runtime_.cancellation->check();
  if (of_a_scan) return *of_a_scan;
  std::vector<std::string> columns;
  for (const auto& [id, scan] : scans_.scans()) columns.append_range(scan->columns().field_names());
  return translate_error(message == nullptr ? "DuckDB gave no reason" : message, sql, columns);
}

// When one of its own threads fails, DuckDB may tell a stream only that it was interrupted. The
// query then runs again without those threads, to learn the reason.
Error Engine::stream_failure(const char* message, const SqlText& sql) {
  Error error = failure(message, sql);
  if (error.kind() != ErrorKind::Cancelled) return error;
  // The failure has spoilt the transaction, if there is one.
  duckdb_query(connection_.get(), "ROLLBACK", Result().get());
  const std::string threads = execute("SELECT current_setting('threads')::VARCHAR");
  execute("SET threads = 1");
  try {
    const std::unique_ptr<Result> again = start(sql);
    while (Chunk(duckdb_fetch_chunk(*again->get()))) {
    }
    error = again->error() != nullptr
                ? failure(again->error(), sql)
                : Error(ErrorKind::InvalidArgument, "the query failed, but not when it ran again");
  } catch (const Error& early) {
    error = early;
  }
  duckdb_query(connection_.get(), ("SET threads = " + threads).c_str(), Result().get());
  return error;
}

// Null for a statement that DuckDB expands into several, such as a PIVOT without IN.
Engine::Prepared Engine::prepare(const SqlText& sql) {
  duckdb_prepared_statement statement = nullptr;
  const bool failed = duckdb_prepare(connection_.get(), sql.text().c_str(), &statement) != 0;
  Prepared prepared(statement);
  if (!failed) return prepared;
  const char* error = duckdb_prepare_error(statement);
  if (error != nullptr && std::string_view(error).contains("Cannot prepare multiple statements")) {
    return nullptr;
  }
  throw failure(error, sql);
}

std::unique_ptr<Engine::Result> Engine::start(const SqlText& sql) {
  auto result = std::make_unique<Result>();
  const Prepared prepared = prepare(sql);
  const duckdb_state state =
      prepared ? duckdb_execute_prepared_streaming(prepared.get(), result->get())
               : duckdb_query(connection_.get(), sql.text().c_str(), result->get());
  if (state != 0) throw failure(result->error(), sql);
  return result;
}

std::vector<EngineField> Engine::describe(const SqlText& sql) {
  const Prepared prepared = prepare(sql);
  if (!prepared) return start(SqlText("FROM (") << sql << ") LIMIT 0")->columns();
  std::vector<EngineField> columns;
  for (idx_t i = 0; i < duckdb_prepared_statement_column_count(prepared.get()); ++i) {
    const LogicalType type(duckdb_prepared_statement_column_logical_type(prepared.get(), i));
    if (!type) fail(ErrorKind::InvalidArgument, "a query cannot have parameters");
    const std::string name = take_string(duckdb_prepared_statement_column_name(prepared.get(), i));
    columns.push_back({without_scans(name), read_type(type.get())});
  }
  return columns;
}

BatchReader Engine::run(const SqlText& sql) {
  std::unique_ptr<Result> result = start(sql);
  if (!result->has_rows()) return nullptr;

  duckdb_arrow_options handle = nullptr;
  duckdb_connection_get_arrow_options(connection_.get(), &handle);
  Owned<duckdb_arrow_options, duckdb_destroy_arrow_options> options(handle);
  const std::shared_ptr<arrow::Schema> exported = result->export_schema(handle);
  arrow::FieldVector fields;
  for (const EngineField& column : result->columns()) {
    const auto& type = exported->fields()[fields.size()]->type();
    fields.push_back(result_field(column.type, *arrow::field(column.name, type)));
  }
  const std::shared_ptr<arrow::Schema> schema = arrow::schema(std::move(fields));

  return make_reader(schema,
                     [this, sql, exported, schema, result = std::move(result),
                      options = std::move(options)]() -> Batch {
                       runtime_.cancellation->check();
                       const Chunk chunk(duckdb_fetch_chunk(*result->get()));
                       if (!chunk) {
                         // A failure looks like the end of the stream.
                         if (const char* error = result->error()) throw stream_failure(error, sql);
                         runtime_.cancellation->check();
                         return nullptr;
                       }
                       ArrowArray array{};
                       check_export(duckdb_data_chunk_to_arrow(options.get(), chunk.get(), &array));
                       return retype(*value_or_throw(arrow::ImportRecordBatch(&array, exported)),
                                     schema);
                     });
}

std::string Engine::execute(const std::string& sql) {
  Result result;
  if (duckdb_query(connection_.get(), sql.c_str(), result.get()) != 0) {
    throw failure(result.error(), {});
  }
  const Chunk chunk(result.has_rows() ? duckdb_fetch_chunk(*result.get()) : nullptr);
  if (!chunk) return "";
  return std::string(string_at(duckdb_data_chunk_get_vector(chunk.get(), 0), 0));
}

std::jthread Engine::watch_cancellation() {
  return std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    // DuckDB forgets an interruption whenever a statement starts, so it is repeated.
    while (
        !stopped.wait_for(lock, stop, kCancellationPoll, [&] { return stop.stop_requested(); })) {
      if (runtime_.cancellation->requested()) duckdb_interrupt(connection_.get());
      scans_.progress().engine_percent = duckdb_query_progress(connection_.get()).percentage;
    }
  });
}

}  // namespace bergy::sql
