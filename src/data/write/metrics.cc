#include "data/write/metrics.h"

#include <cmath>

#include <arrow/util/bit_run_reader.h>

#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

constexpr int32_t kDefaultBoundLength = 16;

// Nothing stands for `none`. A mode that cannot be read is ignored, as other writers ignore it.
std::optional<int32_t> parse_mode(std::string_view text, std::optional<int32_t> fallback) {
  const std::string mode = to_lower(trim(text));
  if (mode == "none") return {};
  if (mode == "counts") return 0;
  if (mode == "full") return kFullBounds;
  constexpr std::string_view kTruncate = "truncate(";
  if (mode.starts_with(kTruncate) && mode.ends_with(')')) {
    const auto length =
        parse_integer(mode.substr(kTruncate.size(), mode.size() - kTruncate.size() - 1));
    if (length > 0 && length <= kFullBounds) return static_cast<int32_t>(*length);
  }
  return fallback;
}

// Each level's own fields come before those nested in them.
void list_leaves(const std::vector<Field>& fields, std::vector<int32_t>& ids) {
  for (const Field& field : fields) {
    if (!field.type.is_nested()) ids.push_back(field.id);
  }
  for (const Field& field : fields) list_leaves(field.type.fields, ids);
}

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

std::string_view first_code_points(std::string_view text, int32_t count) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (!is_continuation(text[i]) && count-- == 0) return text.substr(0, i);
  }
  return text;
}

// The character after `character`; nothing after the last, or for bytes that are not UTF-8.
std::optional<std::string> next_character(std::string_view character) {
  const int size = static_cast<int>(character.size());
  const auto lead = static_cast<uint8_t>(character.front());
  if (size > 4 || std::countl_one(lead) != (size == 1 ? 0 : size)) return {};
  uint32_t code = size == 1 ? lead : lead & (0x7F >> size);
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3F);
  code = code == 0xD7FF ? 0xE000 : code + 1;  // Surrogates are no characters.
  if (code > 0x10FFFF) return {};
  if (code < 0x80) return std::string(1, static_cast<char>(code));
  std::string next(code < 0x800 ? 2 : code < 0x10000 ? 3 : 4, '\0');
  for (size_t i = next.size() - 1; i > 0; --i, code >>= 6) {
    next[i] = static_cast<char>(0x80 | (code & 0x3F));
  }
  next[0] = static_cast<char>((0xFF00 >> next.size()) | code);
  return next > character ? std::optional(next) : std::nullopt;
}

// The least text that is no longer than `prefix` and lies above all that start with it.
std::optional<std::string> text_above(std::string_view prefix) {
  while (!prefix.empty()) {
    size_t last = prefix.size() - 1;
    while (last > 0 && is_continuation(prefix[last])) --last;
    const auto next = next_character(prefix.substr(last));
    prefix = prefix.substr(0, last);
    if (next) return std::string(prefix) + *next;
  }
  return {};
}

std::optional<std::string> bytes_above(std::string_view prefix) {
  const size_t last = prefix.find_last_not_of('\xFF');
  if (last == std::string_view::npos) return {};
  return std::string(prefix.substr(0, last)) + static_cast<char>(prefix[last] + 1);
}

// Borrows from the array it was measured on.
struct Extremes {
  ValueView least;
  ValueView greatest;
  int64_t nans = 0;
};

template <typename Visit>
void for_each_valid(const arrow::Array& array, Visit visit) {
  arrow::internal::VisitSetBitRunsVoid(array.null_count() > 0 ? array.null_bitmap_data() : nullptr,
                                       array.offset(), array.length(),
                                       [&](int64_t start, int64_t length) {
                                         for (int64_t row = start; row < start + length; ++row)
                                           visit(row);
                                       });
}

// `array` has a value that is not null.
template <typename ValueAt>
Extremes ordered_extremes(const arrow::Array& array, ValueAt value_at_row) {
  int64_t first = 0;
  while (array.IsNull(first)) ++first;
  auto least = value_at_row(first);
  auto greatest = least;
  for_each_valid(array, [&](int64_t row) {
    const auto value = value_at_row(row);
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  });
  return {least, greatest};
}

template <typename Integer>
Extremes integer_extremes(const arrow::Array& array) {
  const auto* values = array.data()->GetValues<Integer>(1);
  return ordered_extremes(array, [=](int64_t row) { return int64_t{values[row]}; });
}

