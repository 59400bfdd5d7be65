#include "plan/range_index.h"

#include <algorithm>
#include <numeric>

namespace bergy {
namespace {

bool is_open(const ValueView& end) { return std::holds_alternative<std::monostate>(end); }

bool reaches(const ValueView& upper, const ValueView& lower) {
  return is_open(upper) || compare(lower, upper) <= 0;
}

}  // namespace

bool ValueRange::overlaps(const ValueRange& other) const {
  return reaches(upper, other.lower) && reaches(other.upper, lower);
}

void RangeIndex::add(ValueRange range, int64_t sequence_number, size_t id) {
  items_.push_back({.range = range, .sequence_number = sequence_number, .id = id});
}

void RangeIndex::seal() {
  std::ranges::sort(items_, [](const Item& a, const Item& b) {
    const std::strong_ordering order = compare(a.range.lower, b.range.lower);
    return order != 0 ? order < 0 : a.sequence_number < b.sequence_number;
  });
  if (!items_.empty()) summarize(0, items_.size());
}

const RangeIndex::Item& RangeIndex::summarize(size_t begin, size_t end) {
  const size_t middle = std::midpoint(begin, end);
  Item& root = items_[middle];
  root.hull = {.lower = items_[begin].range.lower, .upper = root.range.upper};
  root.max_sequence_number = root.sequence_number;
  const auto include = [&](const Item& child) {
    if (is_open(child.hull.upper) || !reaches(root.hull.upper, child.hull.upper)) {
      root.hull.upper = child.hull.upper;
    }
    root.max_sequence_number = std::max(root.max_sequence_number, child.max_sequence_number);
  };
  if (begin < middle) include(summarize(begin, middle));
  if (middle + 1 < end) include(summarize(middle + 1, end));
  return root;
}

void RangeIndex::find(const ValueRange& range, int64_t min_sequence_number,
                      std::vector<size_t>& ids) const {
  search(0, items_.size(), range, min_sequence_number, ids);
}

void RangeIndex::search(size_t begin, size_t end, const ValueRange& range,
                        int64_t min_sequence_number, std::vector<size_t>& ids) const {
  if (begin == end) return;
  const size_t middle = std::midpoint(begin, end);
  const Item& root = items_[middle];
  if (root.max_sequence_number < min_sequence_number || !root.hull.overlaps(range)) return;
  if (root.sequence_number >= min_sequence_number && root.range.overlaps(range))
    ids.push_back(root.id);
  search(begin, middle, range, min_sequence_number, ids);
  search(middle + 1, end, range, min_sequence_number, ids);
}

}  // namespace bergy
