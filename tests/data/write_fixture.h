#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "data/data_writer.h"
#include "format/table_definition.h"
#include "support/folders.h"

namespace bergy::test {

// Shorthands: `optional_field("d", "decimal(9, 2)")`.
Field optional_field(std::string name, Type type);
Field optional_field(std::string name, std::string_view primitive_type);
Field required_field(std::string name, Type type);
Field required_field(std::string name, std::string_view primitive_type);

std::shared_ptr<arrow::Array> json_array(const std::shared_ptr<arrow::DataType>& type,
                                         const std::string& json);
Batch batch_of(const std::vector<std::pair<std::string, std::shared_ptr<arrow::Array>>>& columns);
Batch long_columns(const std::vector<std::pair<std::string, std::vector<int64_t>>>& columns);
std::vector<int64_t> longs_of(const arrow::Array& array);

// A table without a catalog, in a folder of its own.
class WritingTest : public testing::Test {
 protected:
  void create(TableDefinition definition);
  const Schema& schema() const { return table.metadata->schema(); }

  std::vector<DataFile> write(const std::vector<Batch>& batches, DataWriterOptions options = {});
  DataFile write_one(const std::vector<std::vector<Value>>& rows);

  // By Arrow's own readers, for Parquet and ORC.
  static Batch read_with_arrow(const DataFile& file);
  const ColumnMetrics& metrics(const DataFile& file, std::string_view column) const;
  size_t files_on_disk() const;

  TempFolder folder;
  TableContext table{.io = make_file_io(), .runtime = {.executor = make_thread_pool(3)}};
};

}  // namespace bergy::test
