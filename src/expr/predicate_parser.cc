#include <algorithm>
#include <array>

#include "base/error.h"
#include "expr/literal.h"
#include "expr/predicate.h"
#include "format/quoting.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

// Everything that walks a predicate recurses, on threads with small stacks too.
constexpr int kMaxDepth = 128;
constexpr size_t kExcerptLength = 30;

struct Comparison {
  std::string_view symbol;
  Op op;
  Op mirrored;  // With the constant on the left.
};

// Longer symbols come before their prefixes.
constexpr std::array<Comparison, 8> kComparisons = {{{"<=", Op::LtEq, Op::GtEq},
                                                     {">=", Op::GtEq, Op::LtEq},
                                                     {"<>", Op::NotEq, Op::NotEq},
                                                     {"!=", Op::NotEq, Op::NotEq},
                                                     {"==", Op::Eq, Op::Eq},
                                                     {"=", Op::Eq, Op::Eq},
                                                     {"<", Op::Lt, Op::Gt},
                                                     {">", Op::Gt, Op::Lt}}};

Predicate make_test(ColumnPath column, Op op, std::vector<Literal> literals = {}) {
  return Predicate(Predicate::Test{std::move(column), op, std::move(literals)});
}

Literal boolean_literal(bool value) { return {{TypeKind::Boolean}, value}; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(trim(text)) {}

  Predicate parse() {
    if (rest_.empty()) return {};
    Predicate predicate = disjunction();
    if (!rest_.empty()) expected("AND, OR or the end");
    return predicate;
  }

 private:
  Predicate disjunction() {
    std::vector<Predicate> operands;
    do operands.push_back(conjunction());
    while (take_keyword("or"));
    return any_of(std::move(operands));
  }

  Predicate conjunction() {
    std::vector<Predicate> operands;
    do operands.push_back(negation());
    while (take_keyword("and"));
    return all_of(std::move(operands));
  }

  Predicate negation() {
    bool negated = false;
    while (take_keyword("not")) negated = !negated;
    Predicate operand = take("(") ? group() : test();
    return negated ? negate(std::move(operand)) : std::move(operand);
  }

  Predicate group() {
    if (++depth_ > kMaxDepth) expected(format_text("at most {} levels of parentheses", kMaxDepth));
    Predicate inner = disjunction();
    require(")");
    --depth_;
    return inner;
  }

  Predicate test() {
    if (std::optional<Literal> left = take_literal()) {
      if (const Comparison* comparison = take_comparison())
        return make_test(column(), comparison->mirrored, {std::move(*left)});
      if (const bool* constant = std::get_if<bool>(&left->value)) return Predicate(*constant);
      expected("a comparison");
    }
    ColumnPath path = column();
    if (rest_.starts_with('(')) return call(path);
    if (const Comparison* comparison = take_comparison())
      return make_test(std::move(path), comparison->op, {literal()});
    if (take_keyword("is")) return state(std::move(path));
    const bool negated = take_keyword("not");
    if (take_keyword("in")) return make_test(std::move(path), negated ? Op::NotIn : Op::In, list());
    if (take_keyword("like")) return like(std::move(path), negated);
    if (take_keyword("between")) return negated ? negate(between(path)) : between(path);
    if (negated) expected("IN, LIKE or BETWEEN");
    return make_test(std::move(path), Op::Eq, {boolean_literal(true)});
  }

  Predicate call(const ColumnPath& function) {
    if (function.size() != 1 || !equals_ignoring_case(function.front(), "isnan")) {
      expected("a comparison",
               "The only function is isnan. Compare the column itself: partitions are pruned from "
               "that.");
    }
    require("(");
    ColumnPath path = column();
    require(")");
    return make_test(std::move(path), Op::IsNan);
  }

  Predicate state(ColumnPath path) {
    const bool negated = take_keyword("not");
    if (take_keyword("null")) return make_test(std::move(path), negated ? Op::NotNull : Op::IsNull);
    if (take_keyword("nan")) return make_test(std::move(path), negated ? Op::NotNan : Op::IsNan);
    const bool truth = take_keyword("true");
    if (!truth && !take_keyword("false")) expected("NULL, NAN, TRUE or FALSE");
    return make_test(std::move(path), negated ? Op::NotEq : Op::Eq, {boolean_literal(truth)});
  }

  Predicate between(const ColumnPath& path) {
    std::vector<Predicate> ends;
    ends.push_back(make_test(path, Op::GtEq, {literal()}));
    if (!take_keyword("and")) expected("AND");
    ends.push_back(make_test(path, Op::LtEq, {literal()}));
    return all_of(std::move(ends));
  }

  Predicate like(ColumnPath path, bool negated) {
    const std::string_view start = rest_;
    if (!rest_.starts_with('\'')) expected("a pattern in single quotes");
    const std::string pattern = quoted();
    std::string prefix;
    size_t i = 0;
    for (; i < pattern.size() && pattern[i] != '%' && pattern[i] != '_'; ++i) {
      if (pattern[i] == '\\' && i + 1 < pattern.size()) ++i;
      prefix += pattern[i];
    }
    if (pattern.find_first_not_of('%', i) != pattern.npos) {
      rest_ = start;
      expected("a prefix such as 'abc%'", R"(For the characters themselves, write \% and \_.)");
    }
    const Op op = i == pattern.size() ? (negated ? Op::NotEq : Op::Eq)
                                      : (negated ? Op::NotStartsWith : Op::StartsWith);
    return make_test(std::move(path), op, {Literal{{TypeKind::String}, std::move(prefix)}});
  }

  std::vector<Literal> list() {
    require("(");
    std::vector<Literal> literals;
    do literals.push_back(literal());
    while (take(","));
    require(")");
    return literals;
  }

  ColumnPath column() {
    ColumnPath path;
    do {
      const std::string_view word = next_word();
      if (!rest_.empty() && is_name_quote(rest_.front())) {
        path.push_back(quoted());
      } else if (is_word(word) && (!path.empty() || !is_reserved_word(word))) {
        path.emplace_back(word);
        skip(word.size());
      } else {
        expected("a column",
                 is_word(word) ? "A column named like a keyword goes in double quotes." : "");
      }
    } while (take("."));
    return path;
  }

  Literal literal() {
    if (std::optional<Literal> found = take_literal()) return std::move(*found);
    const std::string word = to_upper(next_word());
    if (word == "NULL" || word == "NAN")
      expected("a constant", format_text("Use IS {0} or IS NOT {0}.", word));
    expected("a constant", rest_.empty() ? "" : "Text goes in single quotes.");
  }

  std::optional<Literal> take_literal() {
    if (rest_.empty()) return std::nullopt;
    if (rest_.front() == '\'') return Literal{{TypeKind::String}, quoted()};
    if (std::string_view("0123456789+-.").contains(rest_.front())) return number();
    if (take_keyword("true")) return boolean_literal(true);
    if (take_keyword("false")) return boolean_literal(false);
    const std::string_view keyword = next_word();
    if (!trim(rest_.substr(keyword.size())).starts_with('\'')) return std::nullopt;
    std::optional<Type> type = literal_type(keyword);
    if (!type) return std::nullopt;
    skip(keyword.size());
    Value value = parse_value(*type, quoted());
    return Literal{std::move(*type), std::move(value)};
  }

  Literal number() {
    size_t end = 1;
    for (; end < rest_.size(); ++end) {
      const char c = rest_[end];
      const bool signs_exponent =
          (c == '+' || c == '-') && (rest_[end - 1] == 'e' || rest_[end - 1] == 'E');
      if (!is_word_character(c) && c != '.' && !signs_exponent) break;
    }
    std::optional<Literal> parsed = parse_number(rest_.substr(0, end));
    if (!parsed) expected("a number");
    skip(end);
    return std::move(*parsed);
  }

  std::string quoted() {
    std::optional<std::string> content = take_quoted(rest_);
    if (!content) expected("a closing quote");
    skip(0);
    return std::move(*content);
  }

  const Comparison* take_comparison() {
    for (const Comparison& comparison : kComparisons) {
      if (take(comparison.symbol)) return &comparison;
    }
    return nullptr;
  }

  std::string_view next_word() const {
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_word_character)};
  }

  bool take_keyword(std::string_view keyword) {
    if (!equals_ignoring_case(next_word(), keyword)) return false;
    skip(keyword.size());
    return true;
  }

  bool take(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    skip(symbol.size());
    return true;
  }

  void require(std::string_view symbol) {
    if (!take(symbol)) expected(quote(symbol, '\''));
  }

  void skip(size_t count) { rest_ = trim(rest_.substr(count)); }

  [[noreturn]] void expected(std::string_view what, std::string hint = "") const {
    const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
    std::string place = "at its end";
    if (!rest_.empty()) {
      const auto before = std::count_if(text_.data(), rest_.data(), starts_character);
      const auto cut = std::find_if(rest_.begin() + std::min(rest_.size(), kExcerptLength),
                                    rest_.end(), starts_character);
      place = format_text("at character {}: {}{}", before + 1, std::string_view(rest_.begin(), cut),
                          cut != rest_.end() ? "..." : "");
    }
    throw Error(ErrorKind::InvalidArgument, format_text("The predicate needs {} {}", what, place),
                {.hint = std::move(hint)});
  }

  std::string_view text_;
  std::string_view rest_;  // Never starts with white space.
  int depth_ = 0;
};

}  // namespace

Predicate::Predicate(std::string_view text) : Predicate(Parser(text).parse()) {}

}  // namespace bergy
