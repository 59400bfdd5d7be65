#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "format/partition_spec.h"

namespace bergy {

struct SortField {
  int32_t source_id = 0;
  Transform transform;
  bool descending = false;
  bool nulls_first = true;
  // The arguments after the first, which only an unknown transform has.
  std::vector<int32_t> further_source_ids;

  bool operator==(const SortField&) const = default;
};

// Id 0 is the order without fields.
struct SortOrder {
  int32_t id = 0;
  std::vector<SortField> fields;

  bool operator==(const SortOrder&) const = default;
};

struct SortTerm {
  Term term;
  bool descending = false;
  std::optional<bool> nulls_first;  // By default first when ascending, last when descending.
};

// "id", "bucket(16, id) DESC NULLS LAST".
SortTerm parse_sort_term(std::string_view text);

// The table gives the order its id.
SortOrder bind_sort_order(std::span<const SortTerm> terms, const Schema& schema);
void validate(const SortOrder& order, const Schema& schema);

}  // namespace bergy
