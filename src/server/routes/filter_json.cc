#include "server/routes/filter_json.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "expr/literal.h"
#include "expr/op.h"
#include "format/json_parts.h"

namespace bergy::server {
namespace {

using Kind = Json::Kind;
using Node = decltype(Predicate::node);

std::string_view type_of(const Json& json) {
  return json.kind == Kind::Object ? json["type"].view() : "";
}

bool is_literal(const Json& json) {
  return json.kind != Kind::Object || type_of(json) == "literal";
}

// What the operator becomes when its operands change places, if there is such an operator.
std::optional<Op> mirrored(Op op) {
  if (op == Op::Lt) return Op::Gt;
  if (op == Op::LtEq) return Op::GtEq;
  if (op == Op::Gt) return Op::Lt;
  if (op == Op::GtEq) return Op::LtEq;
  return op == Op::Eq || op == Op::NotEq ? std::optional(op) : std::nullopt;
}

// Null for what is not plainly a column. Only the older "term" spells a column as a string.
const Field* column_of(const Json& json, const ScanNames& names) {
  if (json.name == "term" && json.kind == Kind::String) return &names.field(json.view());
  if (type_of(json) != "reference") return nullptr;
  if (const Json* id = json.find("id")) {
    if (const Field* field = names.schema.find(id->int32())) return field;
    fail(ErrorKind::InvalidArgument, "there is no column with the id {}", id->int32());
  }
  return &names.field((json.find("name") != nullptr ? json["name"] : json["term"]).view());
}

Literal read_literal(const Json& json, const Type& type) {
  if (type_of(json) == "literal") {
    const Json* stated = json.find("data-type");
    return read_literal(json["value"], stated ? parse_primitive_type(stated->view()) : type);
  }
  // It may lie beyond the column's range.
  const bool is_integer = type.kind == TypeKind::Int || type.kind == TypeKind::Long;
  if (json.kind == Kind::Number && (is_integer || type.kind == TypeKind::Decimal)) {
    if (std::optional<Literal> number = parse_number(json.token)) return *std::move(number);
  }
  if (json.kind == Kind::String && (type.kind == TypeKind::Decimal || type.is_floating())) {
    return {{.kind = TypeKind::String}, json.text()};
  }
  return {type, read_value(json, type)};
}

std::vector<Literal> read_literals(const Json& json, const Type& column) {
  const bool is_typed = type_of(json) == "literals";
  const Type type = is_typed ? parse_primitive_type(json["data-type"].view()) : column;
  return (is_typed ? json["values"] : json).map([&](const Json& item) {
    return read_literal(item, type);
  });
}

// Nothing for a test that is not of a column against constants.
std::optional<Predicate::Test> read_test(const Json& json, std::optional<Op> op,
                                         const ScanNames& names) {
  const bool is_set = op == Op::In || op == Op::NotIn;
  const bool is_comparison = !is_set && !is_unary(*op);
  const Json* subject = json.find("term");
  const Json* constant = nullptr;
  if (subject != nullptr) {
    if (is_comparison) constant = &json["value"];
  } else if (is_comparison) {
    subject = &json["left"];
    constant = &json["right"];
    if (is_literal(*subject)) {
      std::swap(subject, constant);
      op = mirrored(*op);
    }
  } else {
    subject = &json["child"];
  }
  const Field* field = column_of(*subject, names);
  if (field == nullptr || !op || (constant != nullptr && !is_literal(*constant)))
    return std::nullopt;

  Predicate::Test test{.op = *op};
  for (const Field* level : names.schema.ancestry(field->id)) test.column.push_back(level->name);
  if (constant != nullptr) test.literals = {read_literal(*constant, field->type)};
  if (is_set) test.literals = read_literals(json["values"], field->type);
  return test;
}

// A test that cannot be judged becomes `unjudged`, which is what lets the whole match more.
Predicate read_predicate(const Json& json, const ScanNames& names, bool unjudged) {
  if (json.kind == Kind::Boolean) return Predicate(Node(json.boolean()));
  const std::string type = to_lower(json["type"].view());
  if (type == "true" || type == "false") return Predicate(Node(type == "true"));
  if (type == "literal") return Predicate(Node(json["value"].boolean()));
  if (type == "not") return negate(read_predicate(json["child"], names, !unjudged));
  if (type == "and" || type == "or") {
    std::vector<Predicate> operands;
    operands.push_back(read_predicate(json["left"], names, unjudged));
    operands.push_back(read_predicate(json["right"], names, unjudged));
    return type == "and" ? all_of(std::move(operands)) : any_of(std::move(operands));
  }
  const auto* name = std::ranges::find(kRestOpNames, type);
  if (name == kRestOpNames.end()) fail(ErrorKind::InvalidArgument, "'{}' is not a predicate", type);
  std::optional<Predicate::Test> test =
      read_test(json, static_cast<Op>(name - kRestOpNames.begin()), names);
  return test ? Predicate(Node(*std::move(test))) : Predicate(Node(unjudged));
}

}  // namespace

const Field& ScanNames::field(std::string_view name) const {
  try {
    const Field& found = schema.field(schema.resolve(name));
    const std::string exact = schema.name_of(found.id);
    if (is_case_sensitive && exact != name && equals_ignoring_case(exact, name)) {
      fail(ErrorKind::InvalidArgument, "there is no column '{}', though there is '{}'", name,
           exact);
    }
    return found;
  } catch (const Error& error) {
    throw Error(ErrorKind::InvalidArgument, error.message(), error.context());
  }
}

Filter read_filter(const Json& json, const ScanNames& names) {
  return bind_predicate(read_predicate(json, names, true), names.schema);
}

}  // namespace bergy::server
