#include "io/prefetch.h"

#include <algorithm>

namespace bergy {
namespace {

// Carrying this much that nobody wants takes less time than another round trip.
constexpr int64_t kMaxGapBytes = int64_t{512} << 10;
constexpr size_t kLookaheadFiles = 64;

struct Request {
  ByteRange whole;
  std::vector<ByteRange> wanted;
  // How far the reader will be through its ranges when it needs this, from 0 to 1.
  double progress = 0;
};

std::vector<Request> cut(const std::vector<ByteRange>& ranges, int64_t file_size,
                         int64_t request_bytes) {
  std::vector<Request> pieces;
  for (const ByteRange& range : ranges) {
    if (range.offset < 0 || range.length > file_size - range.offset) continue;
    for (int64_t done = 0; done < range.length; done += request_bytes) {
      const ByteRange piece{range.offset + done, std::min(request_bytes, range.length - done)};
      pieces.emplace_back(piece, std::vector{piece},
                          static_cast<double>(done) / static_cast<double>(range.length));
    }
  }
  std::ranges::sort(pieces, {}, [](const Request& piece) { return piece.whole.offset; });
  return pieces;
}

}  // namespace

void prefetch_ranges(InputFile& file, const std::vector<ByteRange>& ranges, int64_t request_bytes) {
  std::vector<Request> requests;
  for (Request& piece : cut(ranges, file.size(), request_bytes)) {
    if (requests.empty() || piece.whole.offset - requests.back().whole.end() > kMaxGapBytes ||
        piece.whole.end() - requests.back().whole.offset > request_bytes) {
      requests.push_back(std::move(piece));
      continue;
    }
    Request& last = requests.back();
    last.whole.length = std::max(last.whole.length, piece.whole.end() - last.whole.offset);
    last.wanted.push_back(piece.whole);
    last.progress = std::min(last.progress, piece.progress);
  }
  std::ranges::stable_sort(requests, {}, &Request::progress);
  for (const Request& request : requests) {
    file.prefetch(request.whole.offset, request.whole.length);
    if (request.wanted.size() == 1) continue;
    // Hints inside a hint tell the file when it has served all that anyone wants of it.
    for (const ByteRange& range : request.wanted) file.prefetch(range.offset, range.length);
  }
}

void Lookahead::reach(size_t index) {
  const std::scoped_lock lock(mutex_);
  const size_t distance =
      starts_slowly_ ? std::min((2 * index) + 1, kLookaheadFiles) : kLookaheadFiles;
  while (next_ < std::min(count_, index + distance)) prefetch_(next_++);
}

}  // namespace bergy
