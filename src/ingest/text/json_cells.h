#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ingest/rows.h"

// JSON is taken apart one level at a time, and numbers stay as they were written. Readers that
// make types as they go would round them, and refuse a column of mixed types.
namespace bergy::ingest {

inline constexpr int kMostJsonDepth = 32;
// Objects with more keys than this among them cannot be rows or structs.
inline constexpr size_t kMostJsonKeys = 1000;

// What a column of objects, or of arrays, holds. It borrows from them.
struct Members {
  // Cell i has the members from offsets[i] to offsets[i + 1].
  std::vector<int32_t> offsets = {0};
  std::vector<Cell> keys;  // Of objects.
  std::vector<Cell> values;
  // The cells that have a value, but not of the kind wanted or not valid. They have no members.
  std::vector<Fault> faults;
  std::deque<std::string> unescaped;

  size_t parent_of(size_t member) const;
};

// `container` is `Object` or `Array`. Text that holds one will do.
Members split_json(std::span<const Cell> cells, CellKind container);

// A column for each key, in order of first appearance; nothing if there are too many. A key that
// an object repeats is added to the faults.
std::optional<std::vector<CellColumn>> columns_by_key(Members& objects);

// At every depth, for an object or an array.
bool is_valid_json(const Cell& cell, int depth = 0);

}  // namespace bergy::ingest
