#include "data/delete_writer.h"

#include "base/uuid.h"
#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/write/batches.h"
#include "data/write/rolling_writer.h"
#include "format/field_tree.h"
#include "format/metadata_columns.h"
#include "format/position_schema.h"

namespace bergy {
namespace {

void check_version(const TableMetadata& table) {
  if (table.format_version >= 2) return;
  throw Error(ErrorKind::Unsupported, "a table of format version 1 cannot have delete files",
              {.hint = "Set its format-version to 2."});
}

void check_partition(const TableMetadata& table, int32_t spec_id, const Partition& partition) {
  const size_t expected = table.spec(spec_id).fields.size();
  if (partition.size() == expected) return;
  fail(ErrorKind::InvalidArgument, "a partition of spec {} has {} values, not {}", spec_id,
       expected, partition.size());
}

FileLayout position_layout(int32_t spec_id) {
  // Readers that ignore `referenced_data_file` find the data file by its path's bounds.
  return {.content = FileContent::PositionDeletes,
          .schema = position_delete_schema(),
          .spec_id = spec_id,
          .metrics_modes = {{reserved::kDeleteFilePath, kFullBounds},
                            {reserved::kDeletePosition, kFullBounds}},
          .rolls = false};
}

DataFile write_position_file(FileFactory& files, const FileDeletes& deletes) {
  const Runtime& runtime = files.table().runtime;
  const int64_t memory_bytes = runtime.memory_bytes / runtime.executor->concurrency();
  const Schema& schema = files.layout().schema;
  constexpr size_t kBatchRows = 8192;
  const ArrayPtr paths = make_constant_array(
      schema.fields[0].type, Value(deletes.data_file),
      static_cast<int64_t>(std::min<uint64_t>(kBatchRows, deletes.positions.cardinality())));

  RollingWriter writer(files, deletes.partition);
  std::vector<uint64_t> positions;
  const auto write_positions = [&] {
    const int64_t rows = std::ssize(positions);
    const auto column = std::make_shared<arrow::Int64Array>(rows, arrow::Buffer::Wrap(positions));
    writer.write(arrow::RecordBatch::Make(to_arrow(schema), rows, {paths->Slice(0, rows), column}),
                 memory_bytes);
    positions.clear();
  };
  for (const uint64_t position : deletes.positions) {
    positions.push_back(position);
    if (positions.size() == kBatchRows) write_positions();
  }
  write_positions();
  DataFile file = std::move(writer.finish().front());
  file.referenced_data_file = deletes.data_file;
  return file;
}

std::vector<DataFile> write_position_files(const TableContext& table,
                                           std::span<const FileDeletes> deletes) {
  std::map<int32_t, FileFactory> files_by_spec;
  for (const FileDeletes& each : deletes) {
    files_by_spec.try_emplace(each.spec_id, table, position_layout(each.spec_id));
  }
  std::vector<DataFile> written(deletes.size());
  parallel_for(table.runtime, deletes.size(), [&](size_t i) {
    written[i] = write_position_file(files_by_spec.at(deletes[i].spec_id), deletes[i]);
  });
  for (auto& [spec_id, files] : files_by_spec) files.keep();
  return written;
}

void check_equality_field(const Schema& schema, int32_t id) {
  const std::vector<const Field*> ancestry = schema.ancestry(id);
  if (ancestry.empty()) fail(ErrorKind::NotFound, "the table has no column with id {}", id);
  const Type& type = ancestry.back()->type;
  if (is_repeated(ancestry) || type.is_nested() || type.kind == TypeKind::Variant ||
      type.kind == TypeKind::Unknown) {
    fail(ErrorKind::InvalidArgument,
         "rows cannot be deleted by column '{}': it must be primitive, and outside lists and maps",
         schema.name_of(id));
  }
}

// A key that was left out would otherwise become null or a default, and delete the wrong rows.
void check_keys_present(const std::vector<Field>& fields, const arrow::FieldVector& given) {
  for (const Field& field : fields) {
    const auto found = std::ranges::find_if(given, [&](const auto& column) {
      return equals_ignoring_case(column->name(), field.name);
    });
    if (found == given.end()) fail(ErrorKind::InvalidArgument, "the keys lack '{}'", field.name);
    if ((*found)->type()->id() == arrow::Type::STRUCT) {
      check_keys_present(field.type.fields, (*found)->type()->fields());
    }
  }
}

}  // namespace

std::vector<DataFile> write_position_deletes(const TableContext& table,
                                             std::span<const FileDeletes> deletes) {
  const TableMetadata& metadata = *table.metadata;
  check_version(metadata);
  const auto is_empty = [](const FileDeletes& each) { return each.positions.isEmpty(); };
  if (std::ranges::any_of(deletes, is_empty)) {
    std::vector<FileDeletes> others;
    std::ranges::remove_copy_if(deletes, std::back_inserter(others), is_empty);
    return write_position_deletes(table, others);
  }
  if (deletes.empty()) return {};
  for (const FileDeletes& each : deletes) check_partition(metadata, each.spec_id, each.partition);
  initialise_arrow();
  if (metadata.format_version == 2) return write_position_files(table, deletes);
  const std::string name = random_uuid(*table.runtime.random) + "-deletes.puffin";
  return write_deletion_vectors(*table.io, data_location(metadata, "", name), deletes);
}

std::vector<DataFile> write_equality_deletes(const TableContext& table,
                                             const std::vector<int32_t>& equality_ids,
                                             const Batch& keys, int32_t spec_id,
                                             const Partition& partition) {
  const TableMetadata& metadata = *table.metadata;
  check_version(metadata);
  check_partition(metadata, spec_id, partition);
  if (equality_ids.empty()) fail(ErrorKind::InvalidArgument, "an equality delete needs a column");
  for (const int32_t id : equality_ids) check_equality_field(metadata.schema(), id);
  Schema schema = metadata.schema().select(equality_ids);
  schema.identifier_field_ids.clear();
  check_keys_present(schema.fields, keys->schema()->fields());

  FileFactory files(table, {.content = FileContent::EqualityDeletes,
                            .schema = schema,
                            .spec_id = spec_id,
                            .metrics_modes = metrics_modes(metadata),
                            .equality_ids = equality_ids,
                            .sort_order_id = 0});
  RollingWriter writer(files, partition);
  const int64_t memory_bytes = table.runtime.memory_bytes;
  for_each_slice(keys, chunk_bytes_within(memory_bytes),
                 [&](const Batch& rows) { writer.write(conform(rows, schema), memory_bytes); });
  std::vector<DataFile> written = writer.finish();
  files.keep();
  return written;
}

}  // namespace bergy
