#include <cmath>

#include "base/overloaded.h"
#include "data/arrow_types.h"
#include "data/sorter.h"

namespace bergy {
namespace {

void append_big_endian(std::string& key, uint64_t bits) {
  if constexpr (std::endian::native == std::endian::little) bits = std::byteswap(bits);
  key.append(reinterpret_cast<const char*>(&bits), sizeof bits);
}

constexpr uint64_t kSign = uint64_t{1} << 63;

// No value's bytes are the start of another's, so keys can be joined, and inverted to descend.
void append_value(std::string& key, const ValueView& value) {
  std::visit(Overloaded{
                 [](std::monostate) {},
                 [&](bool flag) { key += static_cast<char>(flag); },
                 [&](int64_t number) { append_big_endian(key, number ^ kSign); },
                 [&](double number) {
                   const auto bits = std::isnan(number) ? ~kSign : std::bit_cast<uint64_t>(number);
                   append_big_endian(key, (bits & kSign) != 0 ? ~bits : bits ^ kSign);
                 },
                 [&](Int128 number) {
                   append_big_endian(key, static_cast<uint64_t>(number >> 64) ^ kSign);
                   append_big_endian(key, static_cast<uint64_t>(number));
                 },
                 [&](std::string_view bytes) {
                   for (size_t zero = 0; (zero = bytes.find('\0')) != std::string_view::npos;) {
                     key.append(bytes.substr(0, zero + 1)) += '\1';
                     bytes.remove_prefix(zero + 1);
                   }
                   key.append(bytes).append(2, '\0');
                 },
             },
             value);
}

void append_field(std::string& key, const SortField& field, const Type& type,
                  const ValueView& source) {
  Value transformed;
  ValueView value = source;
  if (field.transform.kind != TransformKind::Identity) {
    transformed = field.transform.apply(type, source);
    value = view_of(transformed);
  }
  key += (value.index() == 0) == field.nulls_first ? '\0' : '\1';
  const size_t start = key.size();
  append_value(key, value);
  if (!field.descending) return;
  for (char& byte : std::span(key).subspan(start)) byte = static_cast<char>(~byte);
}

std::shared_ptr<arrow::BinaryArray> make_keys(const SortOrder& order, const Schema& schema,
                                              const arrow::RecordBatch& batch) {
  std::vector<const Type*> types;
  arrow::ArrayVector sources;
  for (const SortField& field : order.fields) {
    const std::vector<const Field*> ancestry = schema.ancestry(field.source_id);
    types.push_back(&ancestry.back()->type);
    sources.push_back(find_column(schema, batch, ancestry));
  }
  arrow::BinaryBuilder keys;
  throw_if_failed(keys.Reserve(batch.num_rows()));
  std::string key;
  for (int64_t row = 0; row < batch.num_rows(); ++row) {
    key.clear();
    for (size_t i = 0; i < sources.size(); ++i) {
      append_field(key, order.fields[i], *types[i], view_at(*types[i], *sources[i], row));
    }
    if (const arrow::Status status = keys.Append(key); !status.ok()) throw_if_failed(status);
  }
  return std::static_pointer_cast<arrow::BinaryArray>(value_or_throw(keys.Finish()));
}

}  // namespace

SortKeys sort_keys_for(const SortOrder& order, const Schema& schema) {
  const auto can_follow = [&](const SortField& field) {
    return field.transform.kind != TransformKind::Unknown && schema.find(field.source_id);
  };
  if (order.fields.empty() || !std::ranges::all_of(order.fields, can_follow)) return nullptr;
  // Shared, because a sorter is made for each partition.
  return [order, schema = std::make_shared<const Schema>(schema)](const arrow::RecordBatch& batch) {
    return make_keys(order, *schema, batch);
  };
}

}  // namespace bergy
