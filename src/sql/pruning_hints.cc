#include "sql/pruning_hints.h"

#include <bit>

#include "sql/plan_json.h"
#include "sql/scan_use.h"

namespace bergy::sql {
namespace {

// DuckDB writes NaN and Infinity bare, which JSON does not allow. As nulls they give no hint.
std::string without_special_numbers(std::string_view plan) {
  std::string json;
  bool in_string = false;
  while (!plan.empty()) {
    size_t length = in_string && plan[0] == '\\' ? 2 : 1;
    std::string_view piece = plan.substr(0, length);
    if (plan[0] == '"') in_string = !in_string;
    for (const std::string_view special : {"NaN", "Infinity", "-Infinity"}) {
      if (in_string || !plan.starts_with(special)) continue;
      length = special.size();
      piece = "null";
    }
    json += piece;
    plan.remove_prefix(std::min(length, plan.size()));
  }
  return json;
}

std::optional<Int128> wide_integer(const Json& json) {
  if (const auto narrow = get<int64_t>(json)) return *narrow;
  const auto upper = get<int64_t>(json["upper"]);
  const auto lower = get<uint64_t>(json["lower"]);
  if (!upper || !lower) return std::nullopt;
  return (Int128{*upper} << 64U) | *lower;
}

std::optional<std::string> uuid_bytes(const Json& json) {
  const auto number = wide_integer(json);
  if (!number) return std::nullopt;
  auto bytes = std::bit_cast<std::array<char, 16>>(*number);
  std::ranges::reverse(bytes);
  bytes[0] ^= '\x80';
  return std::string(bytes.data(), bytes.size());
}

// From text in which some bytes are written as \xAB.
std::optional<std::string> blob_bytes(const Json& json) {
  auto rest = get<std::string_view>(json);
  if (!rest) return std::nullopt;
  std::string bytes;
  while (!rest->empty()) {
    const bool escaped = rest->starts_with("\\x") && rest->size() >= 4;
    const auto byte = escaped ? from_hex(rest->substr(2, 2)) : std::string(1, rest->front());
    if (!byte) return std::nullopt;
    bytes += *byte;
    rest->remove_prefix(escaped ? 4 : 1);
  }
  return bytes;
}

// DuckDB has cast a constant to the type of the column that it is compared with.
std::optional<Value> constant(const Json& expression, const Type& type) {
  if (text(expression["expression_class"]) != "BOUND_CONSTANT") return std::nullopt;
  const Json value = expression["value"]["value"];
  switch (type.kind) {
    case TypeKind::Boolean: return get<bool>(value);
    case TypeKind::Int:
    case TypeKind::Long:
    case TypeKind::Date:
    case TypeKind::Time:
    case TypeKind::Timestamp:
    case TypeKind::TimestampTz:
    case TypeKind::TimestampNs:
    case TypeKind::TimestampTzNs: return get<int64_t>(value);
    case TypeKind::Float:
      return get<double>(value).transform([](double x) -> double { return static_cast<float>(x); });
    case TypeKind::Double: return get<double>(value);
    case TypeKind::Decimal: return wide_integer(value);
    case TypeKind::String:
      return get<std::string_view>(value).transform([](auto view) { return std::string(view); });
    case TypeKind::Uuid: return uuid_bytes(value);
    case TypeKind::Binary: return blob_bytes(value);
    case TypeKind::Unknown:
    case TypeKind::Fixed:
    case TypeKind::Variant:
    case TypeKind::Geometry:
    case TypeKind::Geography:
    case TypeKind::Struct:
    case TypeKind::List:
    case TypeKind::Map: break;
  }
  return std::nullopt;
}

struct Column {
  ColumnPath path;
  const Type* type;

  Predicate test(Op op, const std::vector<Value>& values = {}) const {
    Predicate::Test test{.column = path, .op = op};
    for (const Value& value : values) test.literals.push_back({*type, value});
    return Predicate(std::move(test));
  }

  // In SQL NaN is greater than every number, and the two zeros are equal.
  Predicate compare(Op op, const Value& value) const {
    if (!type->is_floating()) {
      return op == Op::NotEq ? all_of({test(Op::NotNull), test(op, {value})}) : test(op, {value});
    }
    const bool is_zero = std::get<double>(value) == 0;
    if (op == Op::Gt || op == Op::GtEq) {
      return any_of({test(op, {is_zero ? Value(-0.0) : value}), test(Op::IsNan)});
    }
    if (op == Op::Lt || op == Op::LtEq) return test(op, {is_zero ? Value(0.0) : value});
    return op == Op::Eq ? one_of({value}) : test(Op::NotNull);
  }

