#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "net/http_client.h"

namespace bergy {
namespace {

bool is_token_character(unsigned char c) {
  return std::isalnum(c) != 0 || std::string_view("!#$%&'*+-.^_`|~").contains(static_cast<char>(c));
}

bool is_control(unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; }

}  // namespace

HttpHeaders::HttpHeaders(std::initializer_list<Entry> entries) {
  for (const auto& [name, value] : entries) set(name, value);
}

void HttpHeaders::set(std::string_view name, std::string_view value) {
  // A whole "Name: secret" may have been given as the name.
  if (const auto* bad = std::ranges::find_if_not(name, is_token_character);
      name.empty() || bad != name.end()) {
    fail(ErrorKind::InvalidArgument,
         "the name of an HTTP header is empty or has a forbidden character after '{}'",
         std::string_view(name.begin(), bad));
  }
  if (std::ranges::any_of(value, is_control)) {
    fail(ErrorKind::InvalidArgument,
         "the value of the HTTP header '{}' has a line break or another control character", name);
  }
  Entry entry(name, trim(value));
  erase(entry.first);
  entries_.push_back(std::move(entry));
}

void HttpHeaders::erase(std::string_view name) {
  std::erase_if(entries_,
                [&](const Entry& held) { return equals_ignoring_case(held.first, name); });
}

std::optional<std::string> HttpHeaders::find(std::string_view name) const {
  for (const auto& [held, value] : entries_) {
    if (equals_ignoring_case(held, name)) return value;
  }
  return std::nullopt;
}

}  // namespace bergy
