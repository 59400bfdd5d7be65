#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/json_reader.h"
#include "format/stored_text.h"

namespace bergy {

// A long array of objects in a document's top-level object, cut up to be read on every core.
//
// The cuts are guesses, made without parsing. A slice that begins at an item and parses as whole
// items proves the cut at its end, so those before the first failure are certain. The others stay
// in the document, which then reports any fault as if it had never been cut.
class JsonSlices {
 public:
  JsonSlices(const StoredText& document, std::string_view member);

  size_t size() const { return cuts_.empty() ? 0 : cuts_.size() - 1; }
  // Visits each item with the number of its slice. Returns how many slices are certain.
  size_t read(const std::function<void(size_t, JsonStream&)>& visit) const;
  std::string document_without(size_t slices) const;

 private:
  const StoredText& document_;
  std::vector<size_t> cuts_;  // Each is at an item's brace.
};

// Appends `read` of the first items of `member` to `items`, and returns the document without them.
// Returns nothing if the array is too short for that to pay.
template <typename Item, typename Read>
std::optional<std::string> take_leading_items(const StoredText& document, std::string_view member,
                                              std::vector<Item>& items, Read read) {
  const JsonSlices slices(document, member);
  std::vector<std::vector<Item>> parts(slices.size());
  parts.resize(
      slices.read([&](size_t slice, JsonStream& item) { parts[slice].push_back(read(item)); }));
  if (parts.empty()) return std::nullopt;
  for (std::vector<Item>& part : parts) std::ranges::move(part, std::back_inserter(items));
  return slices.document_without(parts.size());
}

}  // namespace bergy
