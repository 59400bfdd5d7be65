#include <arrow/api.h>
#include <arrow/util/bitmap_builders.h>

#include "avro/container.h"
#include "avro/values.h"
#include "base/overloaded.h"
#include "data/arrow_types.h"
#include "data/read/conversion.h"
#include "data/read/file_projection.h"

namespace bergy {
namespace {

constexpr int64_t kWorkingBytes = 8 << 20;
// In one column of one batch. The size of a block does not bound items that take no bytes.
constexpr int64_t kMaxEmptyItems = 16 << 20;

arrow::FieldVector describe_members(const avro::Node& node);

// Only the shape matters: a leaf is decoded straight to the type that it is wanted in.
std::shared_ptr<arrow::DataType> describe_shape(const avro::Node& written) {
  const avro::Node& node = written.non_null();
  if (const avro::Node* entry = node.map_entry()) {
    const arrow::FieldVector parts = describe_members(*entry);
    return std::make_shared<arrow::MapType>(parts[0]->WithNullable(false), parts[1]);
  }
  if (node.kind == avro::Kind::Record) return arrow::struct_(describe_members(node));
  if (node.kind == avro::Kind::Array) return arrow::list(describe_members(node)[0]);
  return node.kind == avro::Kind::Null ? arrow::null() : arrow::binary();
}

arrow::FieldVector describe_members(const avro::Node& node) {
  arrow::FieldVector fields;
  for (const avro::Member& member : node.members) {
    fields.push_back(arrow::field(
        member.original_name(), describe_shape(member.type),
        arrow::key_value_metadata({kFieldIdKey}, {member.id ? std::to_string(*member.id) : ""})));
  }
  return fields;
}

// Decodes one field, or passes over it, and collects its values as Arrow lays them out.
class Column {
 public:
  Column(const StoredField& stored, const avro::Node& written)
      : stored_(stored), written_(written), type_(stored.type) {
    if (!stored.selected) return;
    const avro::Node& node = written.non_null();
    if (const avro::Node* entry = node.map_entry()) {
      role_ = Role::Repeated;
      children_.push_back(Column(stored.children[0], *entry, Role::Struct));
    } else if (stored.leaf < 0) {
      add_children(node, node.kind == avro::Kind::Array ? Role::Repeated : Role::Struct);
    } else if (stored.wanted != nullptr || node.kind == avro::Kind::Bytes) {
      role_ = Role::Leaf;
      if (stored.wanted != nullptr) wanted_ = *stored.wanted;
      type_ = storage_of(to_arrow(wanted_));
      width_ = type_->id() == arrow::Type::BOOL ? 1 : type_->byte_width();
    } else {
      role_ = Role::Presence;
    }
  }

  static Column of_rows(const StoredField& stored, const avro::Node& record) {
    return {stored, record, Role::Struct};
  }

  void read(avro::Decoder& decoder) {
    if (role_ == Role::Skipped) return decoder.skip(written_);
    const avro::Node& node = decoder.read_branch(written_);
    if (node.kind == avro::Kind::Null) return append_null();
    valid_.push_back(1);
    switch (role_) {
      case Role::Skipped:
      case Role::Presence: decoder.skip(node); return end_item(0);
      case Role::Leaf: return append(avro::read_primitive(decoder, node, wanted_));
      case Role::Struct:
        for (Column& child : children_) child.read(decoder);
        return;
      case Role::Repeated:
        decoder.for_each_item([&] { read_item(decoder); });
        return end_item(children_[0].valid_.size());
    }
  }

  // What was read since the last call.
  ArrayDataPtr finish() {
    const int64_t length = std::ssize(valid_);
    const int64_t nulls = std::ranges::count(valid_, 0);
    const bool has_bitmap = nulls > 0 && type_->id() != arrow::Type::NA;
    const ArrayDataPtr data =
        arrow::ArrayData::Make(type_, length, {has_bitmap ? to_bitmap(valid_) : nullptr}, nulls);
    valid_.clear();
    empty_items_ = 0;
    if (type_->id() == arrow::Type::NA) return data;
    if (role_ != Role::Struct && width_ < 0) {
      data->buffers.push_back(arrow::Buffer::FromVector(std::exchange(offsets_, {0})));
    }
    if (stored_.leaf >= 0) {
      std::vector<uint8_t> values = std::exchange(values_, {});
      values_.reserve(values.size());
      data->buffers.push_back(wanted_.kind == TypeKind::Boolean
                                  ? to_bitmap(values)
                                  : arrow::Buffer::FromVector(std::move(values)));
    }
    for (Column& child : children_) {
      if (child.role_ != Role::Skipped) data->child_data.push_back(child.finish());
    }
    return data;
  }

 private:
  // `Presence` reads a leaf for its nulls alone, as empty strings.
  enum class Role : uint8_t { Skipped, Presence, Leaf, Struct, Repeated };

  // For a record, or the entry of a map, that is never null.
  Column(const StoredField& stored, const avro::Node& node, Role role)
      : stored_(stored), written_(node), type_(stored.type) {
    add_children(node, role);
  }

  void add_children(const avro::Node& node, Role role) {
    role_ = role;
    for (size_t i = 0; i < node.members.size(); ++i)
      children_.emplace_back(stored_.children[i], node.members[i].type);
  }

  void read_item(avro::Decoder& decoder) {
    const char* start = decoder.position();
    children_[0].read(decoder);
    if (decoder.position() == start && ++empty_items_ > kMaxEmptyItems) {
      fail(ErrorKind::Corrupt, "a batch of rows has over {} items of no bytes", kMaxEmptyItems);
    }
  }

