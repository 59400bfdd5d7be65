#include "sql/vector_fill.h"

#include <bit>
#include <cstring>

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/util/bitmap_ops.h>

#include "base/error.h"

namespace bergy::sql {
namespace {

static_assert(std::endian::native == std::endian::little, "bitmaps are copied byte for byte");

constexpr size_t kPrefixLength = 4;

struct Rows {
  int64_t start;
  int64_t count;
};

template <typename T>
T* data_of(duckdb_vector vector) {
  return static_cast<T*>(duckdb_vector_get_data(vector));
}

size_t validity_words(int64_t count) { return static_cast<size_t>(count + 63) / 64; }

uint64_t* writable_validity(duckdb_vector vector) {
  duckdb_vector_ensure_validity_writable(vector);
  return duckdb_vector_get_validity(vector);
}

// DuckDB wants a field null wherever its struct is. Gives null when every row is valid.
const uint64_t* fill_validity(duckdb_vector vector, const arrow::Array& array, Rows rows,
                              const uint64_t* parent) {
  const bool has_nulls = array.data()->MayHaveNulls();
  if (!has_nulls && parent == nullptr) return nullptr;
  uint64_t* validity = writable_validity(vector);
  if (has_nulls) {
    arrow::internal::CopyBitmap(array.null_bitmap_data(), array.offset() + rows.start, rows.count,
                                reinterpret_cast<uint8_t*>(validity), 0);
  }
  if (parent != nullptr) {
    for (size_t i = 0; i < validity_words(rows.count); ++i) validity[i] &= parent[i];
  }
  return validity;
}

void copy_fixed_width(duckdb_vector vector, const arrow::Array& array, Rows rows) {
  const int64_t width = array.type()->byte_width();
  std::memcpy(duckdb_vector_get_data(vector),
              array.data()->buffers[1]->data() + ((array.offset() + rows.start) * width),
              static_cast<size_t>(rows.count * width));
}

void fill_booleans(duckdb_vector vector, const arrow::BooleanArray& array, Rows rows) {
  auto* out = data_of<bool>(vector);
  for (int64_t i = 0; i < rows.count; ++i) out[i] = array.Value(rows.start + i);
}

template <typename Narrow>
void narrow_decimals(duckdb_vector vector, const arrow::Decimal128Array& array, Rows rows) {
  auto* out = data_of<Narrow>(vector);
  for (int64_t i = 0; i < rows.count; ++i) {
    std::memcpy(out + i, array.GetValue(rows.start + i), sizeof(Narrow));
  }
}

// DuckDB stores a decimal in the narrowest integer that holds its precision.
void fill_decimals(duckdb_vector vector, const arrow::Decimal128Array& array, Rows rows) {
  const int32_t precision = static_cast<const arrow::DecimalType&>(*array.type()).precision();
  if (precision <= 4) {
    narrow_decimals<int16_t>(vector, array, rows);
  } else if (precision <= 9) {
    narrow_decimals<int32_t>(vector, array, rows);
  } else if (precision <= 18) {
    narrow_decimals<int64_t>(vector, array, rows);
  } else {
    copy_fixed_width(vector, array, rows);
  }
}

// DuckDB stores a UUID as a signed 128-bit integer with the top bit flipped.
void fill_uuids(duckdb_vector vector, const arrow::FixedSizeBinaryArray& array, Rows rows) {
  auto* out = data_of<uint64_t>(vector);
  for (int64_t i = 0; i < rows.count; ++i) {
    std::array<uint64_t, 2> halves{};
    std::memcpy(halves.data(), array.GetValue(rows.start + i), sizeof halves);
    out[2 * i] = std::byteswap(halves[1]);
    out[(2 * i) + 1] = std::byteswap(halves[0]) ^ (uint64_t{1} << 63U);
  }
}

template <typename Array>
void fill_strings(duckdb_vector vector, const Array& array, Rows rows) {
  auto* out = data_of<duckdb_string_t>(vector);
  for (int64_t i = 0; i < rows.count; ++i) {
    const std::string_view text = array.GetView(rows.start + i);
    duckdb_string_t& cell = out[i] = {.length = static_cast<uint32_t>(text.size())};
    if (text.size() <= sizeof cell.bytes) {
      text.copy(cell.bytes, text.size());
    } else {
      const char* address = text.data();
      std::memcpy(cell.bytes, address, kPrefixLength);
      std::memcpy(cell.bytes + kPrefixLength, static_cast<const void*>(&address), sizeof address);
    }
  }
}

// A map is a list of key and value structs, in DuckDB as in Arrow.
void fill_lists(duckdb_vector vector, const arrow::ListArray& array, Rows rows) {
  const int64_t first = array.value_offset(rows.start);
  const int64_t total = array.value_offset(rows.start + rows.count) - first;
  auto* out = data_of<duckdb_list_entry>(vector);
  for (int64_t i = 0; i < rows.count; ++i) {
    out[i] = {.offset = static_cast<uint64_t>(array.value_offset(rows.start + i) - first),
              .length = static_cast<uint64_t>(array.value_length(rows.start + i))};
  }
  if (duckdb_list_vector_reserve(vector, static_cast<idx_t>(total)) != 0) {
    fail(ErrorKind::Unsupported, "DuckDB cannot hold lists of {} elements", total);
  }
  duckdb_list_vector_set_size(vector, static_cast<idx_t>(total));
  fill_vector(duckdb_list_vector_get_child(vector), *array.values(), first, total);
}

void fill(duckdb_vector vector, const arrow::Array& array, Rows rows, const uint64_t* parent) {
  const arrow::Type::type id = array.type_id();
  if (id == arrow::Type::NA || (id == arrow::Type::STRUCT && array.num_fields() == 0)) {
    fill_with_nulls(vector, rows.count);
    return;
  }
  const uint64_t* validity = fill_validity(vector, array, rows, parent);
  if (id == arrow::Type::EXTENSION) {
    const auto& extension = static_cast<const arrow::ExtensionArray&>(array);
    const arrow::Array& storage = *extension.storage();
    if (extension.extension_type()->extension_name() == "arrow.uuid") {
      fill_uuids(vector, static_cast<const arrow::FixedSizeBinaryArray&>(storage), rows);
    } else {
      fill(vector, storage, rows, parent);
    }
  } else if (id == arrow::Type::STRUCT) {
    for (int i = 0; i < array.num_fields(); ++i) {
      fill(duckdb_struct_vector_get_child(vector, static_cast<idx_t>(i)),
           *static_cast<const arrow::StructArray&>(array).field(i), rows, validity);
    }
  } else if (id == arrow::Type::LIST || id == arrow::Type::MAP) {
    fill_lists(vector, static_cast<const arrow::ListArray&>(array), rows);
  } else if (id == arrow::Type::STRING || id == arrow::Type::BINARY) {
    fill_strings(vector, static_cast<const arrow::BinaryArray&>(array), rows);
  } else if (id == arrow::Type::FIXED_SIZE_BINARY) {
    fill_strings(vector, static_cast<const arrow::FixedSizeBinaryArray&>(array), rows);
  } else if (id == arrow::Type::DECIMAL128) {
    fill_decimals(vector, static_cast<const arrow::Decimal128Array&>(array), rows);
  } else if (id == arrow::Type::BOOL) {
    fill_booleans(vector, static_cast<const arrow::BooleanArray&>(array), rows);
  } else {
    copy_fixed_width(vector, array, rows);
  }
}

}  // namespace

void fill_vector(duckdb_vector vector, const arrow::Array& array, int64_t start, int64_t count) {
  if (count > 0) fill(vector, array, {.start = start, .count = count}, nullptr);
}

void fill_with_nulls(duckdb_vector vector, int64_t count) {
  std::fill_n(writable_validity(vector), validity_words(count), 0);
}

std::string_view string_at(duckdb_vector vector, idx_t row) {
  const duckdb_string_t& cell = data_of<duckdb_string_t>(vector)[row];
  const char* address = cell.bytes;
  if (cell.length > sizeof cell.bytes) {
    std::memcpy(static_cast<void*>(&address), cell.bytes + kPrefixLength, sizeof address);
  }
  return {address, cell.length};
}

}  // namespace bergy::sql
