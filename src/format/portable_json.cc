#include "format/portable_json.h"

#include <cstring>
#include <unordered_map>

#include "base/overloaded.h"
#include "base/text.h"

namespace bergy {
namespace {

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

}  // namespace

void write_portable_file(JsonWriter& out, const DataFile& file) {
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

DataFile read_portable_file(const Json& json) {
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
void write_portable_tasks(JsonWriter& out, const std::vector<ScanTask>& tasks) {
  std::unordered_map<const DataFile*, int64_t> places;
  std::vector<const DataFile*> deletes;
  out.key("tasks").array(tasks, [&](JsonWriter&, const ScanTask& task) {
    out.object([&] {
      write_portable_file(out.key("file"), task.file);
      out.member("sequence-number", task.sequence_number);
      out.key("deletes").array(task.deletes, [&](JsonWriter&, const auto& file) {
        const auto [place, is_new] = places.try_emplace(file.get(), std::ssize(deletes));
        if (is_new) deletes.push_back(file.get());
        out.value(place->second);
      });
    });
  });
  out.key("delete-files").array(deletes, [&](JsonWriter&, const DataFile* file) {
    write_portable_file(out, *file);
  });
}

std::vector<ScanTask> read_portable_tasks(const Json& holder) {
  const auto deletes = holder["delete-files"].map(
      [](const Json& json) { return std::make_shared<const DataFile>(read_portable_file(json)); });
  return holder["tasks"].map([&](const Json& json) {
    return ScanTask{.file = read_portable_file(json["file"]),
                    .sequence_number = json["sequence-number"].int64(),
                    .deletes = json["deletes"].map([&](const Json& place) {
                      const auto index = static_cast<size_t>(place.int64());
                      if (index >= deletes.size()) place.refuse("the place of a delete file");
                      return deletes[index];
                    })};
  });
}

}  // namespace bergy
