#include <generator>

#include "data/file_reader.h"
#include "manifest/manifest_reader.h"
#include "table/inspect/metadata_tables.h"
#include "table/inspect/rows.h"
#include "table/reachable_files.h"

namespace bergy::inspect {
namespace {

std::vector<DataFile> position_delete_files(const Subject& subject) {
  std::vector<DataFile> files;
  for (const ManifestFile& manifest :
       distinct_manifests(subject.table, snapshots_in(subject, Reach::Snapshot))) {
    if (manifest.content != ManifestContent::Deletes) continue;
    for (ManifestEntry& entry :
         read_manifest(subject.table, manifest, {.metrics_for = kNoMetrics})) {
      if (entry.file.content == FileContent::PositionDeletes)
        files.push_back(std::move(entry.file));
    }
  }
  return files;
}

using Parts = std::generator<Rows>;

// In parts, since a small vector can hold billions of positions.
Parts deleted_rows(TableContext table, std::vector<DataFile> files, Type unified,
                   bool has_vectors) {
  constexpr size_t kPartRows = 8192;
  for (const DataFile& file : files) {
    Row row(3);
    if (!unified.fields.empty()) {
      row.emplace_back(table.metadata->unify_partition(unified, file.spec_id, file.partition));
    }
    row.emplace_back(cell(file.spec_id));
    row.emplace_back(file.path);
    if (has_vectors) {
      row.emplace_back(cell(file.content_offset));
      row.emplace_back(cell(file.content_size_bytes));
    }
    Rows rows;
    for (const auto& [path, positions] : read_position_deletes(table, file)) {
      row[0] = path;
      for (const uint64_t position : positions) {
        row[1] = static_cast<int64_t>(position);
        rows.push_back(row);
        if (rows.size() == kPartRows) co_yield std::exchange(rows, {});
      }
    }
    co_yield std::move(rows);
  }
}

}  // namespace

BatchReader position_deletes(const Subject& subject) {
  using enum TypeKind;
  const TableMetadata& metadata = *subject.table.metadata;
  const Type unified = metadata.unified_partition_type();
  const bool has_vectors = metadata.format_version >= 3;
  // The copy of a deleted row that old writers could store is not read, so `row` is null.
  std::vector<Field> columns{required("file_path", String), required("pos", Long),
                             optional("row", struct_type(metadata.schema().fields))};
  if (!unified.fields.empty()) columns.push_back(required("partition", unified));
  columns.insert(columns.end(), {required("spec_id", Int), required("delete_file_path", String)});
  if (has_vectors) {
    columns.insert(columns.end(),
                   {optional("content_offset", Long), optional("content_size_in_bytes", Long)});
  }

  return stream_rows(
      std::move(columns),
      [parts = deleted_rows(subject.table, position_delete_files(subject), unified, has_vectors),
       part = std::optional<std::ranges::iterator_t<Parts>>()]() mutable -> std::optional<Rows> {
        if (!part) {
          part = parts.begin();
        } else if (*part != parts.end()) {
          ++*part;
        }
        if (*part == parts.end()) return std::nullopt;
        return **part;
      });
}

}  // namespace bergy::inspect