  Predicate one_of(std::vector<Value> values) const {
    const auto is_zero = [](const Value& value) { return std::get<double>(value) == 0; };
    if (type->is_floating() && std::ranges::any_of(values, is_zero)) {
      values.insert(values.end(), {Value(0.0), Value(-0.0)});
    }
    return test(values.size() == 1 ? Op::Eq : Op::In, values);
  }
};

struct Comparison {
  std::string_view name;
  Op op;
  Op mirrored;
};

constexpr auto kComparisons = std::to_array<Comparison>({
    {"COMPARE_EQUAL", Op::Eq, Op::Eq},
    {"COMPARE_NOT_DISTINCT_FROM", Op::Eq, Op::Eq},
    {"COMPARE_NOTEQUAL", Op::NotEq, Op::NotEq},
    {"COMPARE_LESSTHAN", Op::Lt, Op::Gt},
    {"COMPARE_LESSTHANOREQUALTO", Op::LtEq, Op::GtEq},
    {"COMPARE_GREATERTHAN", Op::Gt, Op::Lt},
    {"COMPARE_GREATERTHANOREQUALTO", Op::GtEq, Op::LtEq},
});

// Turns conditions on one occurrence of a scan into predicates that hold wherever they are true.
// What it does not know becomes true, and so does any NOT but that of a column.
class HintMaker {
 public:
  HintMaker(const Schema& schema, const Json& scan)
      : schema_(schema), projected_(elements(scan["column_indexes"])) {}

  // Whether the hints so far also fail wherever their conditions are false or null.
  bool is_exact() const { return is_exact_; }

  std::vector<Predicate> each(const Json& conditions) {
    std::vector<Predicate> hints;
    for (const Json& condition : elements(conditions)) hints.push_back(hint(condition));
    return hints;
  }

 private:
  static bool calls(const Json& expression, std::string_view function) {
    return text(expression["type"]) == "BOUND_FUNCTION" && text(expression["name"]) == function;
  }

  std::optional<Column> find_field(const Json& expression) const {
    if (text(expression["type"]) == "BOUND_REF") {
      // A reference counts the columns that the scan gives, not those that it has.
      const uint64_t place = get<uint64_t>(expression["index"]).value_or(projected_.size());
      if (place >= projected_.size()) return std::nullopt;
      const uint64_t number = get<uint64_t>(projected_[place]["index"]).value_or(0);
      if (number == 0 || number > schema_.fields.size()) return std::nullopt;
      const Field& field = schema_.fields[number - 1];
      return Column{{field.name}, &field.type};
    }
    if (!calls(expression, "struct_extract")) return std::nullopt;
    std::optional<Column> parent = find_field(expression["children"].at(0));
    if (!parent || parent->type->kind != TypeKind::Struct) return std::nullopt;
    // DuckDB takes the first field that matches in any letter case.
    const std::string_view key = text(expression["children"].at(1)["value"]["value"]);
    for (const Field& field : parent->type->fields) {
      if (!equals_ignoring_case(field.name, key)) continue;
      parent->path.push_back(field.name);
      return Column{parent->path, &field.type};
    }
    return std::nullopt;
  }

  std::optional<Column> find_column(const Json& expression) const {
    auto column = find_field(expression);
    if (column && column->type->kind >= TypeKind::Variant) return std::nullopt;
    return column;
  }

  Predicate unknown() {
    is_exact_ = false;
    return {};
  }

  // Tests of floating-point numbers allow for both zeros and for NaN, and so may say too little.
  std::optional<Column> compared_column(const Json& expression) {
    auto column = find_column(expression);
    if (column && column->type->is_floating()) is_exact_ = false;
    return column;
  }

  Predicate compare(const Json& left, Op op, const Json& right) {
    const auto column = compared_column(left);
    const auto value = column ? constant(right, *column->type) : std::nullopt;
    return value ? column->compare(op, *value) : unknown();
  }

  Predicate test(const Json& operand, Op op) {
    const auto column = find_column(operand);
    return column ? column->test(op) : unknown();
  }

  Predicate has_truth(const Json& operand, bool truth) {
    const auto column = find_column(operand);
    const bool is_boolean = column && column->type->kind == TypeKind::Boolean;
    return is_boolean ? column->test(Op::Eq, {truth}) : unknown();
  }

  Predicate membership(const std::vector<Json>& operands, bool negated) {
    const auto column = operands.size() > 1 ? compared_column(operands[0]) : std::nullopt;
    if (!column) return unknown();
    std::vector<Value> values;
    for (const Json& operand : std::span(operands).subspan(1)) {
      const auto value = constant(operand, *column->type);
      if (!value) return unknown();
      values.push_back(*value);
    }
    if (!negated) return column->one_of(std::move(values));
    if (column->type->is_floating()) return unknown();
    return all_of({column->test(Op::NotNull), column->test(Op::NotIn, values)});
  }

  Predicate between(const Json& condition) {
    const auto op = [&](std::string_view flag, Op strict, Op inclusive) {
      return get<bool>(condition[flag]).value_or(true) ? inclusive : strict;
    };
    return all_of(
        {compare(condition["input"], op("lower_inclusive", Op::Gt, Op::GtEq), condition["lower"]),
         compare(condition["input"], op("upper_inclusive", Op::Lt, Op::LtEq), condition["upper"])});
  }

