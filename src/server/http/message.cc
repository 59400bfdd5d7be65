#include "server/http/message.h"

#include <algorithm>

#include "base/compression.h"
#include "base/error.h"
#include "format/json_reader.h"

namespace bergy::server {

std::optional<std::string_view> Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::string_view Request::path() const {
  return std::string_view(target).substr(0, target.find('?'));
}

std::string_view Request::query() const {
  return std::string_view(target).substr(std::min(path().size() + 1, target.size()));
}

bool Request::accepts_gzip() const {
  const std::optional<std::string_view> accepted = header("accept-encoding");
  if (!accepted) return false;
  return std::ranges::any_of(split(*accepted, ','), [](const std::string& choice) {
    const std::string_view coding = std::string_view(choice).substr(0, choice.find(';'));
    const bool is_refused =
        choice.contains("q=") && choice.find_first_of("123456789") == choice.npos;
    return equals_ignoring_case(trim(coding), "gzip") && !is_refused;
  });
}

Response json_response(std::string json) {
  return {.body = std::make_shared<const std::string>(std::move(json))};
}

std::shared_ptr<const std::string> gzip_if_worthwhile(std::string_view body) {
  constexpr size_t kShortest = 1024;
  constexpr int kFastestLevel = 1;
  if (body.size() < kShortest) return nullptr;
  std::string packed = compress(Codec::Gzip, body, kFastestLevel);
  packed.shrink_to_fit();
  return std::make_shared<const std::string>(std::move(packed));
}

std::string url_decode(std::string_view text, bool plus_is_space) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += plus_is_space && text[at] == '+' ? ' ' : text[at];
      continue;
    }
    const std::optional<std::string> byte = from_hex(text.substr(at + 1, 2));
    if (!byte || byte->empty()) {
      fail(ErrorKind::InvalidArgument, "a '%' in a URL must be followed by two hexadecimal digits");
    }
    decoded += *byte;
    at += 2;
  }
  if (decoded.contains('\0') || !is_utf8(decoded)) {
    fail(ErrorKind::InvalidArgument, "a URL must spell UTF-8 text without NUL");
  }
  return decoded;
}

Properties parse_query(std::string_view text) {
  Properties parameters;
  if (text.empty()) return parameters;
  for (const std::string_view pair : split(text, '&')) {
    const std::string_view name = pair.substr(0, pair.find('='));
    const std::string_view value = pair.substr(std::min(name.size() + 1, pair.size()));
    parameters.emplace(url_decode(name, true), url_decode(value, true));
  }
  return parameters;
}

}  // namespace bergy::server