// Compares bits, flipped so that they order as the numbers do with -0.0 below +0.0.
template <typename Floating>
Extremes floating_extremes(const arrow::Array& array) {
  const auto flip = [](int64_t bits) { return bits ^ (bits >> 63 & INT64_MAX); };
  const auto* values = array.data()->GetValues<Floating>(1);
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  int64_t nans = 0;
  for_each_valid(array, [&](int64_t row) {
    const double value = values[row];
    if (std::isnan(value)) {
      ++nans;
      return;
    }
    least = std::min(least, flip(std::bit_cast<int64_t>(value)));
    greatest = std::max(greatest, flip(std::bit_cast<int64_t>(value)));
  });
  if (least > greatest) return {.nans = nans};
  return {std::bit_cast<double>(flip(least)), std::bit_cast<double>(flip(greatest)), nans};
}

template <typename Values>
Extremes view_extremes(const arrow::Array& array) {
  const auto& values = static_cast<const Values&>(array);
  return ordered_extremes(array, [&](int64_t row) { return values.GetView(row); });
}

// Most values are told from the extremes so far by their first eight bytes, without a call.
Extremes byte_extremes(const arrow::BinaryArray& values) {
  struct Keyed {
    uint64_t head = 0;
    std::string_view bytes;
  };
  const auto* end =
      reinterpret_cast<const char*>(values.raw_data()) + values.value_offset(values.length());
  const auto keyed = [&](int64_t row) {
    const std::string_view bytes = values.GetView(row);
    uint64_t head = 0;
    if (end - bytes.data() >= 8) {
      std::memcpy(&head, bytes.data(), 8);
      if (bytes.size() < 8) head &= (uint64_t{1} << (8 * bytes.size())) - 1;
    } else {
      bytes.copy(reinterpret_cast<char*>(&head), 8);
    }
    return Keyed{std::byteswap(head), bytes};
  };
  const auto is_below = [](const Keyed& a, const Keyed& b) {
    if (a.head != b.head) return a.head < b.head;
    return std::min(a.bytes.size(), b.bytes.size()) <= 8 ? a.bytes.size() < b.bytes.size()
                                                         : a.bytes < b.bytes;
  };
  int64_t first = 0;
  while (values.IsNull(first)) ++first;
  Keyed least = keyed(first);
  Keyed greatest = least;
  for_each_valid(values, [&](int64_t row) {
    const Keyed value = keyed(row);
    if (is_below(value, least)) least = value;
    if (is_below(greatest, value)) greatest = value;
  });
  return {least.bytes, greatest.bytes};
}

Extremes decimal_extremes(const arrow::Array& array) {
  const uint8_t* bytes = static_cast<const arrow::Decimal128Array&>(array).raw_values();
  return ordered_extremes(array, [=](int64_t row) {
    Int128 value = 0;
    std::memcpy(&value, bytes + row * sizeof value, sizeof value);
    return value;
  });
}

Extremes find_extremes(TypeKind kind, const arrow::Array& array) {
  if (array.null_count() == array.length()) return {};
  switch (kind) {
    case TypeKind::Boolean: return view_extremes<arrow::BooleanArray>(array);
    case TypeKind::Int:
    case TypeKind::Date: return integer_extremes<int32_t>(array);
    case TypeKind::Long:
    case TypeKind::Time:
    case TypeKind::Timestamp:
    case TypeKind::TimestampTz:
    case TypeKind::TimestampNs:
    case TypeKind::TimestampTzNs: return integer_extremes<int64_t>(array);
    case TypeKind::Float: return floating_extremes<float>(array);
    case TypeKind::Double: return floating_extremes<double>(array);
    case TypeKind::Decimal: return decimal_extremes(array);
    case TypeKind::String:
    case TypeKind::Binary: return byte_extremes(static_cast<const arrow::BinaryArray&>(array));
    case TypeKind::Uuid:
    case TypeKind::Fixed: return view_extremes<arrow::FixedSizeBinaryArray>(array);
    case TypeKind::Unknown:
    case TypeKind::Variant:
    case TypeKind::Geometry:
    case TypeKind::Geography:
    case TypeKind::Struct:
    case TypeKind::List:
    case TypeKind::Map: break;
  }
  return {};
}

}  // namespace

