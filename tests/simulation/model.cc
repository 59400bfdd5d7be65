#include "simulation/model.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "base/text.h"

namespace bergy::simulation {
namespace {

// What the statement leaves in place of the rows that have its ids.
Rows replacement(const Statement& statement, const Rows& matching) {
  using enum Statement::Kind;
  Rows rows;
  switch (statement.kind) {
    case Read: return matching;
    case Delete: return {};
    case Increment:
      for (const Row& row : matching) rows.insert({row.id, row.value + statement.value});
      return rows;
    case Append:
      rows = statement.new_rows();
      rows.insert_range(matching);
      return rows;
    case Overwrite:
    case Stream: return statement.new_rows();
    case Upsert:
      for (const Row& row : matching) rows.insert({row.id, statement.value});
      for (const Row& row : statement.new_rows()) {
        if (!rows.contains(row)) rows.insert(row);
      }
      return rows;
  }
  std::unreachable();
}

Rows without(const Rows& rows, const Rows& others) {
  Rows left;
  std::ranges::set_difference(rows, others, std::inserter(left, left.end()));
  return left;
}

}  // namespace

Rows Statement::new_rows() const {
  Rows rows;
  for (int64_t id = first_id; id <= last_id; ++id) rows.insert({id, value});
  return rows;
}

std::optional<std::string> run(const std::vector<Statement>& statements, Tables& tables) {
  for (const Statement& statement : statements) {
    Rows& rows = tables.at(statement.table);
    const auto first = rows.lower_bound({statement.first_id, INT64_MIN});
    const auto last = rows.upper_bound({statement.last_id, INT64_MAX});
    const Rows matching(first, last);
    if (statement.seen && *statement.seen != matching) {
      return format_text("'{}' gave {} and not {}", describe(statement), describe(*statement.seen),
                         describe(matching));
    }
    rows.erase(first, last);
    rows.merge(replacement(statement, matching));
  }
  return std::nullopt;
}

std::optional<Row> merge_change(const Rows& before, const Rows& after, Rows& now) {
  for (const Row& row : without(before, after)) {
    if (!now.extract(row)) return row;
  }
  now.merge(without(after, before));
  return std::nullopt;
}

std::string describe(const Rows& rows) {
  std::vector<std::string> texts;
  for (const Row& row : rows) texts.push_back(format_text("{}={}", row.id, row.value));
  return '{' + join(texts, " ") + '}';
}

std::string describe(const Statement& statement) {
  constexpr auto kVerbs = std::to_array<std::string_view>(
      {"read", "delete", "increment", "append", "overwrite", "upsert", "stream"});
  std::string text = format_text("{} {}[{}..{}]", kVerbs[std::to_underlying(statement.kind)],
                                 statement.table, statement.first_id, statement.last_id);
  if (statement.kind > Statement::Kind::Delete) text += format_text(" {}", statement.value);
  return text;
}

}  // namespace bergy::simulation
