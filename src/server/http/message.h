#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/properties.h"

namespace bergy::server {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;
  std::string target;  // As it was sent.
  Headers headers;     // Names in lower case.
  std::string body;
  std::string peer;  // An IP address.

  // The first of that name, which must be in lower case.
  std::optional<std::string_view> header(std::string_view name) const;
  std::string_view path() const;
  std::string_view query() const;
  bool accepts_gzip() const;
};

struct Response {
  int status = 200;
  // Shared, so that what is cached is sent without a copy. Null for none.
  std::shared_ptr<const std::string> body;
  std::string_view content_type = "application/json";  // Of static storage.
  bool is_gzipped = false;
  Headers headers;
};

Response json_response(std::string json);
inline Response no_content() { return {.status = 204}; }

// `body` gzipped, or null where it is too short to gain from that.
std::shared_ptr<const std::string> gzip_if_worthwhile(std::string_view body);

// Throws `InvalidArgument` for a broken escape, and for a result that is not UTF-8 or holds NUL.
std::string url_decode(std::string_view text, bool plus_is_space);
// A query, or a form's body.
Properties parse_query(std::string_view text);

}  // namespace bergy::server
