#include "data/read/file_table.h"

#include <filesystem>

#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <parquet/arrow/writer.h>

#include "format/metadata_columns.h"
#include "format/value_codec.h"
#include "format/variant.h"

namespace bergy::read_test {
namespace {

std::string text_of(const Type& type, const Value& value) {
  const auto* parts = std::get_if<std::vector<Value>>(&value);
  if (parts == nullptr) return format_value(type, value);
  if (type.kind == TypeKind::Variant) {
    return variant_to_json(std::get<std::string>((*parts)[0]), std::get<std::string>((*parts)[1]));
  }
  std::vector<std::string> texts;
  for (size_t i = 0; i < parts->size(); ++i)
    texts.push_back(text_of(type.fields[i % type.fields.size()].type, (*parts)[i]));
  return type.kind == TypeKind::Struct ? "{" + join(texts, ",") + "}"
                                       : "[" + join(texts, ",") + "]";
}

}  // namespace

Field column(int32_t id, std::string name, Type type) {
  return {.id = id, .name = std::move(name), .type = std::move(type)};
}

Field column(int32_t id, std::string name, std::string_view primitive) {
  return column(id, std::move(name), parse_primitive_type(primitive));
}

std::shared_ptr<arrow::Field> with_id(int32_t id, std::string name,
                                      std::shared_ptr<arrow::DataType> type) {
  return arrow::field(std::move(name), std::move(type),
                      arrow::key_value_metadata({kFieldIdKey}, {std::to_string(id)}));
}

Batch batch_of(const arrow::FieldVector& fields, std::string_view json) {
  const auto rows = value_or_throw(arrow::json::ArrayFromJSONString(arrow::struct_(fields), json));
  return value_or_throw(arrow::RecordBatch::FromStructArray(rows));
}

Batch numbers(int32_t field_id, int64_t first, int64_t end, int64_t step) {
  arrow::Int64Builder builder;
  for (int64_t number = first; number < end; number += step)
    throw_if_failed(builder.Append(number));
  const auto array = value_or_throw(builder.Finish());
  return arrow::RecordBatch::Make(arrow::schema({with_id(field_id, "n", arrow::int64())}),
                                  array->length(), {array});
}

Rows rows_of(const Schema& schema, arrow::RecordBatchReader& reader) {
  Rows rows;
  while (const Batch batch = next_batch(reader)) {
    throw_if_failed(batch->ValidateFull());
    EXPECT_TRUE(batch->schema()->Equals(*to_arrow(schema), true));
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      std::vector<std::string> texts;
      for (int i = 0; i < batch->num_columns(); ++i) {
        const Type& type = schema.fields[i].type;
        texts.push_back(text_of(type, value_at(type, *batch->column(i), row)));
      }
      rows.push_back(join(texts, "|"));
    }
  }
  return rows;
}

FileTable::FileTable() {
  initialise_arrow();
  metadata_->format_version = 3;
  metadata_->specs = {{}};
  table_.runtime.executor = make_thread_pool(3);
}

void FileTable::evolve(std::vector<Field> fields) {
  metadata_->current_schema_id = static_cast<int32_t>(metadata_->schemas.size());
  metadata_->schemas.push_back({.id = metadata_->current_schema_id, .fields = std::move(fields)});
}

Schema FileTable::select(const std::vector<std::string>& names) const {
  Schema selected;
  for (const std::string& name : names) {
    const Field* field = schema().find(ColumnPath{name});
    selected.fields.push_back(field != nullptr ? *field
                                               : find_metadata_column(*metadata_, name).value());
  }
  return selected;
}

std::string FileTable::new_path(std::string_view extension) {
  return folder_ / format_text("file-{}.{}", files_++, extension);
}

DataFile FileTable::describe(const std::string& path, FileFormat format, int64_t rows) {
  return {.path = path,
          .format = format,
          .record_count = rows,
          .size_bytes = static_cast<int64_t>(std::filesystem::file_size(path))};
}

DataFile FileTable::write_parquet(const Batch& batch, const ParquetOptions& options) {
  const std::string path = new_path("parquet");
  const auto output = value_or_throw(arrow::io::FileOutputStream::Open(path));
  throw_if_failed(parquet::arrow::WriteTable(
      *value_or_throw(arrow::Table::FromRecordBatches({batch})), arrow::default_memory_pool(),
      output, options.row_group_rows, options.properties, options.arrow));
  throw_if_failed(output->Close());
  return describe(path, FileFormat::Parquet, batch->num_rows());
}

Rows FileTable::scan(std::vector<ScanTask> tasks, const ReadRequest& request) const {
  return rows_of(request.projection, *read_tasks(table_, request, std::move(tasks)));
}

Rows FileTable::scan(const ScanTask& task, std::string_view predicate) const {
  return scan({task}, {.projection = schema(), .filter = where(predicate)});
}

size_t FileTable::rows_not_skipped(const DataFile& file, std::string_view predicate) const {
  return scan({{file}}, {.filter = where(predicate), .filter_is_hint = true}).size();
}

}  // namespace bergy::read_test
