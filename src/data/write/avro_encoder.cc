#include "avro/container.h"
#include "avro/iceberg_types.h"
#include "avro/values.h"
#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "data/write/file_encoder.h"

namespace bergy {
namespace {

// The container would close the file, which is for the encoder's caller to do.
class BorrowedFile final : public OutputFile {
 public:
  explicit BorrowedFile(OutputFile& out) : out_(out) {}
  void write(std::string_view bytes) override { out_.write(bytes); }
  int64_t position() const override { return out_.position(); }
  void close() override {}

 private:
  OutputFile& out_;
};

// An array with its types and its children at hand, so that a row is written without lookups.
struct Column {
  Column(const Type& iceberg_type, const avro::Node& avro_node, const ArrayPtr& values)
      : type(iceberg_type),
        node(avro_node),
        array(type.kind == TypeKind::Variant ? storage_of(values) : values) {
    if (!type.is_nested()) return;
    const avro::Node* holder = &node.non_null();
    ArrayPtr inner = array;
    if (type.kind != TypeKind::Struct)
      inner = static_cast<const arrow::ListArray&>(*array).values();
    if (type.kind == TypeKind::Map) holder = holder->map_entry();
    for (int i = 0; i < std::ssize(type.fields); ++i) {
      children.emplace_back(type.fields[i].type, holder->members[i].type,
                            type.kind == TypeKind::List
                                ? inner
                                : static_cast<const arrow::StructArray&>(*inner).field(i));
    }
  }

  void write(avro::Encoder& out, int64_t row) const {
    if (type.kind == TypeKind::Unknown) return;
    if (!type.is_nested() && type.kind != TypeKind::Variant) {
      return avro::write_primitive(out, node, view_at(type, *array, row));
    }
    if (node.kind == avro::Kind::Union && !out.write_presence(array->IsValid(row))) return;
    if (type.kind == TypeKind::Struct) return write_children(out, row);
    if (type.kind == TypeKind::Variant) {
      for (const ArrayPtr& part : static_cast<const arrow::StructArray&>(*array).fields()) {
        out.write_bytes(static_cast<const arrow::BinaryArray&>(*part).GetView(row));
      }
      return;
    }
    const auto& lists = static_cast<const arrow::ListArray&>(*array);
    out.write_items(std::views::iota(lists.value_offset(row), lists.value_offset(row + 1)),
                    [&](int32_t element) { write_children(out, element); });
  }

  void write_children(avro::Encoder& out, int64_t row) const {
    for (const Column& child : children) child.write(out, row);
  }

  const Type& type;
  const avro::Node& node;
  ArrayPtr array;
  std::vector<Column> children;
};

// Avro has small blocks instead of row groups, and so holds next to nothing.
class AvroEncoder final : public FileEncoder {
 public:
  explicit AvroEncoder(const EncoderContext& context)
      : schema_(context.schema),
        record_(avro::to_avro(schema_.fields, "table")),
        container_(std::make_unique<BorrowedFile>(context.out), record_, context.file_metadata,
                   avro::compression_from(context.properties, "write.avro"),
                   *context.runtime.random) {}

  void write(const Batch& batch, int64_t /*memory_bytes*/) override {
    std::vector<Column> columns;
    for (int i = 0; i < batch->num_columns(); ++i) {
      columns.emplace_back(schema_.fields[i].type, record_.members[i].type, batch->column(i));
    }
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      for (const Column& column : columns) column.write(container_.encoder(), row);
      container_.end_record();
    }
  }

  void flush() override {}
  int64_t size() const override { return container_.length(); }

  EncodedFile finish() override {
    container_.close();
    return {};
  }

 private:
  const Schema& schema_;
  avro::Node record_;
  avro::ContainerWriter container_;
};

}  // namespace

std::unique_ptr<FileEncoder> make_avro_encoder(const EncoderContext& context) {
  return std::make_unique<AvroEncoder>(context);
}

}  // namespace bergy
