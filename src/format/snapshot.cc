#include "format/snapshot.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace bergy {
namespace {

// An entry is packed as its key's place in this list, in one byte, then its value. Any other key
// takes the place after the last, and is spelled out.
constexpr auto kCommonKeys = std::to_array<std::string_view>({
    "added-data-files",
    "added-records",
    "added-files-size",
    "changed-partition-count",
    "total-records",
    "total-files-size",
    "total-data-files",
    "total-delete-files",
    "total-position-deletes",
    "total-equality-deletes",
    "engine-name",
    "engine-version",
    "iceberg-version",
    "app-id",
    "spark.app.id",
    "manifests-created",
    "manifests-kept",
    "manifests-replaced",
    "deleted-data-files",
    "deleted-records",
    "removed-files-size",
    "added-delete-files",
    "added-position-deletes",
    "added-position-delete-files",
    "added-equality-deletes",
    "added-equality-delete-files",
    "flink.job-id",
    "flink.operator-id",
    "flink.max-committed-checkpoint-id",
});

// A varint length, then the bytes.
void pack(std::string_view text, std::string& out) {
  size_t length = text.size();
  for (; length >= 0x80; length >>= 7) out += static_cast<char>(length | 0x80);
  out += static_cast<char>(length);
  out += text;
}

uint8_t take_byte(std::string_view& packed) {
  const auto byte = static_cast<uint8_t>(packed.front());
  packed.remove_prefix(1);
  return byte;
}

std::string_view take_text(std::string_view& packed) {
  size_t length = 0;
  for (int shift = 0;; shift += 7) {
    const uint8_t byte = take_byte(packed);
    length |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  const std::string_view text = packed.substr(0, length);
  packed.remove_prefix(length);
  return text;
}

Summary::Entry take_entry(std::string_view& packed) {
  const uint8_t place = take_byte(packed);
  const std::string_view key = place < kCommonKeys.size() ? kCommonKeys[place] : take_text(packed);
  return {key, take_text(packed)};
}

}  // namespace

std::string_view to_string(Operation operation) {
  switch (operation) {
    case Operation::Append: return "append";
    case Operation::Replace: return "replace";
    case Operation::Overwrite: return "overwrite";
    case Operation::Delete: return "delete";
  }
  std::unreachable();
}

Summary::Summary(const Properties& properties) {
  std::vector<Entry> entries(properties.begin(), properties.end());
  std::erase_if(entries, [](const Entry& entry) { return entry.first == "operation"; });
  *this = of(entries);
}

Summary Summary::of(std::span<const Entry> entries) {
  thread_local std::string scratch;
  scratch.clear();
  for (const auto& [key, value] : entries) {
    const auto common = std::ranges::find(kCommonKeys, key);
    scratch += static_cast<char>(common - kCommonKeys.begin());
    if (common == kCommonKeys.end()) pack(key, scratch);
    pack(value, scratch);
  }
  Summary summary;
  summary.packed_ = scratch;
  return summary;
}

std::optional<std::string_view> Summary::get(std::string_view key) const {
  for (std::string_view rest = packed_; !rest.empty();) {
    if (const Entry entry = take_entry(rest); entry.first == key) return entry.second;
  }
  return std::nullopt;
}

std::optional<int64_t> Summary::count(std::string_view key) const {
  return get(key).and_then(parse_integer);
}

Properties Summary::to_properties() const {
  Properties properties;
  for_each([&](const Entry& entry) { properties.emplace(entry.first, entry.second); });
  return properties;
}

void Summary::for_each(const std::function<void(const Entry&)>& visit) const {
  for (std::string_view rest = packed_; !rest.empty();) visit(take_entry(rest));
}

bool Summary::operator==(const Summary& other) const {
  return packed_ == other.packed_ ||
         (packed_.size() == other.packed_.size() && to_properties() == other.to_properties());
}

}  // namespace bergy
