#include "data/adopt/hive_partition.h"

#include "base/error.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

// Unlike in a URL, `+` is itself, and so is a `%` that starts no escape.
std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte =
        text[i] == '%' && i + 2 < text.size() ? from_hex(text.substr(i + 1, 2)) : std::nullopt;
    plain += byte ? byte->front() : text[i];
    if (byte) i += 2;
  }
  return plain;
}

Value parse_folder_value(const Field& source, const std::string& text) {
  if (text == "__HIVE_DEFAULT_PARTITION__") return {};
  if (source.type.kind == TypeKind::Binary) return text;
  return with_context({.field = source.name}, [&] { return parse_value(source.type, text); });
}

}  // namespace

bool HivePartitions::Column::is_called(std::string_view key) const {
  return equals_ignoring_case(key, name) || equals_ignoring_case(key, source->name);
}

HivePartitions::HivePartitions(const TableMetadata& table, const Properties& filter)
    : field_count_(table.spec().fields.size()) {
  for (size_t i = 0; i < field_count_; ++i) {
    const PartitionField& field = table.spec().fields[i];
    if (field.transform.kind == TransformKind::Void) continue;
    const Field* source = table.schema().find(field.source_id);
    if (field.transform.kind != TransformKind::Identity || !source) {
      throw Error(ErrorKind::Unsupported,
                  format_text("folders cannot give the values of partition field '{}' ({})",
                              field.name, to_string(field.transform)),
                  {.hint = "Insert the files' rows instead."});
    }
    columns_.push_back({.position = i, .source = source, .name = field.name});
  }
  for (const auto& [key, text] : filter) {
    const auto column =
        std::ranges::find_if(columns_, [&](const Column& each) { return each.is_called(key); });
    if (column == columns_.end()) {
      fail(ErrorKind::InvalidArgument, "cannot filter by '{}': the table is not partitioned by it",
           key);
    }
    column->wanted = parse_folder_value(*column->source, text);
  }
}

Partition HivePartitions::filtered_partition() const {
  Partition partition(field_count_);
  for (const Column& column : columns_) {
    if (!column.wanted)
      fail(ErrorKind::InvalidArgument, "a partition has no value for '{}'", column.name);
    partition[column.position] = *column.wanted;
  }
  return partition;
}

std::optional<Partition> HivePartitions::partition_of(std::string_view path) const {
  std::vector<std::string> folders = split(path, '/');
  folders.pop_back();
  Partition partition(field_count_);
  for (const Column& column : columns_) {
    const auto folder = std::find_if(folders.rbegin(), folders.rend(), [&](std::string_view name) {
      return name.contains('=') && column.is_called(unescape(name.substr(0, name.find('='))));
    });
    if (folder == folders.rend()) {
      fail(ErrorKind::InvalidArgument, "no folder '{}=VALUE' gives the file's partition",
           column.name);
    }
    Value& value = partition[column.position];
    value = parse_folder_value(*column.source, unescape(folder->substr(folder->find('=') + 1)));
    if (column.wanted && *column.wanted != value) return {};
  }
  return partition;
}

}  // namespace bergy
