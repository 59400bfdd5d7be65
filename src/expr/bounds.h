#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "expr/filter.h"
#include "format/data_file.h"
#include "format/manifest_file.h"

namespace bergy {

// What is known of one column over a set of rows, be it a manifest's, a file's or a row group's.
// The default knows nothing.
struct Bounds {
  // No value other than null or NaN lies outside these. Null when unknown. They need not occur.
  ValueView lower;
  ValueView upper;
  bool may_have_null = true;
  bool may_have_nan = true;
  bool may_have_value = true;  // Other than null or NaN.
};

// Gives the bounds of a test's column. Their bytes must outlive the call that asks.
using BoundsOf = std::function<Bounds(const Filter::Test&)>;

// The one pruning rule. Neither allocates, and both ignore bounds that are NaN or inverted.
// False only if no row matches.
bool might_match(const Filter& filter, const BoundsOf& bounds_of);
// True only if every row matches.
bool must_match(const Filter& filter, const BoundsOf& bounds_of);

// `ColumnMetrics` that borrow their bytes.
struct MetricsView {
  std::optional<int64_t> value_count;
  std::optional<int64_t> null_count;
  std::optional<int64_t> nan_count;
  std::optional<std::string_view> lower_bound;
  std::optional<std::string_view> upper_bound;
};

Bounds bounds_from(const Type& type, const MetricsView& metrics);
Bounds bounds_from(const Type& type, const PartitionSummary& summary);
// Of rows that all hold `value`.
Bounds bounds_from_constant(const ValueView& value);

// By the file's column metrics alone.
bool might_match(const Filter& filter, const DataFile& file);
bool must_match(const Filter& filter, const DataFile& file);

}  // namespace bergy
