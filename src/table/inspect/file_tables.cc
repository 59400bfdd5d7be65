#include <algorithm>

#include "manifest/manifest_reader.h"
#include "table/inspect/metadata_tables.h"
#include "table/inspect/rows.h"
#include "table/reachable_files.h"

namespace bergy::inspect {
namespace {

using enum TypeKind;

template <typename T>
Value metric_map(const DataFile& file, std::optional<T> ColumnMetrics::* figure) {
  Row map;
  for (const ColumnMetrics& column : file.metrics) {
    if (column.*figure) map.insert(map.end(), {cell(column.field_id), cell(column.*figure)});
  }
  return map.empty() ? Value() : Value(std::move(map));
}

template <typename T>
Value list_or_null(const std::vector<T>& items) {
  Row list;
  for (const T& item : items) list.push_back(cell(item));
  return items.empty() ? Value() : Value(std::move(list));
}

// How one table's files show as rows.
class FileColumns {
 public:
  explicit FileColumns(TableMetadataPtr table)
      : table_(std::move(table)), partition_(table_->unified_partition_type()) {
    const Schema& schema = table_->schema();
    for_each_field(schema.fields, [&](const Field& field) {
      if (field.type.is_nested() || field.type.kind == Variant) return;
      leaves_.push_back({.id = field.id, .name = schema.name_of(field.id), .type = field.type});
    });
    std::ranges::sort(leaves_, {}, &Field::name);
  }

  std::vector<Field> file_fields() const {
    const Type counts = map_type({Int}, {Long}, true);
    const Type bounds = map_type({Int}, {Binary}, true);
    std::vector<Field> fields{optional("content", Int), required("file_path", String),
                              required("file_format", String), optional("spec_id", Int)};
    if (!partition_.fields.empty()) fields.push_back(required("partition", partition_));
    fields.insert(
        fields.end(),
        {required("record_count", Long), required("file_size_in_bytes", Long),
         optional("column_sizes", counts), optional("value_counts", counts),
         optional("null_value_counts", counts), optional("nan_value_counts", counts),
         optional("lower_bounds", bounds), optional("upper_bounds", bounds),
         optional("key_metadata", Binary), optional("split_offsets", list_type({Long}, true)),
         optional("equality_ids", list_type({Int}, true)), optional("sort_order_id", Int),
         optional("first_row_id", Long), optional("referenced_data_file", String),
         optional("content_offset", Long), optional("content_size_in_bytes", Long)});
    return fields;
  }

  Row file_values(const DataFile& file) const {
    Row row{static_cast<int64_t>(file.content), file.path, std::string(to_string(file.format)),
            cell(file.spec_id)};
    if (!partition_.fields.empty()) {
      row.emplace_back(table_->unify_partition(partition_, file.spec_id, file.partition));
    }
    row.insert(
        row.end(),
        {file.record_count, file.size_bytes, metric_map(file, &ColumnMetrics::size_bytes),
         metric_map(file, &ColumnMetrics::value_count),
         metric_map(file, &ColumnMetrics::null_count), metric_map(file, &ColumnMetrics::nan_count),
         metric_map(file, &ColumnMetrics::lower_bound),
         metric_map(file, &ColumnMetrics::upper_bound), cell(file.key_metadata),
         list_or_null(file.split_offsets), list_or_null(file.equality_ids),
         cell(file.sort_order_id), cell(file.first_row_id), cell(file.referenced_data_file),
         cell(file.content_offset), cell(file.content_size_bytes)});
    return row;
  }

  Field readable_field() const {
    std::vector<Field> columns;
    for (const Field& leaf : leaves_) {
      columns.push_back(optional(
          leaf.name,
          struct_type({optional("column_size", Long), optional("value_count", Long),
                       optional("null_value_count", Long), optional("nan_value_count", Long),
                       optional("lower_bound", leaf.type), optional("upper_bound", leaf.type)})));
    }
    return optional("readable_metrics", struct_type(std::move(columns)));
  }

  Row readable_values(const DataFile& file) const {
    Row columns;
    for (const Field& leaf : leaves_) {
      const ColumnMetrics* found = file.find_metrics(leaf.id);
      const ColumnMetrics metrics = found != nullptr ? *found : ColumnMetrics{};
      columns.emplace_back(Row{cell(metrics.size_bytes), cell(metrics.value_count),
                               cell(metrics.null_count), cell(metrics.nan_count),
                               bound_cell(leaf.type, metrics.lower_bound),
                               bound_cell(leaf.type, metrics.upper_bound)});
    }
    return columns;
  }

 private:
  TableMetadataPtr table_;
  Type partition_;
  std::vector<Field> leaves_;
};

}  // namespace

BatchReader files(const Subject& subject, Reach reach, Contents contents) {
  auto manifests = distinct_manifests(subject.table, snapshots_in(subject, reach));
  std::erase_if(manifests, [&](const ManifestFile& manifest) {
    return contents ==
           (manifest.content == ManifestContent::Data ? Contents::Deletes : Contents::Data);
  });
  const FileColumns columns(subject.table.metadata);
  std::vector<Field> fields = columns.file_fields();
  fields.push_back(columns.readable_field());
  return stream_rows(std::move(fields), manifests.size(), [=, table = subject.table](size_t i) {
    Rows rows;
    read_manifest(table, manifests[i], {}, [&](ManifestEntry&& entry) {
      rows.push_back(columns.file_values(entry.file));
      rows.back().emplace_back(columns.readable_values(entry.file));
    });
    return rows;
  });
}

BatchReader entries(const Subject& subject, Reach reach) {
  const auto manifests = distinct_manifests(subject.table, snapshots_in(subject, reach));
  const FileColumns columns(subject.table.metadata);
  std::vector<Field> fields{required("status", Int),
                            optional("snapshot_id", Long),
                            optional("sequence_number", Long),
                            optional("file_sequence_number", Long),
                            required("data_file", struct_type(columns.file_fields())),
                            columns.readable_field()};
  return stream_rows(std::move(fields), manifests.size(), [=, table = subject.table](size_t i) {
    Rows rows;
    read_manifest(table, manifests[i], {.include_deleted = true}, [&](ManifestEntry&& entry) {
      rows.push_back({static_cast<int64_t>(entry.status), entry.snapshot_id,
                      cell(entry.sequence_number), cell(entry.file_sequence_number),
                      columns.file_values(entry.file), columns.readable_values(entry.file)});
    });
    return rows;
  });
}

}  // namespace bergy::inspect
