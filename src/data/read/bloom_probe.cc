#include "data/read/bloom_probe.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <parquet/bloom_filter.h>

#include "io/prefetch.h"

namespace bergy {
namespace {

using namespace std::string_view_literals;

constexpr int64_t kBlockBytes = 32;
// In Thrift's compact form, a header is the field of the size and then three unions, which here
// choose split blocks, XXH64 and no compression.
constexpr char kSizeField = '\x15';
constexpr size_t kLongestSize = 5;
constexpr std::string_view kUsualChoices = "\x1C\x1C\0\0\x1C\x1C\0\0\x1C\x1C\0\0\0"sv;

std::optional<ByteRange> find_blocks(InputFile& file, int64_t offset) {
  std::array<char, 1 + kLongestSize + kUsualChoices.size()> bytes{};
  if (offset < 0 || offset > file.size() - std::ssize(bytes)) return std::nullopt;
  file.read_at(offset, bytes);
  if (bytes[0] != kSizeField) return std::nullopt;
  uint64_t zigzag = 0;
  size_t end = 1;
  for (bool more = true; more; ++end) {
    if (end > kLongestSize) return std::nullopt;
    const auto byte = static_cast<uint8_t>(bytes[end]);
    zigzag |= uint64_t{byte & 0x7FU} << (7 * (end - 1));
    more = byte >= 0x80;
  }
  const ByteRange blocks{offset + static_cast<int64_t>(end + kUsualChoices.size()),
                         static_cast<int64_t>(zigzag / 2)};
  const bool is_usual = std::string_view(bytes).substr(end).starts_with(kUsualChoices) &&
                        zigzag % 2 == 0 && blocks.length > 0 && blocks.length % kBlockBytes == 0 &&
                        blocks.end() <= file.size();
  return is_usual ? std::optional(blocks) : std::nullopt;
}

}  // namespace

std::optional<bool> probe_bloom_filter(InputFile& file, int64_t offset,
                                       std::span<const uint64_t> hashes) {
  const std::optional<ByteRange> blocks = find_blocks(file, offset);
  if (!blocks) return std::nullopt;
  return std::ranges::any_of(hashes, [&](uint64_t hash) {
    // The high half of a hash chooses the block, and the low half the bits in it.
    const auto count = static_cast<uint64_t>(blocks->length / kBlockBytes);
    const auto place = static_cast<int64_t>(((hash >> 32U) * count) >> 32U);
    std::array<char, kBlockBytes> bytes{};
    file.read_at(blocks->offset + (place * kBlockBytes), bytes);
    parquet::BlockSplitBloomFilter block;
    block.Init(reinterpret_cast<const uint8_t*>(bytes.data()), kBlockBytes);
    return block.FindHash(hash);
  });
}

}  // namespace bergy
