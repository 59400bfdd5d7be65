#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bergy {

// A small XML or JSON reply as a tree of names and texts. Attributes and types are not kept, and
// the items of a JSON array have no name.
struct Message {
  std::string name;
  std::string text;
  std::vector<Message> children;

  // The first child of that name, or an empty message.
  const Message& operator[](std::string_view child) const;
};

// Each gives nothing for malformed input. The result of `parse_xml` is the root element.
std::optional<Message> parse_xml(std::string_view text);
std::optional<Message> parse_json_message(std::string_view text);

std::string escape_xml(std::string_view text);
// With its quotes.
std::string quote_json(std::string_view text);

// A service's own words, cut to one short line without control characters.
std::string excerpt_of(std::string_view text);

}  // namespace bergy
