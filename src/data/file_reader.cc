#include "data/file_reader.h"

#include <arrow/array.h>

#include "data/read/file_request.h"
#include "format/metadata_columns.h"
#include "format/position_schema.h"

namespace bergy {
namespace {

void add_positions(const arrow::RecordBatch& batch, PositionDeletes& deletes) {
  const arrow::StringArray paths(batch.column_data(0));
  const arrow::Int64Array positions(batch.column_data(1));
  const std::span all(positions.raw_values(), positions.length());
  if (paths.null_count() > 0 || positions.null_count() > 0 ||
      std::ranges::any_of(all, [](int64_t position) { return position < 0; })) {
    fail(ErrorKind::Corrupt, "a position delete lacks a path, or has no valid position");
  }
  for (int64_t first = 0, end = 0; first < paths.length(); first = end) {
    const std::string_view path = paths.GetView(first);
    while (end < paths.length() && paths.GetView(end) == path) ++end;
    deletes[std::string(path)].addMany(end - first, reinterpret_cast<const uint64_t*>(&all[first]));
  }
}

}  // namespace

BatchReader read_rows(const TableContext& table, const DataFile& file, const Schema& schema) {
  const ReadSchemaPtr columns = make_read_schema(schema);
  return make_reader(columns->arrow,
                     read_splits({.table = table,
                                  .file = file,
                                  .columns = columns,
                                  .name_mapping = name_mapping_of(*table.metadata)}));
}

PositionDeletes read_position_deletes(const TableContext& table, const DataFile& deletes) {
  static const ReadSchemaPtr columns = make_read_schema(position_delete_schema());
  static const auto names = std::make_shared<const NameMapping>(make_name_mapping(columns->schema));

  return with_context({.file = deletes.path}, [&] {
    PositionDeletes positions;
    if (deletes.is_deletion_vector()) {
      if (!deletes.referenced_data_file)
        fail(ErrorKind::Corrupt, "a deletion vector names no data file");
      if (deletes.key_metadata && !deletes.key_metadata->empty()) refuse_encrypted();
      positions.emplace(*deletes.referenced_data_file, read_deletion_vector(*table.io, deletes));
      return positions;
    }
    auto next =
        read_splits({.table = table, .file = deletes, .columns = columns, .name_mapping = names});
    while (const Batch batch = next()) add_positions(*batch, positions);
    return positions;
  });
}

}  // namespace bergy
