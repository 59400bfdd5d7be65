#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>

#include "base/runtime.h"
#include "cli/destination.h"

namespace bergy::cli {

// One result in one format, written as its batches come.
class RowWriter {
 public:
  RowWriter() = default;
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  virtual ~RowWriter() = default;

  virtual void write(const arrow::RecordBatch& batch) = 0;
  // Without this, a format that has an ending gets none, so a failed result cannot pass for whole.
  virtual void finish() = 0;
};

struct WriterSetup {
  std::shared_ptr<arrow::Schema> schema;
  Destination& destination;
  const Runtime& runtime;
  std::optional<size_t> width;    // That a table must fit.
  bool escapes_formulas = false;  // In CSV.
};

std::unique_ptr<RowWriter> make_table_writer(const WriterSetup& setup);
std::unique_ptr<RowWriter> make_csv_writer(const WriterSetup& setup);
std::unique_ptr<RowWriter> make_json_writer(const WriterSetup& setup);
std::unique_ptr<RowWriter> make_json_lines_writer(const WriterSetup& setup);
// A column of a type that Parquet lacks, such as an interval, is written as text.
std::unique_ptr<RowWriter> make_parquet_writer(const WriterSetup& setup);
std::unique_ptr<RowWriter> make_arrow_stream_writer(const WriterSetup& setup);
std::unique_ptr<RowWriter> make_arrow_file_writer(const WriterSetup& setup);

}  // namespace bergy::cli
