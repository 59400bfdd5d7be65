#include "manifest/record_view.h"

#include <algorithm>

#include "base/error.h"
#include "base/expansion.h"

namespace bergy {
namespace {

using avro::Decoder;
using avro::Kind;
using avro::Member;
using avro::Node;

constexpr size_t kCachedLayouts = 64;
// Each record names a file of its own, and no codec packs that many names into a byte.
constexpr int64_t kMaxRecordsPerByte = 4;
constexpr int64_t kFreeRecords = 1'000'000;

bool is_integer(const Node& node) { return node.kind == Kind::Int || node.kind == Kind::Long; }
bool is_bytes(const Node& node) { return node.kind == Kind::Bytes || node.kind == Kind::String; }

bool is_integer_keyed_pair(const Node& node) {
  return node.kind == Kind::Record && node.members.size() == 2 && is_integer(node.members[0].type);
}

// Lenient where the encodings agree: writers mix up int and long, and leave out logical types.
bool can_hold(const Node& written, const Type& type) {
  const Node& node = written.non_null();
  if (type.kind == TypeKind::Boolean) return node.kind == Kind::Boolean;
  if (type.kind == TypeKind::Int || type.kind == TypeKind::Long) return is_integer(node);
  if (type.kind == TypeKind::Struct) return node.kind == Kind::Record;
  if (!type.is_nested()) return is_bytes(node);
  if (node.kind != Kind::Array) return false;
  const Node& item = node.members[0].type.non_null();
  if (type.kind == TypeKind::List) return can_hold(item, type.fields[0].type);
  return is_integer_keyed_pair(item) && can_hold(item.members[1].type, type.fields[1].type);
}

const Field* match(const Member& member, std::span<const Field> wanted) {
  std::string name = member.name;
  // Java once wrote `added_data_files_count` and the like.
  if (name.ends_with("_data_files_count")) name.erase(name.rfind("_data"), 5);
  const auto found = std::ranges::find_if(wanted, [&](const Field& field) {
    return member.id ? field.id == *member.id : field.name == name;
  });
  return found == wanted.end() ? nullptr : &*found;
}

}  // namespace

RecordLayout::RecordLayout(Node written, std::span<const Field> wanted)
    : written_(std::move(written)) {
  if (written_.kind != Kind::Record) fail(ErrorKind::Corrupt, "the Avro schema is not a record");
  declare(wanted);
  slots_.emplace_back();
  add_steps(written_, wanted);
}

void RecordLayout::declare(std::span<const Field> wanted) {
  for (const Field& field : wanted) {
    if (field.id >= std::ssize(slots_)) slots_.resize(field.id + 1);
    slots_[field.id].name = field.name;
    if (field.type.kind == TypeKind::Struct) declare(field.type.fields);
  }
}

RecordLayout::Shape RecordLayout::shape_of(const Node& node) {
  if (is_integer(node)) return Shape::Varint;
  if (is_bytes(node)) return Shape::Bytes;
  if (node.kind == Kind::Record && node.members.empty()) return Shape::Nothing;
  if (node.kind != Kind::Array) return Shape::Other;
  const Node& item = node.members[0].type;
  if (is_integer(item)) return Shape::VarintList;
  if (!is_integer_keyed_pair(item)) return Shape::Other;
  if (is_integer(item.members[1].type)) return Shape::CountMap;
  return is_bytes(item.members[1].type) ? Shape::BoundMap : Shape::Other;
}

void RecordLayout::add_steps(const Node& record, std::span<const Field> wanted) {
  for (const Member& member : record.members) {
    const Node& node = member.type.non_null();
    Step step{
        .node = &node, .slot = static_cast<int32_t>(slots_.size() - 1), .shape = shape_of(node)};
    if (&node != &member.type) {
      step.branches = static_cast<int8_t>(member.type.members.size());
      step.value_branch = &node == &member.type.members[0].type ? 0 : 1;
    }
    const Field* field = node.kind == Kind::Null ? nullptr : match(member, wanted);
    const bool flatten =
        field && field->type.kind == TypeKind::Struct && !field->type.fields.empty();
    if (field != nullptr) {
      Slot& slot = slots_[field->id];
      if (slot.node != nullptr || node.kind == Kind::Union || !can_hold(node, field->type)) {
        fail(ErrorKind::Corrupt, "the field {} is repeated or of the wrong type", field->name);
      }
      if (flatten) step.shape = Shape::Nothing;
      step.slot = field->id;
      slot.node = &node;
      slot.shape = step.shape;
    }
    steps_.push_back(step);
    if (flatten) add_steps(node, field->type.fields);
  }
}

std::shared_ptr<const RecordLayout> LayoutCache::get(std::string_view schema_json) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = layouts_.find(schema_json); found != layouts_.end()) return found->second;
  auto layout = std::make_shared<const RecordLayout>(avro::parse_schema(schema_json), wanted_);
  if (layouts_.size() >= kCachedLayouts) layouts_.clear();
  layouts_.emplace(schema_json, layout);
  return layout;
}

