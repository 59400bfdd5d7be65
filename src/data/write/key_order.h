#pragma once

#include <arrow/array/array_binary.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

namespace bergy {

// The first bytes of a key as a number, which settles most comparisons without following a pointer.
using KeyPrefix = unsigned __int128;

inline KeyPrefix prefix_of(const arrow::BinaryArray& keys, int64_t row) {
  static_assert(std::endian::native == std::endian::little);
  const std::string_view key = keys.GetView(row);
  KeyPrefix bytes = 0;
  // A copy of fixed size is one load, so the following keys are read too and then masked off.
  if (keys.value_offset(keys.length()) - keys.value_offset(row) >= int{sizeof bytes}) {
    std::memcpy(&bytes, key.data(), sizeof bytes);
    if (key.size() < sizeof bytes) bytes &= (KeyPrefix{1} << (8 * key.size())) - 1;
  } else if (!key.empty()) {
    std::memcpy(&bytes, key.data(), key.size());
  }
  const auto high = std::byteswap(static_cast<uint64_t>(bytes));
  return (KeyPrefix{high} << 64U) | std::byteswap(static_cast<uint64_t>(bytes >> 64U));
}

// For keys whose prefixes are equal.
inline std::strong_ordering compare_rest(std::string_view a, std::string_view b) {
  return std::max(a.size(), b.size()) <= sizeof(KeyPrefix) ? a.size() <=> b.size() : a <=> b;
}

// The rows in the order of their keys, equal ones as they stand. Empty if that is their order.
std::vector<uint32_t> order_by_key(const arrow::BinaryArray& keys);

}  // namespace bergy
