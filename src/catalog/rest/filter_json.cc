#include "catalog/rest/filter_json.h"

#include <algorithm>
#include <array>

#include "base/overloaded.h"
#include "expr/filter_tree.h"
#include "expr/op.h"
#include "format/json_parts.h"

namespace bergy::rest {
namespace {

// Java orders zeros, NaN and UUIDs in its own way, and a name with a dot could be a path.
bool is_portable(const Filter::Test& test, const Schema& schema) {
  using enum TypeKind;
  constexpr std::array kKinds{Boolean, Int, Long, Decimal, Date, Timestamp, TimestampTz, String};
  const Field* field = schema.find(test.field_id);
  if (field == nullptr || field->type != test.type ||
      !std::ranges::contains(kKinds, test.type.kind)) {
    return false;
  }
  const auto is_text = [](const Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    return text == nullptr || is_utf8(*text);
  };
  const auto has_dot = [](const Field* part) { return part->name.contains('.'); };
  return std::ranges::all_of(test.values, is_text) &&
         std::ranges::none_of(schema.ancestry(test.field_id), has_dot);
}

void write_test(JsonWriter& out, const Filter::Test& test, const Schema& schema) {
  std::string term;
  for (const Field* part : schema.ancestry(test.field_id)) {
    term += (term.empty() ? "" : ".") + part->name;
  }
  const auto write_one = [&](JsonWriter& to, const Value& value) {
    write_value(to, test.type, value);
  };
  out.object([&] {
    out.member("type", kRestOpNames[std::to_underlying(test.op)]);
    out.member("term", term);
    if (test.op == Op::In || test.op == Op::NotIn) {
      out.key("values").array(test.values, write_one);
    } else if (!is_unary(test.op)) {
      write_one(out.key("value"), test.values.front());
    }
  });
}

void write_node(JsonWriter& out, const Filter& filter, const Schema& schema);

// The protocol's junctions take two operands. Halving keeps a long one shallow.
void write_junction(JsonWriter& out, std::string_view type, std::span<const Filter> operands,
                    const Schema& schema) {
  if (operands.size() == 1) return write_node(out, operands.front(), schema);
  out.object([&] {
    out.member("type", type);
    write_junction(out.key("left"), type, operands.first(operands.size() / 2), schema);
    write_junction(out.key("right"), type, operands.subspan(operands.size() / 2), schema);
  });
}

void write_node(JsonWriter& out, const Filter& filter, const Schema& schema) {
  std::visit(
      Overloaded{[&](bool constant) { out.value(constant); },
                 [&](const Filter::Test& test) { write_test(out, test, schema); },
                 [&](const Filter::And& all) { write_junction(out, "and", all.operands, schema); },
                 [&](const Filter::Or& any) { write_junction(out, "or", any.operands, schema); }},
      filter.node);
}

}  // namespace

void write_filter(JsonWriter& out, const Filter& filter, const Schema& schema) {
  const Filter portable = replace_tests(filter, [&](const Filter::Test& test) {
    return is_portable(test, schema) ? Filter{test} : Filter{};
  });
  write_node(out, portable, schema);
}

}  // namespace bergy::rest
