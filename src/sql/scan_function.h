#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "bergy/table.h"
#include "data/arrow_status.h"
#include "data/read/key_index.h"
#include "sql/duckdb_api.h"
#include "sql/progress.h"
#include "table/stand_in_rows.h"

namespace bergy::sql {

// DuckDB reads a table through `bergy_scan(id)`. Its columns are c1, c2 and so on, after a c0 that
// is always null: DuckDB asks for the first column when it needs none, as for count(*).
inline constexpr std::string_view kScanFunction = "bergy_scan";
// The alias of DuckDB's own reader, where that takes the function's place.
inline constexpr std::string_view kFilesAlias = "bergy_files";

// The name of a table's change feed, which is read as its metadata tables are.
inline constexpr std::string_view kChangesTable = "changes";

// What a query does with the rows of a scan, besides filtering them.
struct ScanUse {
  std::set<int32_t> fields;  // The ids of the table's columns that it looks at.
  // A LIMIT may end the query before the scan.
  bool may_stop_early = false;
  // These two are set only where the scan's hint is the query's very filter.
  std::optional<int64_t> limit;
  std::optional<AggregateNeeds> aggregates;
};

// The only values of one column that a statement needs.
struct KeySieve {
  std::string column;
  KeyIndex keys;
};

// One mention of a table, or of one of its metadata tables, in a statement.
class TableScan {
 public:
  TableScan(Table table, AsOf as_of, std::string metadata_table,
            const std::vector<std::string>& wanted_hidden_columns, ChangeOptions changes = {});

  std::string name() const;
  bool is_metadata_table() const { return !metadata_table_.empty(); }
  // The table's own columns, then the hidden ones.
  const arrow::Schema& columns() const { return *columns_; }
  const std::vector<std::string>& hidden_columns() const { return hidden_columns_; }
  // The columns that a hint may test: the table's own. None for a metadata table.
  const Schema& schema() const { return schema_; }
  const SnapshotPtr& snapshot() const { return snapshot_; }

  // Every row that the statement needs matches the hint.
  const Predicate& hint() const { return hint_; }
  // For the next query of the statement.
  void set_hint(Predicate hint);
  // Nothing when unknown. Set it after the hint, for each query.
  const std::optional<ScanUse>& use() const { return use_; }
  void set_use(std::optional<ScanUse> use);
  // Makes later hints leave out the rows that do not match.
  void narrow(Predicate rows) { limit_ = std::move(rows); }
  // Makes later reads drop the other rows, which then never reach DuckDB.
  void sift(std::shared_ptr<const KeySieve> sieve) { sieve_ = std::move(sieve); }
  // The rows that any of its hints has asked for.
  const Predicate& needed_rows() const { return needed_rows_; }

  bool is_of(const Table& table) const { return table_.name() == table.name(); }
  bool follows_same_branch(const TableScan& other) const;

  PlanSummary summary() const { return scan({}).summary(); }
  // The scan of the columns that the query uses, and its tasks, which `read` then reuses.
  BoundScan binding() const;
  std::shared_ptr<const std::vector<ScanTask>> plan();
  bool is_read_directly() const { return is_read_directly_; }
  void note_direct_read() { is_read_directly_ = true; }
  // Rows with at least the given columns.
  BatchReader read(std::vector<std::string> select, int64_t memory_bytes) const;

 private:
  Scan scan(std::vector<std::string> select) const;
  Scan scan_of_used_columns() const;
  BatchReader read_metadata_table() const;

  Table table_;
  TableMetadataPtr version_;
  AsOf as_of_;
  std::string metadata_table_;
  ChangeOptions changes_;
  Schema schema_;
  SnapshotPtr snapshot_;
  std::shared_ptr<arrow::Schema> columns_;
  std::vector<std::string> hidden_columns_;
  Predicate hint_;
  Predicate limit_;
  std::shared_ptr<const KeySieve> sieve_;
  Predicate needed_rows_{false};
  std::optional<ScanUse> use_;
  std::shared_ptr<const std::vector<ScanTask>> tasks_;
  bool is_read_directly_ = false;
};

// SQL for the scan with this id.
std::string scan_call(int64_t id);

// The scans of the statement that is running.
class ScanRegistry {
 public:
  using Scans = std::map<int64_t, std::shared_ptr<TableScan>>;

  ScanRegistry(int threads, int64_t memory_bytes, ProgressCounters& progress)
      : threads_(threads), memory_bytes_(memory_bytes), progress_(progress) {}

  // Makes the scan function known to DuckDB. The registry must outlive the database.
  void install(duckdb_connection connection);

  // Ids are never used twice.
  int64_t add(std::shared_ptr<TableScan> scan);
  const Scans& scans() const { return scans_; }
  void clear();

  int threads() const { return threads_; }

  ProgressCounters& progress() const { return progress_; }
  // For a query that is about to run with the scans' hints.
  void restart_progress() const;

  // The budget of all scans together.
  void set_memory(int64_t bytes) { memory_bytes_ = bytes; }
  int64_t memory_of_one_scan() const;

  // DuckDB carries only a failure's text, so the first one waits here.
  void record(const Error& failure);
  std::optional<Error> take_failure();

 private:
  int threads_;
  int64_t memory_bytes_;
  ProgressCounters& progress_;
  int64_t last_id_ = 0;
  Scans scans_;
  std::mutex failure_mutex_;
  std::optional<Error> failure_;
};

}  // namespace bergy::sql