  Predicate hint(const Json& condition) {
    const std::string_view type = text(condition["type"]);
    const Json operands = condition["children"];
    for (const Comparison& comparison : kComparisons) {
      if (type != comparison.name) continue;
      return find_column(condition["left"])
                 ? compare(condition["left"], comparison.op, condition["right"])
                 : compare(condition["right"], comparison.mirrored, condition["left"]);
    }
    if (type == "CONJUNCTION_AND") return all_of(each(operands));
    if (type == "CONJUNCTION_OR") return any_of(each(operands));
    if (type == "COMPARE_BETWEEN") return between(condition);
    if (type == "COMPARE_IN") return membership(elements(operands), false);
    if (type == "COMPARE_NOT_IN") return membership(elements(operands), true);
    if (type == "OPERATOR_IS_NULL") return test(operands.at(0), Op::IsNull);
    if (type == "OPERATOR_IS_NOT_NULL") return test(operands.at(0), Op::NotNull);
    if (calls(condition, "prefix") || calls(condition, "starts_with")) {
      return compare(operands.at(0), Op::StartsWith, operands.at(1));
    }
    if (calls(condition, "isnan")) return test(operands.at(0), Op::IsNan);
    if (type == "OPERATOR_NOT") return has_truth(operands.at(0), false);
    return has_truth(condition, true);
  }

  const Schema& schema_;
  std::vector<Json> projected_;
  bool is_exact_ = true;
};

bool is_scan(const Json& node) {
  return text(node["type"]) == "LOGICAL_GET" && text(node["name"]) == kScanFunction;
}

// One scan can occur several times, each under a filter of its own.
struct Occurrences {
  std::vector<Predicate> hints;
  std::vector<ScanUse> uses;
};

// `path` leads from the plan's root to the node to search.
void collect(std::vector<Json>& path, const ScanRegistry::Scans& scans,
             std::map<int64_t, Occurrences>& found) {
  const Json node = path.back();
  for (const Json& child : elements(node["children"])) {
    path.push_back(child);
    collect(path, scans, found);
    path.pop_back();
  }
  if (!is_scan(node)) return;
  const auto scan = scans.find(get<int64_t>(node["parameters"].at(0)["value"]).value_or(0));
  if (scan == scans.end()) return;
  const Json& parent = path[path.size() - 2];
  const bool is_filtered = text(parent["type"]) == "LOGICAL_FILTER";
  HintMaker maker(scan->second->schema(), node);
  Occurrences& occurrences = found[scan->first];
  occurrences.hints.push_back(is_filtered ? all_of(maker.each(parent["expressions"]))
                                          : Predicate());
  occurrences.uses.push_back(find_use(path, scan->second->schema(), maker.is_exact()));
}

std::string optimised_plan(Engine& engine, const SqlText& sql) {
  // This optimiser turns a long IN list into a join.
  const std::string disabled = engine.execute("SELECT current_setting('disabled_optimizers')");
  const auto disable = [&](const std::string& names) {
    engine.execute("SET disabled_optimizers = " + quote_string(names));
  };
  disable("in_clause," + disabled);
  std::string plan = engine.execute(
      format_text("SELECT json_serialize_plan({}, optimize := true)", quote_string(sql.text())));
  disable(disabled);
  return without_special_numbers(plan);
}

}  // namespace

void set_pruning_hints(Engine& engine, const SqlText& sql) {
  const ScanRegistry::Scans& scans = engine.scans().scans();
  const std::string json = optimised_plan(engine, sql);
  simdjson::dom::parser parser;
  // A statement that DuckDB cannot serialise has no plans, and its scans read everything.
  const Json plans = parser.parse(json)["plans"];
  std::map<int64_t, Occurrences> found;
  for (const Json& plan : elements(plans)) {
    std::vector path{plans, plan};
    collect(path, scans, found);
  }
  for (const auto& [id, scan] : scans) {
    scan->set_use(std::nullopt);
    if (found.contains(id)) {
      scan->set_hint(any_of(std::move(found[id].hints)));
      scan->set_use(combine_uses(found[id].uses));
    } else if (elements(plans).empty() && sql.text().contains(scan_call(id))) {
      scan->set_hint({});
    }
  }
}

std::optional<Predicate> exact_filter(Engine& engine, const TableScan& scan, const SqlText& sql) {
  const std::string json = optimised_plan(engine, sql);
  simdjson::dom::parser parser;
  Json node = parser.parse(json)["plans"].at(0);
  while (text(node["type"]) == "LOGICAL_PROJECTION") node = node["children"].at(0);
  if (is_scan(node)) return Predicate();
  const Json source = node["children"].at(0);
  if (text(node["type"]) != "LOGICAL_FILTER" || !is_scan(source)) return std::nullopt;
  HintMaker maker(scan.schema(), source);
  Predicate filter = all_of(maker.each(node["expressions"]));
  return maker.is_exact() ? std::optional(std::move(filter)) : std::nullopt;
}

}  // namespace bergy::sql
