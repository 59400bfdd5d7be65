#include "base/error.h"
#include "base/overloaded.h"
#include "expr/filter_tree.h"
#include "expr/op.h"
#include "format/field_tree.h"
#include "format/value_conversion.h"

namespace bergy {
namespace {

Filter make_test(const Field& field, Op op, std::vector<Value> values = {}) {
  return {Filter::Test{field.id, field.type, op, std::move(values)}};
}

Placement place(const Literal& literal, const Type& type) {
  const auto refuse = [](std::string_view state) {
    throw Error(ErrorKind::InvalidArgument, format_text("Nothing can be compared with {}", state),
                {.hint = format_text("Use IS {0} or IS NOT {0}.", state)});
  };
  if (literal.value.is_null()) refuse("NULL");
  if (is_nan(view_of(literal.value))) refuse("NAN");
  Placement placement = place_value(literal.value, literal.type, type);
  if (double* number = placement.floor ? std::get_if<double>(&*placement.floor) : nullptr) {
    if (is_nan(*number)) refuse("NAN");
    if (*number == 0) *number = 0.0;  // So that a list holds one zero, not two.
  }
  return placement;
}

bool is_greatest(const Value& value, const Type& type) {
  if (const auto* number = std::get_if<int64_t>(&value))
    return *number == INT64_MAX || !is_value_of(type, *number + 1);
  const auto* unscaled = std::get_if<Int128>(&value);
  return unscaled != nullptr && !is_value_of(type, *unscaled + 1);
}

Filter bind_ordering(const Field& field, Op op, const Literal& literal) {
  const Placement placement = place(literal, field.type);
  if (placement.exact) return make_test(field, op, {*placement.floor});
  const bool wants_less = op == Op::Lt || op == Op::LtEq;
  if (!placement.floor) return wants_less ? Filter{false} : make_test(field, Op::NotNull);
  if (is_greatest(*placement.floor, field.type))
    return wants_less ? make_test(field, Op::NotNull) : Filter{false};
  return make_test(field, wants_less ? Op::LtEq : Op::Gt, {*placement.floor});
}

Filter bind_membership(const Field& field, const Predicate::Test& test) {
  std::vector<Value> values;
  for (const Literal& literal : test.literals) {
    Placement placement = place(literal, field.type);
    if (placement.exact) values.push_back(std::move(*placement.floor));
  }
  return membership(field.id, field.type, std::move(values), is_negative(test.op));
}

Filter bind_to_field(const Predicate::Test& test, const Field& field) {
  const Op op = test.op;
  const Type& type = field.type;
  if (op != Op::In && op != Op::NotIn && test.literals.size() != (is_unary(op) ? 0 : 1)) {
    fail(ErrorKind::InvalidArgument, "The test takes {} constant, and has {}",
         is_unary(op) ? "no" : "one", test.literals.size());
  }
  if (type.kind == TypeKind::Unknown) return {passes_null(op)};
  if (op == Op::IsNull || op == Op::NotNull) return make_test(field, op);
  // What can be partitioned by identity is what has an order.
  if (!Transform().accepts(type))
    fail(ErrorKind::InvalidArgument, "A column of type {} can only be tested for null",
         to_string(type));
  if (op == Op::IsNan || op == Op::NotNan) {
    if (!type.is_floating())
      fail(ErrorKind::InvalidArgument, "A column of type {} cannot be tested for NaN",
           to_string(type));
    return make_test(field, op);
  }
  if (op == Op::StartsWith || op == Op::NotStartsWith) {
    if (type.kind != TypeKind::String)
      fail(ErrorKind::InvalidArgument, "LIKE needs a string column, not one of type {}",
           to_string(type));
    return make_test(field, op, {*place(test.literals.front(), type).floor});
  }
  return is_ordering(op) ? bind_ordering(field, op, test.literals.front())
                         : bind_membership(field, test);
}

Filter bind_test(const Predicate::Test& test, const Schema& schema, bool negated) {
  const Field& field = schema.field(test.column);
  const std::vector<const Field*> chain = schema.ancestry(field.id);
  const std::string name = schema.name_of(field.id);
  if (is_repeated(chain))
    fail(ErrorKind::InvalidArgument, "Cannot filter on '{}': it is inside a list or a map", name);
  Filter filter = with_context({.field = name}, [&] { return bind_to_field(test, field); });
  if (negated) filter = negate(filter);
  if (is_nullable(chain)) return filter;
  return replace_tests(filter, [](const Filter::Test& part) {
    return part.op == Op::IsNull || part.op == Op::NotNull ? Filter{part.op == Op::NotNull}
                                                           : Filter{part};
  });
}

// Negation travels down to the tests, where it is known whether a column can be null.
Filter bind_node(const Predicate& predicate, const Schema& schema, bool negated) {
  const auto junction = [&](const std::vector<Predicate>& operands, bool is_and, bool negate_each) {
    std::vector<Filter> bound;
    for (const Predicate& operand : operands)
      bound.push_back(bind_node(operand, schema, negate_each));
    return is_and != negate_each ? all_of(std::move(bound)) : any_of(std::move(bound));
  };
  return std::visit(
      Overloaded{
          [&](bool constant) { return Filter{constant != negated}; },
          [&](const Predicate::Test& test) { return bind_test(test, schema, negated); },
          [&](const Predicate::And& all) { return junction(all.operands, true, negated); },
          [&](const Predicate::Or& any) { return junction(any.operands, false, negated); },
          [&](const Predicate::Not& inner) { return junction(inner.operand, true, !negated); },
      },
      predicate.node);
}

}  // namespace

Filter bind_predicate(const Predicate& predicate, const Schema& schema) {
  return bind_node(predicate, schema, false);
}

}  // namespace bergy
