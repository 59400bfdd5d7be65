#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "bergy/catalog.h"

namespace bergy {

// What one statement gives.
struct SqlResult {
  // Null for a statement without rows. A stream that may fail midway, and that ends when the
  // callback returns.
  std::shared_ptr<arrow::RecordBatchReader> rows;
  // What changed, such as "Inserted 3 rows into default.orders". Empty for a query.
  std::string status;
};

// How far the running statement's query is.
struct SqlProgress {
  int64_t rows_read = 0;  // From the catalog's tables.
  // From 0 to 1, where the amount to read is known.
  std::optional<double> fraction;
};

// A SQL session on a catalog, with its own current namespace and settings. Threads, memory and
// cancellation are those of `Catalog::runtime()`. For one thread at a time.
class SqlConnection {
 public:
  explicit SqlConnection(Catalog catalog);
  SqlConnection(SqlConnection&&) noexcept;
  SqlConnection& operator=(SqlConnection&&) noexcept;
  ~SqlConnection();

  // Runs the statements of `script` in turn, and hands each one's result to `receive`. The first
  // error is thrown: the statements before it have taken effect, and the connection stays usable.
  // Errors count the script's lines from `first_line`.
  void run(std::string_view script, const std::function<void(const SqlResult&)>& receive = {},
           int first_line = 1);

  // Whether BEGIN has run, and neither COMMIT nor ROLLBACK since. A statement that fails leaves the
  // transaction open, unless it is the COMMIT. The connection's end rolls it back.
  bool in_transaction() const;

  // The one call that another thread may make while `run` runs.
  SqlProgress progress() const;
  // Has `progress` cover DuckDB's own sources too, such as CSV files, at a small cost.
  void estimate_progress();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// For input that is still arriving: how many bytes at the start of `text` are statements that end
// in a semicolon. One inside a string, a quoted name or a comment ends nothing.
size_t complete_statements_length(std::string_view text);

// Whether `text` holds nothing but white space, semicolons and whole comments.
bool is_blank_sql(std::string_view text);

}  // namespace bergy
