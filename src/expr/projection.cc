#include <bit>
#include <utility>

#include "expr/filter_tree.h"
#include "expr/op.h"
#include "format/calendar.h"

namespace bergy {
namespace {

// Whether no character is cut short or starts in its middle. Only then does truncation keep order.
bool has_whole_characters(std::string_view text) {
  int pending = 0;
  for (const unsigned char byte : text) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (pending > 0)) return false;
    pending = ones == 1 ? pending - 1 : std::max(ones - 1, 0);
  }
  return pending == 0;
}

Int128 to_integer(const Value& value) {
  const auto* number = std::get_if<int64_t>(&value);
  return number != nullptr ? Int128{*number} : std::get<Int128>(value);
}

// The inclusive projection of one test through one partition field of its column.
class Projector {
 public:
  Projector(const Filter::Test& test, const PartitionField& field)
      : test_(test),
        transform_(field.transform),
        field_id_(field.field_id),
        type_(field.transform.result_type(test.type)) {}

  Filter project() const {
    if (!transform_.accepts(test_.type)) return {};
    switch (transform_.kind) {
      case TransformKind::Identity: return make_test(test_.op, test_.values);
      case TransformKind::Void:
      case TransformKind::Unknown: return {};
      case TransformKind::Bucket:
      case TransformKind::Truncate:
      case TransformKind::Year:
      case TransformKind::Month:
      case TransformKind::Day:
      case TransformKind::Hour: break;
    }
    if (is_unary(test_.op)) return make_test(test_.op);
    if (transform_.kind == TransformKind::Bucket) return is_equality() ? images() : Filter{};
    if (type_.kind == TypeKind::String || type_.kind == TypeKind::Binary) return project_prefixes();
    return project_ranges();
  }

 private:
  bool is_equality() const { return test_.op == Op::Eq || test_.op == Op::In; }
  Value apply(const Value& value) const { return transform_.apply(test_.type, view_of(value)); }

  Filter make_test(Op op, std::vector<Value> values = {}) const {
    return {Filter::Test{field_id_, type_, op, std::move(values)}};
  }

  Filter images() const {
    std::vector<Value> images;
    for (const Value& value : test_.values) images.push_back(apply(value));
    return membership(field_id_, type_, std::move(images));
  }

  // A value shorter than the width has a partition to itself.
  bool is_short(const Value& value) const {
    return apply(std::get<std::string>(value) + 'a') != value && apply(value) == value;
  }

  Filter project_prefixes() const {
    for (const Value& value : test_.values) {
      if (type_.kind == TypeKind::String && !has_whole_characters(std::get<std::string>(value)))
        return {};
    }
    if (is_equality()) return images();
    if (test_.op == Op::NotEq || test_.op == Op::NotIn) {
      std::vector<Value> excluded = test_.values;
      std::erase_if(excluded, [&](const Value& value) { return !is_short(value); });
      return membership(field_id_, type_, std::move(excluded), true);
    }
    const Value& value = test_.values.front();
    const Value image = apply(value);
    if (is_short(value)) return make_test(test_.op, {value});
    if (test_.op == Op::StartsWith) return make_test(Op::Eq, {image});
    if (test_.op == Op::NotStartsWith)
      return image == value ? make_test(Op::NotEq, {image}) : Filter{};
    if (test_.op == Op::Lt && image == value) return make_test(Op::Lt, {image});
    return make_test(test_.op == Op::Lt || test_.op == Op::LtEq ? Op::LtEq : Op::GtEq, {image});
  }

  // Truncated numbers and periods of time: each partition is a run of whole numbers.
  Filter project_ranges() const {
    if (is_equality()) {
      std::vector<Value> partitions;
      for (const Value& value : test_.values) {
        if (!add_partitions_of(to_integer(value), partitions)) return make_test(Op::NotNull);
      }
      return membership(field_id_, type_, std::move(partitions));
    }
    if (!is_ordering(test_.op)) return {};
    const Int128 limit = to_integer(test_.values.front());
    if (test_.op == Op::Lt || test_.op == Op::LtEq)
      return at_most(test_.op == Op::Lt ? limit - 1 : limit);
    const Int128 least = test_.op == Op::Gt ? limit + 1 : limit;
    return bounded(Op::GtEq, partition_of(least < 0 ? least - early_margin() : least));
  }

  Filter at_most(Int128 greatest) const {
    const Int128 partition = partition_of(greatest);
    std::vector<Filter> cases;
    cases.push_back(bounded(Op::LtEq, partition < 0 && may_be_late() ? partition + 1 : partition));
    std::vector<Value> wrapped;
    for (const int bits : {32, 64}) {
      if (const auto lowest = wrapped_partition(bits)) wrapped.emplace_back(*lowest);
    }
    cases.push_back(membership(field_id_, type_, std::move(wrapped)));
    return any_of(std::move(cases));
  }

