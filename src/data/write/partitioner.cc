#include "data/write/partitioner.h"

#include <arrow/compute/api_vector.h>

#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "format/calendar.h"

namespace bergy {
namespace {

// Numbers rows by what they have in common, from 0 in order of first appearance.
struct Classes {
  std::vector<uint32_t> of_row;
  std::vector<int64_t> first_rows;
};

// One partition field's values for a batch.
struct FieldValues {
  std::vector<uint32_t> of_row;
  std::vector<Value> distinct;
};

Classes classify(const ArrayPtr& keys) {
  using Options = arrow::compute::DictionaryEncodeOptions;
  const auto encoded =
      value_or_throw(arrow::compute::DictionaryEncode(keys, Options(Options::ENCODE))).array();
  const auto* codes = encoded->GetValues<uint32_t>(1);
  Classes classes{.of_row = {codes, codes + keys->length()}};
  for (int64_t row = 0; row < keys->length(); ++row) {
    if (codes[row] == classes.first_rows.size()) classes.first_rows.push_back(row);
  }
  return classes;
}

// Null wherever `source` is.
template <typename KeyOf>
ArrayPtr make_keys(const arrow::Array& source, KeyOf key_of) {
  arrow::Int64Builder keys;
  throw_if_failed(keys.Reserve(source.length()));
  const bool has_nulls = source.null_count() > 0;
  for (int64_t row = 0; row < source.length(); ++row) {
    has_nulls&& source.IsNull(row) ? keys.UnsafeAppendNull() : keys.UnsafeAppend(key_of(row));
  }
  return value_or_throw(keys.Finish());
}

template <typename Integer>
ArrayPtr quotients(const arrow::Array& source, int64_t divisor) {
  const auto* values = source.data()->GetValues<Integer>(1);
  return make_keys(source,
                   [=](int64_t row) { return floor_divide(int64_t{values[row]}, divisor); });
}

// Keys that are cheap to make and to hash, and equal only for rows of one partition value. The
// transform itself then runs once for each key instead of once for each row.
ArrayPtr coarse_keys(const Transform& transform, const Type& type, const ArrayPtr& source) {
  const TypeKind kind = type.kind;
  if (transform.kind == TransformKind::Bucket) {
    return make_keys(*source, [&](int64_t row) {
      return std::get<int64_t>(transform.apply(type, view_at(type, *source, row)));
    });
  }
  if (transform.kind == TransformKind::Truncate) {
    if (kind == TypeKind::Int) return quotients<int32_t>(*source, transform.parameter);
    if (kind == TypeKind::Long) return quotients<int64_t>(*source, transform.parameter);
  } else if (transform.kind != TransformKind::Identity && kind != TypeKind::Date) {
    const int64_t nanos = transform.kind == TransformKind::Hour ? kNanosPerHour : kNanosPerDay;
    return quotients<int64_t>(*source, nanos / nanos_per_unit(kind));
  }
  // By their bits, since the two zeros are two partitions.
  if (kind == TypeKind::Float) return value_or_throw(source->View(arrow::int32()));
  if (kind == TypeKind::Double) return value_or_throw(source->View(arrow::int64()));
  return storage_of(source);
}

FieldValues evaluate(const PartitionField& field, const Schema& schema,
                     const arrow::RecordBatch& batch) {
  const std::vector<const Field*> ancestry = schema.ancestry(field.source_id);
  // The source of a void field may have been dropped.
  if (field.transform.kind == TransformKind::Void ||
      ancestry.back()->type.kind == TypeKind::Unknown) {
    return {std::vector<uint32_t>(batch.num_rows()), {Value{}}};
  }
  const Type& type = ancestry.back()->type;
  const ArrayPtr source = find_column(schema, batch, ancestry);
  Classes classes = classify(coarse_keys(field.transform, type, source));

  FieldValues values{.of_row = std::move(classes.of_row)};
  std::unordered_map<Value, uint32_t, decltype(&hash_of)> numbers(0, hash_of);
  std::vector<uint32_t> number_of_class;
  for (const int64_t row : classes.first_rows) {
    const auto [entry, is_new] = numbers.try_emplace(
        field.transform.apply(type, view_at(type, *source, row)), values.distinct.size());
    if (is_new) values.distinct.push_back(entry->first);
    number_of_class.push_back(entry->second);
  }
  for (uint32_t& number : values.of_row) number = number_of_class[number];
  return values;
}

// Numbers rows by all their partition values.
std::vector<uint32_t> combine(const std::vector<FieldValues>& fields) {
  std::vector<uint32_t> numbers = fields.front().of_row;
  for (const FieldValues& field : std::span(fields).subspan(1)) {
    if (field.distinct.size() == 1) continue;
    std::vector<uint64_t> pairs(numbers.size());
    for (size_t row = 0; row < pairs.size(); ++row) {
      pairs[row] = numbers[row] * field.distinct.size() + field.of_row[row];
    }
    numbers = classify(std::make_shared<arrow::UInt64Array>(std::ssize(pairs),
                                                            arrow::Buffer::Wrap(pairs)))
                  .of_row;
  }
  return numbers;
}

}  // namespace

PartitionedRows group_by_partition(const Runtime& runtime, const PartitionSpec& spec,
                                   const Schema& schema, const Batch& batch) {
  std::vector<FieldValues> fields(spec.fields.size());
  for_each_column(runtime, batch->num_rows(), fields.size(), [&](size_t i) {
    with_context({.field = schema.name_of(spec.fields[i].source_id)},
                 [&] { fields[i] = evaluate(spec.fields[i], schema, *batch); });
  });
  const std::vector<uint32_t> group_of_row = combine(fields);

  PartitionedRows result{.rows = batch};
  for (size_t row = 0; row < group_of_row.size(); ++row) {
    if (group_of_row[row] == result.groups.size()) {
      Partition& partition = result.groups.emplace_back().partition;
      for (const FieldValues& field : fields)
        partition.push_back(field.distinct[field.of_row[row]]);
    }
    ++result.groups[group_of_row[row]].length;
  }
  std::vector<uint32_t> next_place;
  uint32_t offset = 0;
  for (PartitionedRows::Group& group : result.groups) {
    group.offset = next_place.emplace_back(offset);
    offset += group.length;
  }
  if (std::ranges::is_sorted(group_of_row)) return result;

  std::vector<uint32_t> order(group_of_row.size());
  for (uint32_t row = 0; row < order.size(); ++row) order[next_place[group_of_row[row]]++] = row;
  result.rows = take_rows(runtime, batch, order);
  return result;
}

}  // namespace bergy
