#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "format/schema.h"

namespace bergy {

// Logic is two-valued, as the specification has it: `NotEq`, `NotIn` and `NotStartsWith` match
// null, and the four orderings match neither null nor NaN.
enum class Op : uint8_t {
  IsNull,
  NotNull,
  IsNan,
  NotNan,
  Lt,
  LtEq,
  Gt,
  GtEq,
  Eq,
  NotEq,
  In,
  NotIn,
  StartsWith,
  NotStartsWith,
};

// A constant in the type it was written in. Binding converts it to its column's.
struct Literal {
  Type type;
  Value value;
};

// A condition on rows, with columns known by name. The default matches every row.
struct Predicate {
  struct Test {
    ColumnPath column;
    Op op = Op::Eq;
    std::vector<Literal> literals;
  };
  struct And {
    std::vector<Predicate> operands;
  };
  struct Or {
    std::vector<Predicate> operands;
  };
  struct Not {
    std::vector<Predicate> operand;  // Exactly one.
  };

  std::variant<bool, Test, And, Or, Not> node = true;

  Predicate() = default;
  explicit Predicate(std::variant<bool, Test, And, Or, Not> node) : node(std::move(node)) {}
  // Implicit, from text such as "id < 5 AND name LIKE 'a%'". Blank text matches every row.
  // A syntax error points at its place.
  Predicate(std::string_view text);
  Predicate(const std::string& text) : Predicate(std::string_view(text)) {}
  Predicate(const char* text) : Predicate(std::string_view(text)) {}
};

// These fold constants.
Predicate all_of(std::vector<Predicate> operands);
Predicate any_of(std::vector<Predicate> operands);
Predicate negate(Predicate operand);

// Text that parses back to the same condition.
std::string to_string(const Predicate& predicate);

}  // namespace bergy
