#include "server/routes/task_json.h"

#include <array>
#include <cmath>
#include <map>

#include "base/text.h"
#include "format/json_parts.h"

namespace bergy::server {
namespace {

// In the order of `FileContent`.
constexpr std::array<std::string_view, 3> kContents = {"data", "position-deletes",
                                                       "equality-deletes"};

// Bytes go in hexadecimal. So do bounds, as Java reads and writes them.
void write_figure(JsonWriter& out, const std::string& bytes) { out.value(to_upper(to_hex(bytes))); }
void write_figure(JsonWriter& out, int64_t count) { out.value(count); }

template <typename Figure>
void write_figures(JsonWriter& out, std::string_view name, const DataFile& file,
                   std::optional<Figure> ColumnMetrics::* figure) {
  std::vector<const ColumnMetrics*> known;
  for (const ColumnMetrics& column : file.metrics) {
    if (column.*figure) known.push_back(&column);
  }
  if (known.empty()) return;
  out.key(name).object([&] {
    out.key("keys").array(known, [&](JsonWriter&, const auto* one) { out.value(one->field_id); });
    out.key("values").array(
        known, [&](JsonWriter&, const auto* one) { write_figure(out, *(one->*figure)); });
  });
}

void write_partition_value(JsonWriter& out, const Type& type, const Value& value) {
  const auto* number = std::get_if<double>(&value);
  if (number != nullptr && !std::isfinite(*number)) {
    out.value(std::isnan(*number) ? "NaN" : *number > 0 ? "Infinity" : "-Infinity");
  } else {
    write_value(out, type, type.kind == TypeKind::Unknown ? Value() : value);
  }
}

void write_file(JsonWriter& out, const Type& partition_type, const DataFile& file) {
  out.object([&] {
    out.member("spec-id", file.spec_id);
    out.member("content", kContents.at(static_cast<size_t>(file.content)));
    out.member("file-path", file.path);
    out.member("file-format", to_lower(to_string(file.format)));
    out.key("partition").array(partition_type.fields, [&](JsonWriter&, const Field& field) {
      const size_t place = &field - partition_type.fields.data();
      write_partition_value(out, field.type, file.partition.at(place));
    });
    out.member("file-size-in-bytes", file.size_bytes);
    out.member("record-count", file.record_count);
    write_figures(out, "column-sizes", file, &ColumnMetrics::size_bytes);
    write_figures(out, "value-counts", file, &ColumnMetrics::value_count);
    write_figures(out, "null-value-counts", file, &ColumnMetrics::null_count);
    write_figures(out, "nan-value-counts", file, &ColumnMetrics::nan_count);
    write_figures(out, "lower-bounds", file, &ColumnMetrics::lower_bound);
    write_figures(out, "upper-bounds", file, &ColumnMetrics::upper_bound);
    if (file.key_metadata) write_figure(out.key("key-metadata"), *file.key_metadata);
    if (!file.split_offsets.empty()) out.member("split-offsets", file.split_offsets);
    if (!file.equality_ids.empty()) out.member("equality-ids", file.equality_ids);
    out.member("sort-order-id", file.sort_order_id);
    out.member("first-row-id", file.first_row_id);
    out.member("referenced-data-file", file.referenced_data_file);
    out.member("content-offset", file.content_offset);
    out.member("content-size-in-bytes", file.content_size_bytes);
  });
}

}  // namespace

void write_tasks(JsonWriter& out, const TableMetadata& table, std::span<const ScanTask> tasks,
                 std::string_view residual) {
  std::map<int32_t, Type> partition_types;
  for (const PartitionSpec& spec : table.specs)
    partition_types[spec.id] = table.partition_type(spec);
  const auto write = [&](JsonWriter&, const DataFile* file) {
    write_file(out, partition_types.at(file->spec_id), *file);
  };

  std::vector<const DataFile*> deletes;
  std::map<const DataFile*, int64_t> places;
  const auto write_reference = [&](JsonWriter&, const std::shared_ptr<const DataFile>& file) {
    const auto [place, is_new] = places.emplace(file.get(), std::ssize(deletes));
    if (is_new) deletes.push_back(file.get());
    out.value(place->second);
  };
  out.key("file-scan-tasks").array(tasks, [&](JsonWriter&, const ScanTask& task) {
    out.object([&] {
      write(out.key("data-file"), &task.file);
      if (!task.deletes.empty())
        out.key("delete-file-references").array(task.deletes, write_reference);
      out.key("residual-filter").raw(residual);
    });
  });
  if (!deletes.empty()) out.key("delete-files").array(deletes, write);
}

}  // namespace bergy::server
