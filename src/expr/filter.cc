#include "expr/filter.h"

#include <algorithm>

#include "base/error.h"
#include "base/overloaded.h"
#include "expr/filter_tree.h"
#include "expr/junction.h"
#include "expr/literal.h"
#include "expr/op.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

template <typename Convert>
auto convert_each(const std::vector<Filter>& operands, const Convert& convert) {
  std::vector<decltype(convert(operands.front()))> converted;
  converted.reserve(operands.size());
  for (const Filter& operand : operands) converted.push_back(convert(operand));
  return converted;
}

Filter negate_test(const Filter::Test& test) {
  std::vector<Filter> cases;
  cases.push_back({Filter::Test{test.field_id, test.type, opposite(test.op), test.values}});
  if (is_ordering(test.op)) {
    cases.push_back({Filter::Test{test.field_id, test.type, Op::IsNull}});
    if (test.type.is_floating())
      cases.push_back({Filter::Test{test.field_id, test.type, Op::IsNan}});
  }
  return any_of(std::move(cases));
}

bool has_prefix(const ValueView& value, const Value& prefix) {
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr && text->starts_with(std::get<std::string>(prefix));
}

// Plain digits read better than FLOAT '0.1', and bind to the same value.
Literal to_literal(const Type& type, const Value& value) {
  if (type.is_floating()) {
    const std::optional<Literal> plain = parse_number(format_value(type, value));
    if (plain && plain->type.kind == TypeKind::Decimal) return *plain;
  }
  return {type, value};
}

Predicate unbind_test(const Filter::Test& test, const Schema& schema) {
  Predicate::Test named{.op = test.op};
  for (const Field* field : schema.ancestry(test.field_id)) named.column.push_back(field->name);
  if (named.column.empty()) named.column.push_back(format_text("field {}", test.field_id));
  for (const Value& value : test.values) named.literals.push_back(to_literal(test.type, value));
  return Predicate(std::move(named));
}

Predicate unbind(const Filter& filter, const Schema& schema) {
  const auto each = [&](const Filter& operand) { return unbind(operand, schema); };
  return std::visit(
      Overloaded{
          [](bool constant) { return Predicate(constant); },
          [&](const Filter::Test& test) { return unbind_test(test, schema); },
          [&](const Filter::And& all) { return all_of(convert_each(all.operands, each)); },
          [&](const Filter::Or& any) { return any_of(convert_each(any.operands, each)); },
      },
      filter.node);
}

void collect_field_ids(const Filter& filter, std::vector<int32_t>& ids) {
  std::visit(Overloaded{
                 [](bool) {},
                 [&](const Filter::Test& test) { ids.push_back(test.field_id); },
                 [&](const auto& junction) {
                   for (const Filter& operand : junction.operands) collect_field_ids(operand, ids);
                 },
             },
             filter.node);
}

}  // namespace

Filter all_of(std::vector<Filter> operands) {
  return make_junction<Filter::And>(std::move(operands));
}

Filter any_of(std::vector<Filter> operands) {
  return make_junction<Filter::Or>(std::move(operands));
}

Filter negate(const Filter& filter) {
  const auto each = [](const Filter& operand) { return negate(operand); };
  return std::visit(
      Overloaded{
          [](bool constant) { return Filter{!constant}; },
          [](const Filter::Test& test) { return negate_test(test); },
          [&](const Filter::And& all) { return any_of(convert_each(all.operands, each)); },
          [&](const Filter::Or& any) { return all_of(convert_each(any.operands, each)); },
      },
      filter.node);
}

Filter replace_tests(const Filter& filter,
                     const std::function<Filter(const Filter::Test&)>& replace) {
  const auto each = [&](const Filter& operand) { return replace_tests(operand, replace); };
  return std::visit(
      Overloaded{
          [](bool constant) { return Filter{constant}; },
          [&](const Filter::Test& test) { return replace(test); },
          [&](const Filter::And& all) { return all_of(convert_each(all.operands, each)); },
          [&](const Filter::Or& any) { return any_of(convert_each(any.operands, each)); },
      },
      filter.node);
}

Filter membership(int32_t field_id, const Type& type, std::vector<Value> values, bool negated) {
  if (values.empty()) return {negated};
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  const Op op = values.size() == 1 ? Op::Eq : Op::In;
  return {Filter::Test{field_id, type, negated ? opposite(op) : op, std::move(values)}};
}

std::vector<int32_t> field_ids_of(const Filter& filter) {
  std::vector<int32_t> ids;
  collect_field_ids(filter, ids);
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

bool matches(const Filter::Test& test, const ValueView& value) {
  if (std::holds_alternative<std::monostate>(value)) return passes_null(test.op);
  if (is_nan(value)) return passes_nan(test.op);
  switch (test.op) {
    case Op::IsNull:
    case Op::IsNan: return false;
    case Op::NotNull:
    case Op::NotNan: return true;
    case Op::Lt: return order(value, test.values.front()) < 0;
    case Op::LtEq: return order(value, test.values.front()) <= 0;
    case Op::Gt: return order(value, test.values.front()) > 0;
    case Op::GtEq: return order(value, test.values.front()) >= 0;
    case Op::Eq:
    case Op::In: return is_among(test.values, value);
    case Op::NotEq:
    case Op::NotIn: return !is_among(test.values, value);
    case Op::StartsWith: return has_prefix(value, test.values.front());
    case Op::NotStartsWith: return !has_prefix(value, test.values.front());
  }
  return false;
}

bool matches(const Filter& projected, const PartitionSpec& spec, const Partition& partition) {
  return evaluate(projected, [&](const Filter::Test& test) {
    const size_t position =
        std::ranges::find(spec.fields, test.field_id, &PartitionField::field_id) -
        spec.fields.begin();
    if (position >= std::min(spec.fields.size(), partition.size())) {
      fail(ErrorKind::InvalidArgument, "A partition of spec {} has no field {}", spec.id,
           test.field_id);
    }
    return matches(test, view_of(partition[position]));
  });
}

std::string to_string(const Filter& filter, const Schema& schema) {
  return to_string(unbind(filter, schema));
}

}  // namespace bergy
