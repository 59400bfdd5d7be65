// A `RewriteGroup` as JSON, which can be read without the table's schema.

#include <cstring>

#include "base/overloaded.h"
#include "format/json_parts.h"
#include "maintain/options.h"

namespace bergy {
namespace {

constexpr int64_t kVersion = 1;

template <typename T>
std::string hex_of_bits(T value) {
  return to_hex({reinterpret_cast<const char*>(&value), sizeof value});
}

std::string read_bytes(const Json& json) {
  auto bytes = from_hex(json.view());
  if (!bytes) json.refuse("hexadecimal");
  return *std::move(bytes);
}

template <typename T>
T read_bits(const Json& json) {
  const std::string bytes = read_bytes(json);
  if (bytes.size() != sizeof(T)) json.refuse("a number's bytes");
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

std::optional<std::string> hex_of(const std::optional<std::string>& bytes) {
  return bytes.transform(to_hex);
}

// An object whose one member names the physical form; an empty one for null.
void write_partition_value(JsonWriter& out, const Value& value) {
  out.object([&] {
    std::visit(Overloaded{
                   [](std::monostate) {},
                   [&](bool flag) { out.member("boolean", flag); },
                   [&](int64_t number) { out.member("long", number); },
                   [&](double number) { out.member("double", hex_of_bits(number)); },
                   [&](Int128 number) { out.member("decimal", hex_of_bits(number)); },
                   [&](std::string_view bytes) { out.member("bytes", to_hex(bytes)); },
               },
               view_of(value));
  });
}

Value read_partition_value(const Json& json) {
  if (json.members().empty()) return {};
  if (const Json* flag = json.find("boolean")) return flag->boolean();
  if (const Json* number = json.find("long")) return number->int64();
  if (const Json* number = json.find("double")) return read_bits<double>(*number);
  if (const Json* number = json.find("decimal")) return read_bits<Int128>(*number);
  return read_bytes(json["bytes"]);
}

void write_metrics(JsonWriter& out, const ColumnMetrics& column) {
  out.object([&] {
    out.member("field-id", column.field_id);
    out.member("size", column.size_bytes);
    out.member("values", column.value_count);
    out.member("nulls", column.null_count);
    out.member("nans", column.nan_count);
    out.member("lower", hex_of(column.lower_bound));
    out.member("upper", hex_of(column.upper_bound));
  });
}

ColumnMetrics read_metrics(const Json& json) {
  return {.field_id = json["field-id"].int32(),
          .size_bytes = json.optional("size", &Json::int64),
          .value_count = json.optional("values", &Json::int64),
          .null_count = json.optional("nulls", &Json::int64),
          .nan_count = json.optional("nans", &Json::int64),
          .lower_bound = json.optional("lower", read_bytes),
          .upper_bound = json.optional("upper", read_bytes)};
}

void write_file(JsonWriter& out, const DataFile& file) {
  out.object([&] {
    out.member("content", static_cast<int64_t>(file.content));
    out.member("path", file.path);
    out.member("format", to_string(file.format));
    out.member("spec-id", file.spec_id);
    out.key("partition").array(file.partition, write_partition_value);
    out.member("records", file.record_count);
    out.member("size", file.size_bytes);
    out.key("metrics").array(file.metrics, write_metrics);
    out.member("key-metadata", hex_of(file.key_metadata));
    out.member("split-offsets", file.split_offsets);
    out.member("equality-ids", file.equality_ids);
    out.member("sort-order-id", file.sort_order_id);
    out.member("first-row-id", file.first_row_id);
    out.member("referenced-data-file", file.referenced_data_file);
    out.member("content-offset", file.content_offset);
    out.member("content-size", file.content_size_bytes);
  });
}

DataFile read_file(const Json& json) {
  const int32_t content = json["content"].int32();
  if (content < 0 || content > 2) json["content"].refuse("0, 1 or 2");
  return {.content = static_cast<FileContent>(content),
          .path = json["path"].text(),
          .format = parse_file_format(json["format"].view()),
          .spec_id = json["spec-id"].int32(),
          .partition = json["partition"].map(read_partition_value),
          .record_count = json["records"].int64(),
          .size_bytes = json["size"].int64(),
          .metrics = json["metrics"].map(read_metrics),
          .key_metadata = json.optional("key-metadata", read_bytes),
          .split_offsets = json["split-offsets"].map(&Json::int64),
          .equality_ids = json["equality-ids"].map(&Json::int32),
          .sort_order_id = json.optional("sort-order-id", &Json::int32),
          .first_row_id = json.optional("first-row-id", &Json::int64),
          .referenced_data_file = json.optional("referenced-data-file", &Json::text),
          .content_offset = json.optional("content-offset", &Json::int64),
          .content_size_bytes = json.optional("content-size", &Json::int64)};
}

// Tasks share delete files, which are therefore written once and referred to by their place.
void write_tasks(JsonWriter& out, const std::vector<ScanTask>& tasks) {
  std::unordered_map<const DataFile*, int64_t> places;
  std::vector<const DataFile*> deletes;
  out.key("tasks").array(tasks, [&](JsonWriter&, const ScanTask& task) {
    out.object([&] {
      write_file(out.key("file"), task.file);
      out.member("sequence-number", task.sequence_number);
      out.key("deletes").array(task.deletes, [&](JsonWriter&, const auto& file) {
        const auto [place, is_new] = places.try_emplace(file.get(), std::ssize(deletes));
        if (is_new) deletes.push_back(file.get());
        out.value(place->second);
      });
    });
  });
  out.key("delete-files").array(deletes, [&](JsonWriter&, const DataFile* file) {
    write_file(out, *file);
  });
}

std::vector<ScanTask> read_tasks(const Json& group) {
  const auto deletes = group["delete-files"].map(
      [](const Json& json) { return std::make_shared<const DataFile>(read_file(json)); });
  return group["tasks"].map([&](const Json& json) {
    return ScanTask{.file = read_file(json["file"]),
                    .sequence_number = json["sequence-number"].int64(),
                    .deletes = json["deletes"].map([&](const Json& place) {
                      const auto index = static_cast<size_t>(place.int64());
                      if (index >= deletes.size()) place.refuse("the place of a delete file");
                      return deletes[index];
                    })};
  });
}

}  // namespace

std::string to_json(const RewriteGroup& group) {
  JsonWriter out;
  out.object([&] {
    out.member("version", kVersion);
    out.member("table-uuid", group.table_uuid);
    out.member("branch", group.branch);
    out.member("snapshot-id", group.snapshot_id);
    out.member("sequence-number", group.sequence_number);
    out.member("format-version", group.format_version);
    out.member("schema-id", group.schema_id);
    out.member("spec-id", group.spec_id);
    out.member("target-file-size", group.target_file_bytes);
    write_sort_order(out.key("order"), group.order);
    out.member("z-order-ids", group.z_order_ids);
    write_tasks(out, group.tasks);
    if (group.output) out.key("output").array(*group.output, write_file);
  });
  return out.finish();
}

RewriteGroup parse_rewrite_group(std::string_view text) {
  return read_json(text, [](const Json& json) {
    if (json["version"].int64() != kVersion) {
      fail(ErrorKind::Unsupported, "the group was written by another version of Bergy");
    }
    return RewriteGroup{
        .table_uuid = json["table-uuid"].text(),
        .branch = json["branch"].text(),
        .snapshot_id = json["snapshot-id"].int64(),
        .sequence_number = json.optional("sequence-number", &Json::int64),
        .format_version = json["format-version"].int32(),
        .schema_id = json["schema-id"].int32(),
        .spec_id = json["spec-id"].int32(),
        .target_file_bytes = json["target-file-size"].int64(),
        .order = read_sort_order(json["order"]),
        .z_order_ids = json["z-order-ids"].map(&Json::int32),
        .tasks = read_tasks(json),
        .output = json.optional("output", [](const Json& files) { return files.map(read_file); })};
  });
}

}  // namespace bergy
