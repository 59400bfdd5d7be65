#include "expr/file_bounds.h"

namespace bergy {

Bounds file_bounds(const Type& type, const MetricsView& metrics, int64_t record_count) {
  Bounds bounds = bounds_from(type, metrics);
  // Rows that were not counted are those where a struct around the column is null.
  if (metrics.value_count && *metrics.value_count < record_count) bounds.may_have_null = true;
  return bounds;
}

Bounds file_bounds(const Type& type, const DataFile& file, int32_t field_id) {
  const ColumnMetrics* metrics = file.find_metrics(field_id);
  if (metrics == nullptr) return {};
  const MetricsView view{.value_count = metrics->value_count,
                         .null_count = metrics->null_count,
                         .nan_count = metrics->nan_count,
                         .lower_bound = metrics->lower_bound,
                         .upper_bound = metrics->upper_bound};
  return file_bounds(type, view, file.record_count);
}

}  // namespace bergy