// Most of the time of planning, after decompression, is spent here.
[[gnu::flatten]] void RecordView::locate(Decoder& source) {
  using Shape = RecordLayout::Shape;
  Decoder decoder = source;
  const char** starts = starts_.data();
  end_ = decoder.position() + decoder.remaining();
  for (const RecordLayout::Step& step : layout_.steps_) {
    if (step.branches != 0) {
      const int64_t branch = decoder.read_long();
      if (branch != step.value_branch) {
        if (branch < 0 || branch >= step.branches) {
          fail(ErrorKind::Corrupt, "Avro data is damaged: a union has no such branch");
        }
        starts[step.slot] = nullptr;
        continue;
      }
    }
    starts[step.slot] = decoder.position();
    switch (step.shape) {
      case Shape::Nothing: break;
      case Shape::Varint: decoder.skip_varints(1); break;
      case Shape::Bytes: decoder.read_bytes(); break;
      case Shape::VarintList:
        while (const size_t count = decoder.read_item_count()) decoder.skip_varints(count);
        break;
      case Shape::CountMap:
        while (const size_t count = decoder.read_item_count()) decoder.skip_varints(2 * count);
        break;
      case Shape::BoundMap:
        while (const size_t count = decoder.read_item_count()) decoder.skip_keyed_bytes(count);
        break;
      case Shape::Other:
        source = decoder;
        source.skip(*step.node);
        decoder = source;
        break;
    }
  }
  source = decoder;
}

void RecordView::for_each_record(avro::ContainerReader& file, const std::function<void()>& visit) {
  const int64_t max_records = std::max(kFreeRecords, file.file_size() * kMaxRecordsPerByte);
  int64_t records = 0;
  size_t plain_bytes = 0;
  while (const std::optional<avro::Block> block = file.next_block()) {
    plain_bytes += block->bytes.size();
    kMetadataExpansion.check(ErrorKind::Corrupt, file.file_size(), plain_bytes);
    if ((records += block->count) > max_records) {
      fail(ErrorKind::Corrupt, "a file of {} bytes cannot list {} files", file.file_size(),
           records);
    }
    Decoder decoder(block->bytes);
    for (int64_t i = 0; i < block->count; ++i) {
      locate(decoder);
      visit();
    }
    if (decoder.remaining() != 0) {
      fail(ErrorKind::Corrupt, "the Avro block at byte {} holds more than its {} records",
           block->offset, block->count);
    }
  }
}

template <typename SkipEntries>
const char* RecordView::find_plain(int32_t id, int32_t column_id, SkipEntries skip) const {
  Decoder decoder = get(id);
  size_t count = decoder.read_item_count();
  uint32_t& rank = ranks_[((static_cast<uint32_t>(column_id) * 7) + id) % ranks_.size()];
  if (rank < count) {
    Decoder guess = decoder;
    skip(guess, rank);
    if (guess.read_long() == column_id) return guess.position();
  }
  for (; count != 0; count = decoder.read_item_count()) {
    for (size_t i = 0; i < count; ++i) {
      if (Decoder entry = decoder; entry.read_long() == column_id) {
        rank = static_cast<uint32_t>(i);
        return entry.position();
      }
      skip(decoder, 1);
    }
  }
  return nullptr;
}

[[gnu::flatten]] const char* RecordView::find_entry(int32_t id, int32_t column_id) const {
  if (!has(id)) return nullptr;
  const RecordLayout::Shape shape = layout_.slots_[id].shape;
  if (shape == RecordLayout::Shape::CountMap) {
    return find_plain(id, column_id,
                      [](Decoder& map, size_t count) { map.skip_varints(2 * count); });
  }
  if (shape == RecordLayout::Shape::BoundMap) {
    return find_plain(id, column_id,
                      [](Decoder& map, size_t count) { map.skip_keyed_bytes(count); });
  }
  const char* found = nullptr;
  for_each_entry(id, [&](int32_t key, Decoder& decoder) {
    if (key == column_id) found = decoder.position();
    decoder.skip(map_value(id).non_null());
  });
  return found;
}

void RecordView::missing(int32_t id) const {
  fail(ErrorKind::Corrupt, "a record lacks the required field {}", layout_.slots_[id].name);
}

}  // namespace bergy
