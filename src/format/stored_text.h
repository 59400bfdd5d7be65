#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace bergy {

// Text that is read in parts, so that a long one is never in memory whole.
struct StoredText {
  size_t size = 0;
  // Fills all of its span from an offset on. Called from several threads.
  std::function<void(size_t, std::span<char>)> read_at;

  // Borrows `text`.
  static StoredText of(std::string_view text) {
    return {text.size(), [text](size_t start, std::span<char> out) {
              text.copy(out.data(), out.size(), start);
            }};
  }

  // Up to `end`, or to the text's own end if that comes first.
  void append_to(std::string& out, size_t start, size_t end = std::string::npos) const {
    const size_t length = std::min(end, size) - start;
    out.resize(out.size() + length);
    read_at(start, std::span(out).last(length));
  }

  std::string part(size_t start, size_t end = std::string::npos) const {
    std::string out;
    append_to(out, start, end);
    return out;
  }
};

}  // namespace bergy
