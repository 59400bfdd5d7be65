#include "write_fixture.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <parquet/arrow/reader.h>

#include "data/arrow_types.h"
#include "io/location.h"

namespace bergy::test {

Field optional_field(std::string name, Type type) {
  return {.name = std::move(name), .type = std::move(type)};
}

Field optional_field(std::string name, std::string_view primitive_type) {
  return optional_field(std::move(name), parse_primitive_type(primitive_type));
}

Field required_field(std::string name, Type type) {
  return {.name = std::move(name), .type = std::move(type), .required = true};
}

Field required_field(std::string name, std::string_view primitive_type) {
  return required_field(std::move(name), parse_primitive_type(primitive_type));
}

std::shared_ptr<arrow::Array> json_array(const std::shared_ptr<arrow::DataType>& type,
                                         const std::string& json) {
  return value_or_throw(arrow::json::ArrayFromJSONString(type, json));
}

Batch batch_of(const std::vector<std::pair<std::string, std::shared_ptr<arrow::Array>>>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [name, array] : columns) {
    fields.push_back(arrow::field(name, array->type()));
    arrays.push_back(array);
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), arrays.front()->length(), arrays);
}

Batch long_columns(const std::vector<std::pair<std::string, std::vector<int64_t>>>& columns) {
  std::vector<std::pair<std::string, std::shared_ptr<arrow::Array>>> arrays;
  for (const auto& [name, values] : columns) {
    arrays.emplace_back(name, std::make_shared<arrow::Int64Array>(
                                  std::ssize(values), arrow::Buffer::FromVector(values)));
  }
  return batch_of(arrays);
}

std::vector<int64_t> longs_of(const arrow::Array& array) {
  const int64_t* values = dynamic_cast<const arrow::Int64Array&>(array).raw_values();
  return {values, values + array.length()};
}

void WritingTest::create(TableDefinition definition) {
  definition.location = "file://" + (folder / "db/t");
  table.metadata = std::make_shared<TableMetadata>(apply_updates(
      nullptr, updates_to_create(definition, "9c12d441-03fe-4693-9a96-a0705ddf69c1"), 0));
}

std::vector<DataFile> WritingTest::write(const std::vector<Batch>& batches,
                                         DataWriterOptions options) {
  DataWriter writer(table, std::move(options));
  for (const Batch& batch : batches) writer.write(batch);
  return writer.finish();
}

DataFile WritingTest::write_one(const std::vector<std::vector<Value>>& rows) {
  const std::vector<DataFile> files = write({make_batch(schema(), rows)});
  EXPECT_EQ(files.size(), 1);
  return files.at(0);
}

Batch WritingTest::read_with_arrow(const DataFile& file) {
  const auto input = value_or_throw(arrow::io::ReadableFile::Open(*local_path(file.path)));
  auto* pool = arrow::default_memory_pool();
  const auto rows =
      file.format == FileFormat::Orc
          ? value_or_throw(arrow::adapters::orc::ORCFileReader::Open(input, pool))->Read()
          : value_or_throw(parquet::arrow::OpenFile(input, pool))->ReadTable();
  return value_or_throw(value_or_throw(rows)->CombineChunksToBatch());
}

const ColumnMetrics& WritingTest::metrics(const DataFile& file, std::string_view column) const {
  const ColumnMetrics* found = file.find_metrics(schema().field(schema().resolve(column)).id);
  if (!found) fail(ErrorKind::NotFound, "no metrics for {}", column);
  return *found;
}

size_t WritingTest::files_on_disk() const {
  return std::ranges::count_if(std::filesystem::recursive_directory_iterator(folder.path()),
                               [](const auto& entry) { return entry.is_regular_file(); });
}

}  // namespace bergy::test
