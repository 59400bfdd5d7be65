#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bergy {

// To encode one path segment or query value, use `percent_encode` of base/text.h.

// Like `percent_encode`, but slashes stay.
std::string percent_encode_path(std::string_view path);
// A `%` without two hex digits after it stays, and so does `+`.
std::string percent_decode(std::string_view text);

using QueryParameters = std::vector<std::pair<std::string, std::string>>;

// "a=1&b=x%20y", for a query or a form.
std::string encode_query(const QueryParameters& parameters);
// Reads `+` as a space.
QueryParameters decode_query(std::string_view query);
// Adds the parameters to whatever query `url` has.
std::string with_query(std::string_view url, const QueryParameters& parameters);

// The parts of an `http:` or `https:` URL, still encoded.
struct Url {
  std::string scheme;
  // Host and port as the Host header spells them: no user, no default port.
  std::string authority;
  std::string path;
  std::string query;

  // Throws `Usage`, without showing `text`, which may hold a secret.
  static Url parse(std::string_view text);

  // An IPv6 address keeps its brackets.
  std::string host() const;
  bool is_loopback() const;
  // "https://host:port". Holds no secret, so it suits a message.
  std::string origin() const { return scheme + "://" + authority; }
};

}  // namespace bergy
