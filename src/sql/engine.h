#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "base/runtime.h"
#include "sql/engine_type.h"
#include "sql/scan_function.h"
#include "sql/sql_text.h"

namespace bergy::sql {

// An embedded DuckDB with one connection. Its errors come out as `Error`s that point at the origin
// of the SQL at fault.
class Engine {
 public:
  Engine(Runtime runtime, ProgressCounters& progress);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  ScanRegistry& scans() { return scans_; }

  // The columns of a query, which as a rule is not run.
  std::vector<EngineField> describe(const SqlText& sql);
  // Null for a statement without rows. The stream must be closed before the next statement.
  BatchReader run(const SqlText& sql);
  // For Bergy's own small statements: the first value, which must be text, or "" without one.
  std::string execute(const std::string& sql);

  // Shrinks DuckDB and the scans, to leave half of the memory to a writer, or undoes that.
  void leave_memory_for_writer(bool has_writer);

  // Passes the runtime's cancellation on to DuckDB, and its progress back, while the thread lives.
  std::jthread watch_cancellation();

 private:
  class Result;
  using Prepared = Owned<duckdb_prepared_statement, duckdb_destroy_prepare>;

  Prepared prepare(const SqlText& sql);
  std::unique_ptr<Result> start(const SqlText& sql);
  Error failure(const char* message, const SqlText& sql);
  Error stream_failure(const char* message, const SqlText& sql);

  Runtime runtime_;
  ScanRegistry scans_;
  Owned<duckdb_database, duckdb_close> database_;
  Owned<duckdb_connection, duckdb_disconnect> connection_;
  // As DuckDB shows the limit that Bergy last set. Any other is the user's, and stays.
  std::string own_memory_limit_;
  bool has_writer_ = false;
};

}  // namespace bergy::sql
