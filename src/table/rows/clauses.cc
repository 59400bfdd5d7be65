#include "table/rows/clauses.h"

#include <numeric>

#include "data/conform.h"
#include "table/rows/columns.h"

namespace bergy {
namespace {

std::vector<int> path_to(const Schema& schema, int32_t id) {
  std::vector<int> path;
  const Field* parent = nullptr;
  for (const Field* field : schema.ancestry(id)) {
    if (parent != nullptr && parent->type.kind != TypeKind::Struct) {
      throw Error(ErrorKind::InvalidArgument,
                  format_text("'{}' lies in a list or a map, and cannot be assigned by itself",
                              schema.name_of(id)),
                  {.hint = format_text("Assign the whole of '{}'.", schema.name_of(parent->id))});
    }
    const auto& siblings = parent != nullptr ? parent->type.fields : schema.fields;
    path.push_back(static_cast<int>(field - siblings.data()));
    parent = field;
  }
  return path;
}

bool overlap(const std::vector<int>& a, const std::vector<int>& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return in_a == a.end() || in_b == b.end();
}

}  // namespace

Clauses::Clauses(const Schema& schema, const std::vector<ColumnPath>& columns,
                 std::vector<RowClause> clauses)
    : clauses_(std::move(clauses)) {
  for (const ColumnPath& column : columns) {
    Field& value = values_.fields.emplace_back(schema.field(column));
    value.name = schema.name_of(value.id);
    value.required = false;
    paths_.push_back(path_to(schema, value.id));
  }
  for (const RowClause& clause : clauses_) check(clause);
}

void Clauses::check(const RowClause& clause) const {
  for (size_t i = 0; i < clause.assigns.size(); ++i) {
    const size_t value = clause.assigns[i];
    if (value >= paths_.size()) {
      fail(ErrorKind::InvalidArgument, "a clause assigns column {} of only {}", value,
           paths_.size());
    }
    const std::string& name = values_.fields[value].name;
    if (clause.action == RowAction::Insert && paths_[value].size() > 1) {
      fail(ErrorKind::InvalidArgument, "an insert gives whole columns, and '{}' is part of one",
           name);
    }
    for (const size_t earlier : std::span(clause.assigns).first(i)) {
      if (!overlap(paths_[earlier], paths_[value])) continue;
      fail(ErrorKind::InvalidArgument, "column '{}' is assigned twice", name);
    }
  }
}

bool Clauses::always_replaces(int index) const {
  return std::ranges::all_of(clauses_, [&](const RowClause& clause) {
    return clause.action != RowAction::Update ||
           std::ranges::any_of(clause.assigns,
                               [&](size_t value) { return paths_[value] == std::vector{index}; });
  });
}

Batch Clauses::conform_values(const Batch& given) const {
  if (given->num_columns() != std::ssize(values_.fields)) {
    fail(ErrorKind::InvalidArgument, "{} columns are assigned, but the new values have {}",
         values_.fields.size(), given->num_columns());
  }
  std::vector<std::string> names;
  names.reserve(values_.fields.size());
  for (const Field& field : values_.fields) names.push_back(field.name);
  return conform(value_or_throw(given->RenameColumns(names)), values_);
}

Batch Clauses::inserted_columns(size_t clause, const Batch& values) const {
  const std::vector<size_t>& assigns = clauses_[clause].assigns;
  return value_or_throw(values->SelectColumns(std::vector<int>(assigns.begin(), assigns.end())));
}

void Clauses::assign(arrow::ArrayVector& columns, std::span<const uint32_t> rows,
                     std::span<const int64_t> clauses, const arrow::RecordBatch& values) const {
  for (size_t value = 0; value < paths_.size(); ++value) {
    std::vector<bool> assigns;
    assigns.reserve(clauses_.size());
    for (const RowClause& clause : clauses_) {
      assigns.push_back(std::ranges::contains(clause.assigns, value));
    }
    std::vector<Replacement> replacements;
    for (uint32_t i = 0; i < rows.size(); ++i) {
      if (assigns[clauses[i]]) replacements.push_back({rows[i], i});
    }
    const std::span<const int> path = paths_[value];
    columns[path[0]] = replace_values(columns[path[0]], path.subspan(1),
                                      values.column(static_cast<int>(value)), replacements);
  }
}

RowClause assigning_all(RowAction action, size_t count) {
  RowClause clause{action, std::vector<size_t>(count)};
  std::ranges::iota(clause.assigns, size_t{0});
  return clause;
}

}  // namespace bergy
