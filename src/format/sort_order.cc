#include "format/sort_order.h"

#include "base/error.h"
#include "format/limits.h"
#include "format/transform_source.h"

namespace bergy {
namespace {

// Removes `keyword` from the end of `text`, unless it is all there is.
bool take_last(std::string_view& text, std::string_view keyword) {
  const size_t gap = text.find_last_of(" \t\r\n)");
  if (gap == text.npos || !equals_ignoring_case(text.substr(gap + 1), keyword)) return false;
  text = trim(text.substr(0, gap + 1));
  return true;
}

}  // namespace

SortTerm parse_sort_term(std::string_view text) {
  SortTerm sort;
  text = trim(text);
  std::string_view rest = text;
  const bool first = take_last(rest, "first");
  if ((first || take_last(rest, "last")) && take_last(rest, "nulls")) {
    sort.nulls_first = first;
    text = rest;
  }
  sort.descending = take_last(text, "desc");
  if (!sort.descending) take_last(text, "asc");
  sort.term = parse_term(text);
  return sort;
}

SortOrder bind_sort_order(std::span<const SortTerm> terms, const Schema& schema) {
  SortOrder order;
  for (const SortTerm& sort : terms) {
    order.fields.push_back({.source_id = schema.field(sort.term.column).id,
                            .transform = sort.term.transform,
                            .descending = sort.descending,
                            .nulls_first = sort.nulls_first.value_or(!sort.descending)});
  }
  order.id = order.fields.empty() ? 0 : 1;
  validate(order, schema);
  return order;
}

void validate(const SortOrder& order, const Schema& schema) {
  check_key_fields(ErrorKind::InvalidArgument, "a sort order", order.fields.size());
  for (const SortField& field : order.fields) {
    validate_source(schema, field.source_id, field.transform, "sort");
    for (const int32_t id : field.further_source_ids)
      validate_source(schema, id, field.transform, "sort");
  }
}

}  // namespace bergy
