#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <vector>

#include <arrow/api.h>
#include <parquet/properties.h>

#include "data/arrow_types.h"
#include "data/scan_reader.h"
#include "support/errors.h"
#include "support/faulty_file_io.h"
#include "support/folders.h"

namespace bergy::read_test {

using test::Fails;
using testing::ElementsAre;
using testing::IsEmpty;

// Each row is its values in JSON-like text, with bars between the columns.
using Rows = std::vector<std::string>;

Field column(int32_t id, std::string name, Type type);
Field column(int32_t id, std::string name, std::string_view primitive);
std::shared_ptr<arrow::Field> with_id(int32_t id, std::string name,
                                      std::shared_ptr<arrow::DataType> type);

// `json` is an array of rows, each an array of values.
Batch batch_of(const arrow::FieldVector& fields, std::string_view json);
// The numbers from `first` up to `end`, in one long column.
Batch numbers(int32_t field_id, int64_t first, int64_t end, int64_t step = 1);

Rows rows_of(const Schema& schema, arrow::RecordBatchReader& reader);

struct ParquetOptions {
  int64_t row_group_rows = 1 << 20;
  std::shared_ptr<parquet::WriterProperties> properties = parquet::default_writer_properties();
  std::shared_ptr<parquet::ArrowWriterProperties> arrow =
      parquet::default_arrow_writer_properties();
};

// A table without manifests: a test writes files with other libraries, and lists its own tasks.
class FileTable : public testing::Test {
 protected:
  FileTable();

  // Makes `fields` the current schema, and keeps the earlier ones.
  void evolve(std::vector<Field> fields);
  const Schema& schema() const { return metadata_->schema(); }
  Schema select(const std::vector<std::string>& names) const;
  Filter where(std::string_view predicate) const { return bind_predicate(predicate, schema()); }

  std::string new_path(std::string_view extension);
  static DataFile describe(const std::string& path, FileFormat format, int64_t rows);
  DataFile write_parquet(const Batch& batch, const ParquetOptions& options = {});
  DataFile write_parquet(std::string_view json) {
    return write_parquet(batch_of(to_arrow(schema())->fields(), json));
  }

  Rows scan(std::vector<ScanTask> tasks, const ReadRequest& request) const;
  Rows scan(const ScanTask& task, std::string_view predicate = "") const;
  Rows scan(const DataFile& file, std::string_view predicate = "") const {
    return scan(ScanTask{file}, predicate);
  }
  // How many rows are left after skipping alone.
  size_t rows_not_skipped(const DataFile& file, std::string_view predicate) const;

  test::TempFolder folder_;
  std::shared_ptr<TableMetadata> metadata_ = std::make_shared<TableMetadata>();
  std::shared_ptr<test::FaultyFileIO> io_ = std::make_shared<test::FaultyFileIO>();
  TableContext table_{metadata_, io_};
  int files_ = 0;
};

}  // namespace bergy::read_test
