#include "format/json_slices.h"

#include <atomic>

#include "base/error.h"
#include "base/runtime.h"

namespace bergy {
namespace {

// With the parser's index of it, a slice stays in a core's cache.
constexpr size_t kSliceBytes = size_t{96} << 10U;
constexpr size_t kLeastBytes = 8 * kSliceBytes;
constexpr size_t kNowhere = std::string_view::npos;

// Where the last of `marks` is, if they come from `place` on with only white space between them.
size_t last_of_marks(std::string_view text, size_t place, std::string_view marks) {
  for (const char mark : marks) {
    place = text.find_first_not_of(" \t\r\n", place);
    if (place == kNowhere || text[place++] != mark) return kNowhere;
  }
  return place - 1;
}

// The same, after the first `text` from `place` on that has them after it.
size_t find_marks_after(std::string_view document, size_t place, std::string_view text,
                        std::string_view marks) {
  while ((place = document.find(text, place)) != kNowhere) {
    place += text.size();
    if (const size_t last = last_of_marks(document, place, marks); last != kNowhere) return last;
  }
  return kNowhere;
}

// The same, reading little more than it passes.
size_t find_marks_after(const StoredText& document, size_t place, std::string_view text,
                        std::string_view marks) {
  std::string window;
  for (size_t length = 2048; place + window.size() < document.size; length *= 2) {
    document.append_to(window, place + window.size(), place + length);
    const size_t found = find_marks_after(window, 0, text, marks);
    if (found != kNowhere) return place + found;
  }
  return kNowhere;
}

bool parses(const std::string& text, const JsonStream::Visit& visit) {
  try {
    JsonStream::read(text, visit);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// Whether `head` ends with the opening bracket of the top-level `member`.
bool opens_member(std::string_view head, std::string_view member) {
  bool is_last = false;
  const auto note = [&](JsonStream& found) { is_last = found.name() == member; };
  return parses(std::string(head) + "]}", [&](JsonStream& top) { top.for_each_member(note); }) &&
         is_last;
}

}  // namespace

JsonSlices::JsonSlices(const StoredText& document, std::string_view member) : document_(document) {
  if (document.size < kLeastBytes) return;
  size_t cut = find_marks_after(document, 0, format_text("\"{}\"", member), ":[{");
  if (cut == kNowhere || !opens_member(document.part(0, cut), member)) return;
  for (; cut != kNowhere; cut = find_marks_after(document, cut + kSliceBytes, "}", ",{")) {
    cuts_.push_back(cut);
  }
}

size_t JsonSlices::read(const std::function<void(size_t, JsonStream&)>& visit) const {
  if (size() == 0) return 0;
  std::vector<char> is_whole(size());
  std::atomic<bool> has_failed = false;
  parallel_for({}, size(), [&](size_t slice) {
    if (has_failed) return;
    std::string array = "[";
    document_.append_to(array, cuts_[slice], cuts_[slice + 1]);
    array[array.rfind(',')] = ']';
    const auto visit_item = [&](JsonStream& item) { visit(slice, item); };
    is_whole[slice] = static_cast<char>(
        parses(array, [&](JsonStream& items) { items.for_each_item(visit_item); }));
    if (is_whole[slice] == 0) has_failed = true;
  });
  return static_cast<size_t>(std::ranges::find(is_whole, 0) - is_whole.begin());
}

std::string JsonSlices::document_without(size_t slices) const {
  std::string rest = document_.part(0, cuts_.front());
  document_.append_to(rest, cuts_[slices]);
  return rest;
}

}  // namespace bergy
