#include "data/write/key_order.h"

#include <array>
#include <numeric>

namespace bergy {
namespace {

struct Entry {
  // The first bytes in which the keys differ at all.
  uint64_t digits = 0;
  uint32_t row = 0;
};

// The shifts that bring each such byte of a prefix to the bottom, the most significant first.
std::vector<int> varying_bytes(std::span<const KeyPrefix> prefixes) {
  // Each costs a pass, and this many tell nearly all the rows of a chunk apart.
  constexpr size_t kMost = 5;
  KeyPrefix varying = 0;
  for (const KeyPrefix prefix : prefixes) varying |= prefix ^ prefixes.front();
  std::vector<int> shifts;
  for (int shift = 120; shift >= 0 && shifts.size() < kMost; shift -= 8) {
    if (static_cast<uint8_t>(varying >> shift) != 0) shifts.push_back(shift);
  }
  return shifts;
}

// Stable.
void radix_sort(std::vector<Entry>& entries, size_t digits) {
  std::vector<Entry> spare(entries.size());
  for (size_t shift = 0; shift < 8 * digits; shift += 8) {
    std::array<uint32_t, 256> places{};
    for (const Entry& entry : entries) ++places[static_cast<uint8_t>(entry.digits >> shift)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Entry& entry : entries) {
      spare[places[static_cast<uint8_t>(entry.digits >> shift)]++] = entry;
    }
    entries.swap(spare);
  }
}

}  // namespace

std::vector<uint32_t> order_by_key(const arrow::BinaryArray& keys) {
  const auto count = static_cast<uint32_t>(keys.length());
  std::vector<KeyPrefix> prefixes(count);
  for (uint32_t row = 0; row < count; ++row) prefixes[row] = prefix_of(keys, row);
  const auto comes_before = [&](uint32_t a, uint32_t b) {
    if (prefixes[a] != prefixes[b]) return prefixes[a] < prefixes[b];
    const std::strong_ordering order = compare_rest(keys.GetView(a), keys.GetView(b));
    return order == 0 ? a < b : order < 0;
  };
  if (std::ranges::is_sorted(std::views::iota(0U, count), comes_before)) return {};

  const std::vector<int> shifts = varying_bytes(prefixes);
  std::vector<Entry> entries(count);
  for (uint32_t row = 0; row < count; ++row) {
    Entry& entry = entries[row] = {.row = row};
    for (const int shift : shifts) {
      entry.digits = (entry.digits << 8U) | static_cast<uint8_t>(prefixes[row] >> shift);
    }
  }
  radix_sort(entries, shifts.size());

  std::vector<uint32_t> rows(count);
  std::ranges::transform(entries, rows.begin(), &Entry::row);
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    while (end < count && entries[end].digits == entries[first].digits) ++end;
    const std::span tied = std::span(rows).subspan(first, end - first);
    if (!std::ranges::is_sorted(tied, comes_before)) std::ranges::sort(tied, comes_before);
  }
  return rows;
}

}  // namespace bergy
