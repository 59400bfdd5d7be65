#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "data/adopt/footer.h"
#include "data/arrow_file.h"
#include "data/arrow_status.h"
#include "data/arrow_types.h"
#include "data/parquet_statistics.h"
#include "data/read/file_request.h"
#include "data/read/parquet_pages.h"

namespace bergy {
namespace {

using parquet::arrow::SchemaField;

std::optional<Type> primitive_type(const arrow::Field& field) {
  const arrow::DataType& type = *field.type();
  // Java's readers take these for signed numbers, raw bytes and microseconds.
  if (type.id() == arrow::Type::UINT32 || type.id() == arrow::Type::UINT64 ||
      type.id() == arrow::Type::HALF_FLOAT || type.Equals(arrow::time64(arrow::TimeUnit::NANO))) {
    return {};
  }
  try {
    return from_arrow(arrow::Schema({field.Copy()}), 3).fields.front().type;
  } catch (const Error&) {
    return {};  // It matters only if the table has this column.
  }
}

FooterColumn describe(const SchemaField& field, std::string name,
                      const parquet::SchemaDescriptor& schema) {
  FooterColumn column{.name = std::move(name),
                      .stored_type = field.field->type()->ToString(),
                      .index = field.column_index};
  if (const auto& metadata = field.field->metadata()) {
    const auto id = parse_integer(metadata->Get(kFieldIdKey).ValueOr(""));
    if (id >= 0) column.field_id = static_cast<int32_t>(*id);
  }
  const auto kind = field.field->type()->id();
  if (field.is_leaf()) {
    column.type = primitive_type(*field.field);
    column.is_any_timestamp =
        schema.Column(field.column_index)->physical_type() == parquet::Type::INT96;
  } else if (kind == arrow::Type::MAP) {
    column.type = Type{TypeKind::Map};
    const std::vector<SchemaField>& entry = field.children.at(0).children;
    column.children = {describe(entry.at(0), "key", schema),
                       describe(entry.at(1), "value", schema)};
  } else if (arrow::is_list(kind)) {
    column.type = Type{TypeKind::List};
    column.children = {describe(field.children.at(0), "element", schema)};
  } else {
    column.type = Type{kind == arrow::Type::EXTENSION ? TypeKind::Variant : TypeKind::Struct};
    for (const SchemaField& child : field.children) {
      column.children.push_back(describe(child, child.field->name(), schema));
    }
  }
  return column;
}

// One row group without a figure leaves the file without it.
FooterStatistics merge_statistics(const parquet::FileMetaData& metadata, int index,
                                  const Type& type) {
  FooterStatistics merged{.size_bytes = 0, .null_count = 0};
  bool has_bounds = true;
  for (int group = 0; group < metadata.num_row_groups(); ++group) {
    const auto row_group = metadata.RowGroup(group);
    if (row_group->num_rows() == 0) continue;
    const auto chunk = row_group->ColumnChunk(index);
    ChunkStatistics found = read_statistics(*chunk, type);
    *merged.size_bytes += chunk->total_compressed_size();
    if (!found.null_count) merged.null_count.reset();
    if (merged.null_count) *merged.null_count += *found.null_count;
    if (found.null_count == row_group->num_rows()) continue;
    has_bounds = has_bounds && !found.lower.is_null();
    if (merged.lower.is_null() || found.lower < merged.lower) merged.lower = std::move(found.lower);
    if (found.upper > merged.upper) merged.upper = std::move(found.upper);
  }
  if (!has_bounds) merged.lower = merged.upper = Value();
  return merged;
}

std::vector<int64_t> row_group_offsets(const parquet::FileMetaData& metadata) {
  std::vector<int64_t> offsets;
  for (int group = 0; group < metadata.num_row_groups() && metadata.num_columns() > 0; ++group) {
    const auto row_group = metadata.RowGroup(group);
    if (row_group->num_rows() == 0) continue;
    offsets.push_back(chunk_offset(*row_group->ColumnChunk(0)));
  }
  std::ranges::sort(offsets);
  return offsets;
}

template <typename Work>
auto translating_errors(Work work) {
  try {
    return work();
  } catch (const parquet::ParquetException& error) {
    const auto* with_status = dynamic_cast<const parquet::ParquetStatusException*>(&error);
    if (with_status) throw_if_failed(with_status->status(), ErrorKind::Corrupt);
    fail(ErrorKind::Corrupt, "not a readable Parquet file: {}", error.what());
  }
}

}  // namespace

Footer read_parquet_footer(std::unique_ptr<InputFile> file) {
  initialise_arrow();
  return translating_errors([&] {
    const auto metadata = parquet::ReadMetaData(as_arrow_file(std::move(file)));
    parquet::ArrowReaderProperties properties;
    properties.set_arrow_extensions_enabled(true);
    parquet::arrow::SchemaManifest manifest;
    throw_if_failed(
        parquet::arrow::SchemaManifest::Make(metadata->schema(), nullptr, properties, &manifest),
        ErrorKind::Corrupt);

    Footer footer{.split_offsets = row_group_offsets(*metadata)};
    for (int group = 0; group < metadata->num_row_groups(); ++group) {
      advance_rows(footer.row_count, metadata->RowGroup(group)->num_rows());
    }
    for (const SchemaField& field : manifest.schema_fields) {
      footer.columns.push_back(describe(field, field.field->name(), *metadata->schema()));
    }
    footer.statistics = [metadata](const FooterColumn& column, const Type& type) {
      return translating_errors([&] { return merge_statistics(*metadata, column.index, type); });
    };
    return footer;
  });
}

}  // namespace bergy
