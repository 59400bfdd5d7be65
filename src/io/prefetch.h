#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "io/file_io.h"

namespace bergy {

struct ByteRange {
  int64_t offset = 0;
  int64_t length = 0;

  int64_t end() const { return offset + length; }
  bool operator==(const ByteRange&) const = default;
};

// The most that one request asks of a remote store.
inline constexpr int64_t kMaxRequestBytes = int64_t{8} << 20;

// Prefetches ranges that will be read side by side, each from its start, in requests of at most
// `request_bytes`. Neighbours share a request. A range that lies outside the file is ignored.
void prefetch_ranges(InputFile& file, const std::vector<ByteRange>& ranges,
                     int64_t request_bytes = kMaxRequestBytes);

// Keeps a loop over files, which threads may share, a fixed distance behind its prefetches.
class Lookahead {
 public:
  // `prefetch(i)` is called at most once for each i below `count`. A loop that may stop early
  // should `start_slowly`: the distance then grows as it goes.
  Lookahead(size_t count, std::function<void(size_t)> prefetch, bool start_slowly = false)
      : count_(count), prefetch_(std::move(prefetch)), starts_slowly_(start_slowly) {}

  // Call it before reading the file at `index`.
  void reach(size_t index);

 private:
  size_t count_;
  std::function<void(size_t)> prefetch_;
  bool starts_slowly_;
  std::mutex mutex_;
  size_t next_ = 0;
};

}  // namespace bergy