  static std::shared_ptr<arrow::Buffer> to_bitmap(const std::vector<uint8_t>& flags) {
    return value_or_throw(arrow::internal::BytesToBits(flags));
  }

  void end_item(size_t end) {
    if (end > INT32_MAX)
      fail(ErrorKind::Unsupported, "a column holds over 2 GiB in one batch of rows");
    offsets_.push_back(static_cast<int32_t>(end));
  }

  void append_null() {
    if (role_ == Role::Skipped) return;
    valid_.push_back(0);
    if (role_ == Role::Struct) {
      for (Column& child : children_) child.append_null();
    } else if (width_ >= 0) {
      values_.resize(values_.size() + width_);
    } else if (type_->id() != arrow::Type::NA) {
      offsets_.push_back(offsets_.back());
    }
  }

  void append(const ValueView& value) {
    const auto raw = [&](const void* bytes, size_t size) {
      values_.append_range(std::span(static_cast<const uint8_t*>(bytes), size));
    };
    const auto number = [&](auto held) { raw(&held, sizeof held); };
    std::visit(
        Overloaded{
            [&](std::monostate) {
              valid_.pop_back();
              append_null();
            },
            [&](bool flag) { number(flag); },
            [&](int64_t integer) {
              width_ == 4 ? number(static_cast<int32_t>(integer)) : number(integer);
            },
            [&](double real) { width_ == 4 ? number(static_cast<float>(real)) : number(real); },
            [&](Int128 unscaled) { number(unscaled); },
            [&](std::string_view bytes) {
              if (width_ >= 0 && std::ssize(bytes) != width_) {
                fail(ErrorKind::Corrupt, "{} bytes are no value of type {}", bytes.size(),
                     to_string(wanted_));
              }
              raw(bytes.data(), bytes.size());
              if (width_ < 0) end_item(values_.size());
            },
        },
        value);
  }

  const StoredField& stored_;
  const avro::Node& written_;
  std::shared_ptr<arrow::DataType> type_;
  Role role_ = Role::Skipped;
  Type wanted_ = {TypeKind::Binary};
  int width_ = -1;  // Of a leaf's values in bytes, or negative if they vary.
  std::vector<Column> children_;

  std::vector<uint8_t> valid_;
  std::vector<int32_t> offsets_ = {0};
  std::vector<uint8_t> values_;
  int64_t empty_items_ = 0;
};

class AvroFile {
 public:
  AvroFile(std::unique_ptr<InputFile> input, const FileRequestPtr& request)
      : container_(std::move(input)),
        schema_(parse_record(container_.schema_json())),
        projection_(std::make_shared<const FileProjection>(describe_members(schema_), request,
                                                           request->columns)),
        rows_(Column::of_rows(projection_->stored(), schema_)) {}

  const FileProjectionPtr& projection() const { return projection_; }

  std::optional<StoredBatch> next() {
    const FileRequest& request = projection_->request();
    int64_t length = 0;
    int64_t bytes = 0;
    while (length < rows_per_batch(request, length, bytes) &&
           (left_in_block_ > 0 || next_block())) {
      const size_t before = decoder_.remaining();
      const int64_t count = std::min(left_in_block_, request.batch_rows - length);
      for (int64_t i = 0; i < count; ++i) rows_.read(decoder_);
      left_in_block_ -= count;
      length += count;
      bytes += static_cast<int64_t>(before - decoder_.remaining());
      if (left_in_block_ == 0 && decoder_.remaining() > 0)
        fail(ErrorKind::Corrupt, "a block has bytes after its last row");
    }
    if (length == 0) return std::nullopt;
    return StoredBatch{length, rows_.finish()->child_data};
  }

  // Avro has no footer, so only a pass over the blocks tells how many rows there are.
  void check_remaining_blocks() {
    while (const std::optional<avro::Block> block = container_.next_block())
      advance_rows(rows_seen_, block->count);
    check_row_count(projection_->request().file, rows_seen_);
  }

 private:
  static avro::Node parse_record(std::string_view json) {
    avro::Node schema = avro::parse_schema(json);
    if (schema.kind != avro::Kind::Record)
      fail(ErrorKind::Corrupt, "the rows of the Avro file are not records");
    return schema;
  }

  bool next_block() {
    const std::optional<avro::Block> block = container_.next_block();
    if (block) advance_rows(rows_seen_, block->count);
    if (!block || rows_seen_ > projection_->request().file.record_count) {
      check_remaining_blocks();
      return false;
    }
    decoder_ = avro::Decoder(block->bytes);
    left_in_block_ = block->count;
    return true;
  }

  avro::ContainerReader container_;
  avro::Node schema_;
  FileProjectionPtr projection_;
  Column rows_;
  avro::Decoder decoder_;
  int64_t left_in_block_ = 0;
  int64_t rows_seen_ = 0;
};

}  // namespace

std::vector<Split> split_avro(std::unique_ptr<InputFile> input, const FileRequestPtr& request) {
  const auto file = std::make_shared<AvroFile>(std::move(input), request);
  if (file->projection()->leaves().empty()) file->check_remaining_blocks();
  std::vector<Split> splits;
  splits.push_back(project_split(file->projection(), {0, request->file.record_count, kWorkingBytes},
                                 [file] { return file->next(); }));
  return splits;
}

}  // namespace bergy
