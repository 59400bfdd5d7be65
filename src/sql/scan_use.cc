#include "sql/scan_use.h"

#include <algorithm>
#include <ranges>

namespace bergy::sql {
namespace {

// For each column that an operator gives, the table's field that it is, unchanged; else null.
using Columns = std::vector<const Field*>;

bool is(const Json& node, std::string_view type) { return text(node["type"]) == type; }

const Field* column_at(const Columns& columns, const Json& index) {
  const uint64_t place = get<uint64_t>(index).value_or(columns.size());
  return place < columns.size() ? columns[place] : nullptr;
}

const Field* field_of(const Columns& columns, const Json& expression) {
  return is(expression, "BOUND_REF") ? column_at(columns, expression["index"]) : nullptr;
}

Columns columns_of_scan(const Json& scan, const Schema& schema) {
  Columns declared{nullptr};
  for (const Field& field : schema.fields) declared.push_back(&field);
  Columns given;
  for (const Json& column : elements(scan["column_indexes"]))
    given.push_back(column_at(declared, column["index"]));
  return given;
}

Columns columns_of_filter(const Json& filter, const Columns& input) {
  Columns given;
  for (const Json& index : elements(filter["projection_map"]))
    given.push_back(column_at(input, index));
  return given.empty() ? input : given;
}

Columns columns_of_projection(const Json& projection, const Columns& input) {
  Columns given;
  for (const Json& expression : elements(projection["expressions"]))
    given.push_back(field_of(input, expression));
  return given;
}

// Anything else could fail on, or have an effect for, a row that the table does not hold.
bool only_passes_on(const Json& projection) {
  return std::ranges::all_of(elements(projection["expressions"]), [](const Json& expression) {
    return is(expression, "BOUND_REF") || is(expression, "VALUE_CONSTANT");
  });
}

// Of the rows that are given and those that are passed over.
std::optional<int64_t> rows_for_limit(const Json& limit) {
  const auto constant = [](const Json& count) {
    const auto rows =
        is(count, "CONSTANT_VALUE") ? get<int64_t>(count["constant_integer"]) : std::nullopt;
    return rows < INT64_MAX / 2 ? rows : std::nullopt;
  };
  const std::optional<int64_t> given = constant(limit["limit_val"]);
  const std::optional<int64_t> passed =
      is(limit["offset_val"], "UNSET") ? 0 : constant(limit["offset_val"]);
  return given && passed ? std::optional(*given + *passed) : std::nullopt;
}

bool add_need(AggregateNeeds& needs, const Json& aggregate, const Columns& input) {
  const auto is_absent = [&](std::string_view part) {
    return !get<simdjson::dom::object>(aggregate[part]);
  };
  if (text(aggregate["aggregate_type"]) != "NON_DISTINCT" || !is_absent("filter") ||
      !is_absent("order_bys")) {
    return false;
  }
  const std::string_view name = text(aggregate["name"]);
  const std::vector<Json> arguments = elements(aggregate["children"]);
  const bool counts_constant =
      name == "count" && arguments.size() == 1 && is(arguments[0], "VALUE_CONSTANT");
  if (name == "count_star" || counts_constant) {
    needs.counts_rows = true;
    return true;
  }
  const Field* field = arguments.size() == 1 ? field_of(input, arguments[0]) : nullptr;
  if (field == nullptr || (name != "count" && name != "min" && name != "max")) return false;
  (name == "count" ? needs.counted : needs.extremes).push_back(field->id);
  return true;
}

std::optional<AggregateNeeds> needs_of(const Json& node, const Columns& input) {
  AggregateNeeds needs;
  for (const Json& key : elements(node["groups"])) {
    const Field* field = field_of(input, key);
    if (field == nullptr) return std::nullopt;
    needs.keys.push_back(field->id);
  }
  for (const Json& aggregate : elements(node["expressions"])) {
    if (!add_need(needs, aggregate, input)) return std::nullopt;
  }
  return needs;
}

bool may_stop_early(std::span<const Json> path) {
  for (const Json& node : std::views::reverse(path)) {
    if (is(node, "LOGICAL_LIMIT")) return true;
    for (const std::string_view takes_all : {"LOGICAL_AGGREGATE_AND_GROUP_BY", "LOGICAL_DISTINCT",
                                             "LOGICAL_ORDER_BY", "LOGICAL_TOP_N"}) {
      if (is(node, takes_all)) return false;
    }
  }
  return false;
}

}  // namespace

ScanUse find_use(std::span<const Json> path, const Schema& schema, bool filter_is_exact) {
  ScanUse use{.may_stop_early = may_stop_early(path)};
  Columns columns = columns_of_scan(path.back(), schema);
  for (const Field* field : columns) {
    if (field != nullptr) use.fields.insert(field->id);
  }
  if (!filter_is_exact) return use;

  // The first of the path is no operator, so this stops there at the latest.
  auto above = path.rbegin() + 1;
  if (is(*above, "LOGICAL_FILTER")) columns = columns_of_filter(*above++, columns);
  bool is_unchanged = true;
  for (; is(*above, "LOGICAL_PROJECTION"); ++above) {
    is_unchanged = is_unchanged && only_passes_on(*above);
    columns = columns_of_projection(*above, columns);
  }
  if (is(*above, "LOGICAL_LIMIT")) use.limit = rows_for_limit(*above);
  if (is(*above, "LOGICAL_AGGREGATE_AND_GROUP_BY") && is_unchanged)
    use.aggregates = needs_of(*above, columns);
  return use;
}

ScanUse combine_uses(std::span<const ScanUse> uses) {
  if (uses.size() == 1) return uses[0];
  ScanUse all;
  for (const ScanUse& use : uses) {
    all.fields.insert_range(use.fields);
    all.may_stop_early = all.may_stop_early || use.may_stop_early;
  }
  return all;
}

}  // namespace bergy::sql
