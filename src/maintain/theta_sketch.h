#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bergy {

// Counts distinct values by keeping the least of their hashes, as Apache DataSketches does with its
// default seed and size. Exact up to 4,096 values; beyond, the standard error is 1.6%.
class ThetaSketch {
 public:
  // DataSketches ignores an empty value, and so does this.
  void add(std::string_view bytes);

  double estimate() const;
  // A compact, ordered sketch in serial version 3.
  std::string serialize() const;

 private:
  static constexpr size_t kKept = 4096;
  static constexpr uint64_t kNoLimit = INT64_MAX;

  struct Compact {
    std::vector<uint64_t> hashes;  // Sorted, and all below `theta`.
    uint64_t theta;
  };

  Compact compact() const;
  void insert(uint64_t hash);

  std::vector<uint64_t> slots_ = std::vector<uint64_t>(4 * kKept);  // 0 where empty.
  size_t count_ = 0;
  uint64_t theta_ = kNoLimit;
};

}  // namespace bergy
