#pragma once

#include <cstdint>
#include <vector>

#include "format/value.h"

namespace bergy {

// Both ends are included. A null end is open.
struct ValueRange {
  ValueView lower;
  ValueView upper;

  bool overlaps(const ValueRange& other) const;
};

// Finds, among ranges that each carry a sequence number, those that overlap a range and are recent
// enough, without visiting the others. Borrows the bytes of the ranges.
class RangeIndex {
 public:
  void add(ValueRange range, int64_t sequence_number, size_t id);
  // Call after the last `add`.
  void seal();
  // Appends to `ids`, in no particular order.
  void find(const ValueRange& range, int64_t min_sequence_number, std::vector<size_t>& ids) const;

 private:
  // Sorted by lower end, the items are a balanced tree: the middle of any span is its root.
  struct Item {
    ValueRange range;
    int64_t sequence_number = 0;
    size_t id = 0;
    // Over the item and those below it in the tree.
    ValueRange hull;
    int64_t max_sequence_number = 0;
  };

  const Item& summarize(size_t begin, size_t end);
  void search(size_t begin, size_t end, const ValueRange& range, int64_t min_sequence_number,
              std::vector<size_t>& ids) const;

  std::vector<Item> items_;
};

}  // namespace bergy
