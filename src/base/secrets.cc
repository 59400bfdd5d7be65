#include "base/secrets.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"

namespace bergy {
namespace {

// Without separators, so that `access-key`, `ACCESS_KEY` and `accessKey` are one.
constexpr auto kWords = std::to_array<std::string_view>(
    {"secret", "password", "passwd", "passphrase", "token", "credential", "accesskey", "accountkey",
     "apikey", "privatekey", "parquetkey", "sharedkey", "encryptionkey", "ssekey",
     "connectionstring", "authorization", "signature"});
// As in a URL's query or a connection string.
constexpr auto kSettings = std::to_array<std::string_view>(
    {"password=", "pwd=", "secret=", "token=", "accountkey=", "sig=", "signature="});

bool has_any(const std::string& text, const auto& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.contains(part); });
}

bool has_password_in_uri(std::string_view text) {
  for (size_t at = text.find("://"); at != std::string_view::npos; at = text.find("://")) {
    text.remove_prefix(at + 3);
    const std::string_view authority = text.substr(0, text.find('/'));
    if (authority.contains('@') && authority.find(':') < authority.rfind('@')) return true;
  }
  return false;
}

}  // namespace

bool names_a_secret(std::string_view text) {
  std::string letters = to_lower(text);
  std::erase_if(letters, [](char c) { return std::string_view("-_.:/").contains(c); });
  return has_any(letters, kWords);
}

bool holds_a_secret(std::string_view text) {
  return has_password_in_uri(text) || has_any(to_lower(text), kSettings);
}

}  // namespace bergy