  // False when some writer's partition for `number` cannot be told.
  bool add_partitions_of(Int128 number, std::vector<Value>& partitions) const {
    const Int128 partition = partition_of(number);
    const std::optional<Value> value = to_partition_value(partition);
    if (!value) return false;
    partitions.push_back(*value);
    if (partition < 0 && may_be_late())
      partitions.emplace_back(static_cast<int64_t>(partition + 1));
    if (const int64_t margin = early_margin(); number < 0 && margin > 0) {
      const bool ends_second = (number + 1) % margin == 0;
      if (ends_second) partitions.emplace_back(static_cast<int64_t>(partition_of(number - margin)));
    }
    if (number >= INT32_MIN && partition < INT32_MIN) {
      if (const auto lowest = wrapped_partition(32)) partitions.emplace_back(*lowest);
    }
    return true;
  }

  // As `Transform::apply`, but the result need not fit its type.
  Int128 partition_of(Int128 number) const {
    if (transform_.kind == TransformKind::Truncate)
      return floor_divide(number, transform_.parameter) * transform_.parameter;
    const Int128 nanos = number * nanos_per_unit(test_.type.kind);
    if (transform_.kind == TransformKind::Hour) return floor_divide(nanos, kNanosPerHour);
    const auto days = static_cast<int64_t>(floor_divide(nanos, kNanosPerDay));
    if (transform_.kind == TransformKind::Day) return days;
    return to_integer(transform_.apply({TypeKind::Date}, days));
  }

  std::optional<Value> to_partition_value(Int128 partition) const {
    if (type_.kind == TypeKind::Decimal) return Value(partition);
    const Int128 greatest = type_.kind == TypeKind::Long ? INT64_MAX : INT32_MAX;
    if (partition > greatest || partition < -greatest - 1) return std::nullopt;
    return Value(static_cast<int64_t>(partition));
  }

  Filter bounded(Op op, Int128 partition) const {
    const std::optional<Value> value = to_partition_value(partition);
    return value ? make_test(op, {*value}) : make_test(Op::NotNull);
  }

  // Java up to 0.10 stored periods before 1970 one too high.
  bool may_be_late() const {
    const bool keeps_date =
        transform_.kind == TransformKind::Day && test_.type.kind == TypeKind::Date;
    return transform_.kind != TransformKind::Truncate && !keeps_date;
  }

  // Before 1970, Java puts the last instant of a period's first second in the period before.
  int64_t early_margin() const {
    return is_timestamp(test_.type.kind) ? kNanosPerSecond / nanos_per_unit(test_.type.kind) : 0;
  }

  // Where Java puts the lowest integers of `bits` bits, whose truncation overflows. A long column
  // may have been an int.
  std::optional<int64_t> wrapped_partition(int bits) const {
    const bool had_bits =
        type_.kind == TypeKind::Long || (type_.kind == TypeKind::Int && bits == 32);
    if (transform_.kind != TransformKind::Truncate || !had_bits) return std::nullopt;
    const Int128 least = -(Int128{1} << (bits - 1));
    const Int128 partition = partition_of(least);
    if (partition == least) return std::nullopt;
    return static_cast<int64_t>(partition - 2 * least);
  }

  const Filter::Test& test_;
  const Transform& transform_;
  int32_t field_id_;
  Type type_;  // Of the partition field.
};

Filter project_test(const Filter::Test& test, const PartitionField& field) {
  return Projector(test, field).project();
}

// All rows of a partition match exactly when it can hold none that does not.
Filter project_test_strictly(const Filter::Test& test, const PartitionField& field) {
  if (field.transform.kind == TransformKind::Identity && field.transform.accepts(test.type))
    return project_test(test, field);
  return negate(replace_tests(negate(Filter{test}),
                              [&](const Filter::Test& part) { return project_test(part, field); }));
}

std::vector<Filter> through_each_field(const Filter::Test& test, const PartitionSpec& spec,
                                       Filter (*project)(const Filter::Test&,
                                                         const PartitionField&)) {
  std::vector<Filter> projections;
  for (const PartitionField& field : spec.fields) {
    if (field.source_id == test.field_id) projections.push_back(project(test, field));
  }
  return projections;
}

}  // namespace

Filter project_inclusive(const Filter& filter, const PartitionSpec& spec) {
  return replace_tests(filter, [&](const Filter::Test& test) {
    return all_of(through_each_field(test, spec, project_test));
  });
}

Filter project_strict(const Filter& filter, const PartitionSpec& spec) {
  return replace_tests(filter, [&](const Filter::Test& test) {
    return any_of(through_each_field(test, spec, project_test_strictly));
  });
}

}  // namespace bergy
