#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "avro/container.h"
#include "avro/decoder.h"
#include "format/type.h"

namespace bergy {

// How to find the specification's fields in the records of one writer schema: a flat list of steps,
// each of which passes over one written field. Fields are matched by id, else by name.
class RecordLayout {
 public:
  // The members of a wanted struct that has fields are found as if they were the record's own.
  // Throws `Corrupt` for a written field of the wrong type.
  RecordLayout(avro::Node written, std::span<const Field> wanted);
  RecordLayout(const RecordLayout&) = delete;
  RecordLayout& operator=(const RecordLayout&) = delete;

  // What was written for a field, less its union with null. Null if the schema lacks the field.
  const avro::Node* node(int32_t id) const { return slots_[id].node; }

 private:
  friend class RecordView;

  enum class Shape : uint8_t { Nothing, Varint, Bytes, VarintList, CountMap, BoundMap, Other };

  struct Step {
    const avro::Node* node = nullptr;
    int32_t slot = 0;
    Shape shape = Shape::Other;
    int8_t branches = 0;  // 0 unless the field is a union.
    int8_t value_branch = 0;
  };

  struct Slot {
    std::string name;
    const avro::Node* node = nullptr;
    Shape shape = Shape::Other;
  };

  static Shape shape_of(const avro::Node& node);
  void declare(std::span<const Field> wanted);
  void add_steps(const avro::Node& record, std::span<const Field> wanted);

  avro::Node written_;
  std::vector<Step> steps_;
  std::vector<Slot> slots_;  // By field id. The last one stands for every field that is not wanted.
};

// The layouts of the writer schemas last seen for one kind of file. A table's manifests share a few
// schemas, and parsing one costs as much as passing over hundreds of entries. Thread-safe.
class LayoutCache {
 public:
  explicit LayoutCache(std::vector<Field> wanted) : wanted_(std::move(wanted)) {}
  std::shared_ptr<const RecordLayout> get(std::string_view schema_json);

 private:
  std::vector<Field> wanted_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const RecordLayout>, std::less<>> layouts_;
};

// One record at a time, left where it lies: a field is decoded only when it is asked for, and
// nothing here allocates. The `find` functions give nothing for a field that is null or was not
// written, and the `get` functions throw `Corrupt`.
class RecordView {
 public:
  explicit RecordView(const RecordLayout& layout)
      : layout_(layout), starts_(layout.slots_.size()) {}

  // Passes over the next record, noting where its fields start.
  void locate(avro::Decoder& decoder);
  // Does so for each record of the file, and calls `visit`.
  void for_each_record(avro::ContainerReader& file, const std::function<void()>& visit);

  bool has(int32_t id) const { return starts_[id] != nullptr; }
  avro::Decoder get(int32_t id) const {
    if (!has(id)) [[unlikely]]
      missing(id);
    return at(starts_[id]);
  }

  int32_t get_int(int32_t id) const { return get(id).read_int(); }
  int64_t get_long(int32_t id) const { return get(id).read_long(); }
  std::string_view get_bytes(int32_t id) const { return get(id).read_bytes(); }

  std::optional<bool> find_bool(int32_t id) const {
    return has(id) ? std::optional(get(id).read_bool()) : std::nullopt;
  }
  std::optional<int32_t> find_int(int32_t id) const {
    return has(id) ? std::optional(get_int(id)) : std::nullopt;
  }
  std::optional<int64_t> find_long(int32_t id) const {
    return has(id) ? std::optional(get_long(id)) : std::nullopt;
  }
  std::optional<std::string_view> find_bytes(int32_t id) const {
    return has(id) ? std::optional(get_bytes(id)) : std::nullopt;
  }

  // In a map from column id to a long, or to bytes.
  std::optional<int64_t> find_count(int32_t id, int32_t column_id) const {
    const char* value = find_entry(id, column_id);
    return value ? std::optional(at(value).read_long()) : std::nullopt;
  }
  std::optional<std::string_view> find_bound(int32_t id, int32_t column_id) const {
    const char* value = find_entry(id, column_id);
    return value ? std::optional(at(value).read_bytes()) : std::nullopt;
  }

  // Calls `visit(decoder)` at each item of a list that is not null. It must read the item.
  template <typename Visit>
  void for_each_item(int32_t id, Visit&& visit) const {
    if (!has(id)) return;
    const avro::Node& item = layout_.node(id)->members[0].type;
    avro::Decoder decoder = get(id);
    decoder.for_each_item([&] {
      if (decoder.read_branch(item).kind != avro::Kind::Null) visit(decoder);
    });
  }

  // Calls `visit(column_id, decoder)` at each value of a map that is not null. It must read it.
  template <typename Visit>
  void for_each_entry(int32_t id, Visit&& visit) const {
    if (!has(id)) return;
    const avro::Node& value = map_value(id);
    for_each_item(id, [&](avro::Decoder& decoder) {
      const int32_t column_id = decoder.read_int();
      if (decoder.read_branch(value).kind != avro::Kind::Null) visit(column_id, decoder);
    });
  }

 private:
  avro::Decoder at(const char* start) const { return avro::Decoder(std::string_view(start, end_)); }
  [[noreturn]] void missing(int32_t id) const;
  const avro::Node& map_value(int32_t id) const {
    return layout_.node(id)->members[0].type.non_null().members[1].type;
  }
  // Where the value that a map has for a column starts, or null.
  const char* find_entry(int32_t id, int32_t column_id) const;
  template <typename SkipEntries>
  const char* find_plain(int32_t id, int32_t column_id, SkipEntries skip) const;

  const RecordLayout& layout_;
  std::vector<const char*> starts_;  // By field id.
  const char* end_ = nullptr;        // Of the block.
  // Where in a map a column was last found, by a hash of the two. The files of one manifest tend to
  // have the same columns, so a lookup first passes over that many entries without reading them.
  mutable std::array<uint32_t, 256> ranks_{};
};

}  // namespace bergy
