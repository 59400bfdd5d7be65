#include "maintain/theta_sketch.h"

#include <bit>
#include <cstring>

namespace bergy {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kSeed = 9001;

uint64_t avalanche(uint64_t bits) {
  bits = (bits ^ bits >> 33) * 0xff51afd7ed558ccd;
  bits = (bits ^ bits >> 33) * 0xc4ceb9fe1a85ec53;
  return bits ^ bits >> 33;
}

// The first half of MurmurHash3 in its 128-bit x64 variant.
uint64_t murmur3(std::string_view bytes, uint64_t seed) {
  constexpr uint64_t kFirst = 0x87c37b91114253d5;
  constexpr uint64_t kSecond = 0x4cf5ad432745937f;
  const uint64_t length = bytes.size();
  uint64_t a = seed;
  uint64_t b = seed;
  while (!bytes.empty()) {
    std::array<uint64_t, 2> block{};
    const size_t size = std::min(bytes.size(), sizeof block);
    std::memcpy(block.data(), bytes.data(), size);
    bytes.remove_prefix(size);
    const bool is_whole = size == sizeof block;
    a ^= std::rotl(block[0] * kFirst, 31) * kSecond;
    if (is_whole) a = (std::rotl(a, 27) + b) * 5 + 0x52dce729;
    b ^= std::rotl(block[1] * kSecond, 33) * kFirst;
    if (is_whole) b = (std::rotl(b, 31) + a) * 5 + 0x38495ab5;
  }
  a ^= length;
  b ^= length;
  a += b;
  b += a;
  return avalanche(a) + avalanche(b);
}

template <typename T>
void append(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

uint16_t seed_hash() {
  std::string seed;
  append(seed, kSeed);
  return static_cast<uint16_t>(murmur3(seed, 0));
}

}  // namespace

void ThetaSketch::add(std::string_view bytes) {
  if (bytes.empty()) return;
  const uint64_t hash = murmur3(bytes, kSeed) >> 1;
  if (hash == 0 || hash >= theta_) return;
  insert(hash);
  if (count_ < 2 * kKept) return;
  const Compact least = compact();
  std::ranges::fill(slots_, 0);
  count_ = 0;
  theta_ = least.theta;
  for (const uint64_t kept : least.hashes) insert(kept);
}

void ThetaSketch::insert(uint64_t hash) {
  constexpr size_t kSlots = 4 * kKept;
  size_t slot = hash % kSlots;
  while (slots_[slot] != 0 && slots_[slot] != hash) slot = (slot + 1) % kSlots;
  if (std::exchange(slots_[slot], hash) == 0) ++count_;
}

ThetaSketch::Compact ThetaSketch::compact() const {
  Compact result{.theta = theta_};
  std::ranges::remove_copy(slots_, std::back_inserter(result.hashes), 0);
  std::ranges::sort(result.hashes);
  if (result.hashes.size() > kKept) {
    result.theta = result.hashes[kKept];
    result.hashes.resize(kKept);
  }
  return result;
}

double ThetaSketch::estimate() const {
  const Compact sketch = compact();
  return static_cast<double>(sketch.hashes.size()) *
         (static_cast<double>(kNoLimit) / static_cast<double>(sketch.theta));
}

std::string ThetaSketch::serialize() const {
  constexpr char kSerialVersion = 3;
  constexpr char kCompactFamily = 3;
  constexpr char kReadOnlyCompactOrdered = 0x1a;
  constexpr char kEmpty = 0x04;
  constexpr char kSingle = 0x20;

  const Compact sketch = compact();
  const size_t count = sketch.hashes.size();
  const char header_words = count <= 1 ? 1 : sketch.theta == kNoLimit ? 2 : 3;
  const char flags = kReadOnlyCompactOrdered | (count == 0 ? kEmpty : count == 1 ? kSingle : 0);
  std::string out{header_words, kSerialVersion, kCompactFamily, 0, 0, flags};
  append<uint16_t>(out, count == 0 ? 0 : seed_hash());
  if (header_words >= 2) {
    append(out, static_cast<uint32_t>(count));
    append(out, 1.0F);  // The sampling probability.
  }
  if (header_words == 3) append(out, sketch.theta);
  for (const uint64_t hash : sketch.hashes) append(out, hash);
  return out;
}

}  // namespace bergy
