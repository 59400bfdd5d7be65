#include "net/url.h"

#include <algorithm>

#include "base/error.h"

namespace bergy {

std::string percent_encode_path(std::string_view path) {
  std::vector<std::string> segments = split(path, '/');
  for (std::string& segment : segments) segment = percent_encode(segment);
  return join(segments, "/");
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::optional<std::string> byte =
        text[i] == '%' && i + 2 < text.size() ? from_hex(text.substr(i + 1, 2)) : std::nullopt;
    decoded += byte ? byte->front() : text[i];
    if (byte) i += 2;
  }
  return decoded;
}

std::string encode_query(const QueryParameters& parameters) {
  std::string query;
  for (const auto& [name, value] : parameters) {
    if (!query.empty()) query += '&';
    query += format_text("{}={}", percent_encode(name), percent_encode(value));
  }
  return query;
}

QueryParameters decode_query(std::string_view query) {
  QueryParameters parameters;
  for (std::string& part : split(query, '&')) {
    if (part.empty()) continue;
    std::ranges::replace(part, '+', ' ');
    const size_t equals = part.find('=');
    parameters.emplace_back(
        percent_decode(part.substr(0, equals)),
        equals == std::string::npos ? "" : percent_decode(part.substr(equals + 1)));
  }
  return parameters;
}

std::string with_query(std::string_view url, const QueryParameters& parameters) {
  if (parameters.empty()) return std::string(url);
  return format_text("{}{}{}", url, url.contains('?') ? "&" : "?", encode_query(parameters));
}

Url Url::parse(std::string_view text) {
  const size_t scheme_end = text.find("://");
  Url url{.scheme = to_lower(text.substr(0, scheme_end))};
  if (scheme_end == std::string_view::npos || (url.scheme != "http" && url.scheme != "https")) {
    fail(ErrorKind::Usage, "a URL must start with http:// or https://");
  }
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c == 0x7f; })) {
    fail(ErrorKind::Usage, "a URL cannot hold a space or a control character");
  }
  text.remove_prefix(scheme_end + 3);
  text = text.substr(0, text.find('#'));
  if (const size_t mark = text.find('?'); mark != std::string_view::npos) {
    url.query = text.substr(mark + 1);
    text = text.substr(0, mark);
  }
  std::string_view authority = text.substr(0, text.find('/'));
  url.path = text.substr(authority.size());
  authority.remove_prefix(authority.rfind('@') + 1);
  const std::string_view default_port = url.scheme == "http" ? ":80" : ":443";
  if (authority.ends_with(default_port)) authority.remove_suffix(default_port.size());
  url.authority = authority;
  const std::string_view port = authority.substr(url.host().size());
  if (url.host().empty() || (!port.empty() && !parse_integer(port.substr(1)))) {
    fail(ErrorKind::Usage, "a URL must have a host, and a number for its port");
  }
  return url;
}

std::string Url::host() const {
  return authority.substr(
      0, authority.starts_with('[') ? authority.find(']') + 1 : authority.find(':'));
}

bool Url::is_loopback() const {
  const std::string name = to_lower(host());
  return name == "localhost" || name.ends_with(".localhost") || name == "[::1]" ||
         (name.starts_with("127.") && name.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace bergy
