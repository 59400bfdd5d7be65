#include "expr/predicate.h"

#include <array>
#include <utility>

#include "base/overloaded.h"
#include "base/text.h"
#include "expr/junction.h"
#include "expr/literal.h"
#include "expr/op.h"
#include "format/quoting.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

// In the order of `Op`.
constexpr std::array<std::string_view, std::to_underlying(Op::NotStartsWith) + 1> kSpellings = {
    "IS NULL", "IS NOT NULL", "IS NAN", "IS NOT NAN", "<",      "<=",   ">",
    ">=",      "=",           "!=",     "IN",         "NOT IN", "LIKE", "NOT LIKE"};

std::string print_column(const ColumnPath& column) {
  std::vector<std::string> parts;
  for (const std::string& part : column)
    parts.push_back(is_word(part) && !is_reserved_word(part) ? part : quote(part, '"'));
  return join(parts, ".");
}

std::string print_pattern(const Literal& prefix) {
  std::string pattern;
  for (const char c : format_value(prefix.type, prefix.value)) {
    if (c == '%' || c == '_' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return quote(pattern + '%', '\'');
}

std::string print_test(const Predicate::Test& test) {
  const bool is_list = test.op == Op::In || test.op == Op::NotIn;
  const bool is_pattern = test.op == Op::StartsWith || test.op == Op::NotStartsWith;
  if (is_list && test.literals.empty()) return test.op == Op::In ? "FALSE" : "TRUE";
  const std::string head =
      format_text("{} {}", print_column(test.column), kSpellings[std::to_underlying(test.op)]);
  if (is_unary(test.op)) return head;
  std::vector<std::string> literals;
  for (const Literal& literal : test.literals)
    literals.push_back(is_pattern ? print_pattern(literal) : to_string(literal));
  return head + (is_list ? " (" + join(literals, ", ") + ')' : ' ' + join(literals, ", "));
}

std::string print_junction(const std::vector<Predicate>& operands, bool is_and) {
  if (operands.empty()) return is_and ? "TRUE" : "FALSE";
  std::vector<std::string> parts;
  for (const Predicate& operand : operands) {
    const bool is_compound = std::holds_alternative<Predicate::And>(operand.node) ||
                             std::holds_alternative<Predicate::Or>(operand.node);
    parts.push_back(is_compound ? '(' + to_string(operand) + ')' : to_string(operand));
  }
  return join(parts, is_and ? " AND " : " OR ");
}

}  // namespace

Predicate all_of(std::vector<Predicate> operands) {
  return make_junction<Predicate::And>(std::move(operands));
}

Predicate any_of(std::vector<Predicate> operands) {
  return make_junction<Predicate::Or>(std::move(operands));
}

Predicate negate(Predicate operand) {
  if (const bool* constant = std::get_if<bool>(&operand.node)) return Predicate(!*constant);
  if (auto* inner = std::get_if<Predicate::Not>(&operand.node))
    return all_of(std::move(inner->operand));
  Predicate::Not negation;
  negation.operand.push_back(std::move(operand));
  return Predicate(std::move(negation));
}

std::string to_string(const Predicate& predicate) {
  return std::visit(
      Overloaded{
          [](bool constant) -> std::string { return constant ? "TRUE" : "FALSE"; },
          [](const Predicate::Test& test) { return print_test(test); },
          [](const Predicate::And& all) { return print_junction(all.operands, true); },
          [](const Predicate::Or& any) { return print_junction(any.operands, false); },
          [](const Predicate::Not& negation) {
            return "NOT (" + to_string(all_of(negation.operand)) + ')';
          },
      },
      predicate.node);
}

}  // namespace bergy
