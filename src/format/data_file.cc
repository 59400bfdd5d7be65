#include "format/data_file.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"

namespace bergy {
namespace {

// In the order of `FileFormat`.
constexpr std::array<std::string_view, 4> kFormatNames = {"PARQUET", "ORC", "AVRO", "PUFFIN"};

}  // namespace

std::string_view to_string(FileFormat format) { return kFormatNames[std::to_underlying(format)]; }

FileFormat parse_file_format(std::string_view name) {
  for (size_t i = 0; i < kFormatNames.size(); ++i) {
    if (equals_ignoring_case(name, kFormatNames[i])) return static_cast<FileFormat>(i);
  }
  throw Error(ErrorKind::InvalidArgument, format_text("'{}' is not a file format", name),
              {.hint = "Use parquet, orc or avro."});
}

const ColumnMetrics* DataFile::find_metrics(int32_t field_id) const {
  const auto found = std::ranges::lower_bound(metrics, field_id, {}, &ColumnMetrics::field_id);
  return found != metrics.end() && found->field_id == field_id ? &*found : nullptr;
}

}  // namespace bergy
