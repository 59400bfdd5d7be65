#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include <arrow/type_fwd.h>

#include "base/runtime.h"
#include "format/data_file.h"
#include "format/table_metadata.h"

namespace bergy {

inline constexpr int32_t kFullBounds = std::numeric_limits<int32_t>::max();

// By field id, the length that bounds are cut to: 0 keeps counts alone. A field that is absent has
// no metrics.
using MetricsModes = std::map<int32_t, int32_t>;

// What the `write.metadata.metrics.*` properties ask for the current schema.
MetricsModes metrics_modes(const TableMetadata& table);

// Stores bounds on values from `least` to `greatest`, either of which may be null for unknown.
// Text is cut to `length` code points and binary to as many bytes.
void set_bounds(ColumnMetrics& metrics, const Type& type, const ValueView& least,
                const ValueView& greatest, int32_t length);

// Measures the rows of one file, whatever its format. A field counts as null wherever a struct
// around it is. Fields inside lists and maps get a size and nothing else.
class MetricsCollector {
 public:
  // Both outlive the collector.
  MetricsCollector(const Schema& schema, const MetricsModes& modes);

  void add(const Runtime& runtime, const arrow::RecordBatch& batch);
  std::vector<ColumnMetrics> finish(const std::map<int32_t, int64_t>& column_sizes) const;

 private:
  struct Column {
    std::vector<const Field*> ancestry;
    int32_t bound_length = 0;
    int64_t nulls = 0;
    int64_t nans = 0;
    Value least;
    Value greatest;
  };
  void add_columns(const std::vector<Field>& fields, std::vector<const Field*>& ancestry);

  const Schema& schema_;
  const MetricsModes& modes_;
  std::vector<Column> columns_;
  int64_t rows_ = 0;
};

}  // namespace bergy