MetricsModes metrics_modes(const TableMetadata& table) {
  const Properties& properties = table.properties;
  const Schema& schema = table.schema();
  const auto configured = properties.find("write.metadata.metrics.default");
  const bool is_inferred = configured == properties.end();
  const std::optional<int32_t> usual =
      parse_mode(is_inferred ? "" : configured->second, kDefaultBoundLength);
  int64_t limit =
      integer_property(properties, "write.metadata.metrics.max-inferred-column-defaults", -1);
  if (limit < 0) limit = 100;

  std::vector<int32_t> leaves;
  list_leaves(schema.fields, leaves);
  MetricsModes modes;
  for (int64_t i = 0; i < std::ssize(leaves); ++i) {
    const int32_t id = leaves[i];
    std::optional<int32_t> mode = is_inferred && i >= limit ? std::nullopt : usual;
    // Sorting by a column is of no use without its bounds.
    const bool is_sorted = std::ranges::any_of(table.sort_order().fields, [&](const auto& field) {
      return field.source_id == id && field.transform.kind != TransformKind::Bucket;
    });
    if (is_sorted && mode.value_or(0) == 0) mode = kDefaultBoundLength;
    mode = parse_mode(
        text_property(properties, "write.metadata.metrics.column." + schema.name_of(id)), mode);
    if (mode) modes[id] = *mode;
  }
  return modes;
}

void set_bounds(ColumnMetrics& metrics, const Type& type, const ValueView& least,
                const ValueView& greatest, int32_t length) {
  if (length == 0) return;
  const bool is_text = type.kind == TypeKind::String;
  const auto cut = [&](std::string_view bytes) {
    if (is_text) return first_code_points(bytes, length);
    return type.kind == TypeKind::Binary ? bytes.substr(0, length) : bytes;
  };
  if (least.index() != 0) metrics.lower_bound = cut(encode_value(type, least));
  if (greatest.index() == 0) return;
  const std::string whole = encode_value(type, greatest);
  const std::string_view prefix = cut(whole);
  if (prefix.size() == whole.size()) {
    metrics.upper_bound = whole;
  } else {
    metrics.upper_bound = is_text ? text_above(prefix) : bytes_above(prefix);
  }
}

MetricsCollector::MetricsCollector(const Schema& schema, const MetricsModes& modes)
    : schema_(schema), modes_(modes) {
  std::vector<const Field*> ancestry;
  add_columns(schema.fields, ancestry);
}

void MetricsCollector::add_columns(const std::vector<Field>& fields,
                                   std::vector<const Field*>& ancestry) {
  for (const Field& field : fields) {
    ancestry.push_back(&field);
    const auto mode = modes_.find(field.id);
    if (field.type.kind == TypeKind::Struct) {
      add_columns(field.type.fields, ancestry);
    } else if (mode != modes_.end() && field.type.kind != TypeKind::Unknown) {
      columns_.push_back({.ancestry = ancestry, .bound_length = mode->second});
    }
    ancestry.pop_back();
  }
}

void MetricsCollector::add(const Runtime& runtime, const arrow::RecordBatch& batch) {
  rows_ += batch.num_rows();
  for_each_column(runtime, batch.num_rows(), columns_.size(), [&](size_t i) {
    Column& column = columns_[i];
    const Type& type = column.ancestry.back()->type;
    const ArrayPtr array = storage_of(find_column(schema_, batch, column.ancestry));
    column.nulls += array->null_count();
    if (column.bound_length == 0 && !type.is_floating()) return;

    const Extremes found = find_extremes(type.kind, *array);
    column.nans += found.nans;
    if (found.least.index() == 0) return;
    if (column.least.is_null() || compare(found.least, view_of(column.least)) < 0) {
      column.least = to_value(found.least);
    }
    if (compare(found.greatest, view_of(column.greatest)) > 0) {
      column.greatest = to_value(found.greatest);
    }
  });
}

std::vector<ColumnMetrics> MetricsCollector::finish(
    const std::map<int32_t, int64_t>& column_sizes) const {
  std::map<int32_t, ColumnMetrics> by_id;
  for (const auto& [id, size] : column_sizes) {
    if (modes_.contains(id)) by_id[id] = {.field_id = id, .size_bytes = size};
  }
  for (const Column& column : columns_) {
    const Field& field = *column.ancestry.back();
    ColumnMetrics& metrics = by_id[field.id];
    metrics.field_id = field.id;
    metrics.value_count = rows_;
    metrics.null_count = column.nulls;
    if (field.type.is_floating()) metrics.nan_count = column.nans;
    set_bounds(metrics, field.type, view_of(column.least), view_of(column.greatest),
               column.bound_length);
  }
  std::vector<ColumnMetrics> all;
  all.reserve(by_id.size());
  for (auto& [id, metrics] : by_id) all.push_back(std::move(metrics));
  return all;
}

}  // namespace bergy
