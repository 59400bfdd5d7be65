#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "cli/destination.h"
#include "cli/row_writer.h"
#include "format/schema.h"

namespace bergy::cli {

// A command's results, in the format that the user chose.
class Output {
 public:
  Output(const GlobalOptions& options, Destination& destination, Runtime runtime);

  // Starts the next result. Parquet and Arrow hold only one.
  std::unique_ptr<RowWriter> begin(const std::shared_ptr<arrow::Schema>& schema);
  void print(arrow::RecordBatchReader& rows);
  // For a command whose result is no rows.
  void write_text(std::string_view text) { destination_.write(text); }

  // From now on, tables on a terminal are no wider than it is. Not for commands whose paths and
  // credentials are there to be copied, which wrapping would cut up.
  void fit_terminal() { fits_terminal_ = true; }
  // For a caller that prints a line of its own to the terminal after each result.
  void omit_gaps() { omits_gaps_ = destination_.is_terminal(); }

  bool reader_left() const { return destination_.reader_left(); }

 private:
  OutputFormat format_;
  bool escapes_formulas_;
  bool fits_terminal_ = false;
  bool omits_gaps_ = false;
  Destination& destination_;
  Runtime runtime_;
  bool has_result_ = false;
};

// A result that a command makes itself, a row at a time.
class Listing {
 public:
  struct Column {
    std::string name;
    TypeKind kind = TypeKind::String;
  };

  Listing(Output& output, const std::vector<Column>& columns);

  void add(std::vector<Value> row);
  void finish();

 private:
  void flush();

  Schema schema_;
  std::unique_ptr<RowWriter> writer_;
  std::vector<std::vector<Value>> rows_;
};

}  // namespace bergy::cli
