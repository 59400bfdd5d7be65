#include "net/sigv4.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "net/crypto.h"
#include "net/url.h"
#include "net/wire_time.h"

namespace bergy {
namespace {

constexpr std::string_view kPayloadHeader = "X-Amz-Content-SHA256";

std::string canonical_path(const std::string& path, bool is_s3) {
  if (is_s3) return path.empty() ? "/" : path;
  std::vector<std::string> kept;
  for (std::string& segment : split(path, '/')) {
    if (segment == "..") {
      if (!kept.empty()) kept.pop_back();
    } else if (!segment.empty() && segment != ".") {
      kept.push_back(percent_encode(segment));
    }
  }
  return format_text("/{}{}", join(kept, "/"), !kept.empty() && path.ends_with('/') ? "/" : "");
}

std::string canonical_query(std::string_view query) {
  QueryParameters parameters = decode_query(query);
  std::ranges::sort(parameters, {}, [](const auto& parameter) {
    return std::pair(percent_encode(parameter.first), percent_encode(parameter.second));
  });
  return encode_query(parameters);
}

std::string with_single_spaces(std::string value) {
  std::ranges::replace(value, '\t', ' ');
  const auto surplus =
      std::ranges::unique(value, [](char a, char b) { return a == ' ' && b == ' '; });
  value.erase(surplus.begin(), surplus.end());
  return value;
}

}  // namespace

void sign_v4(HttpRequest& request, const AwsCredentials& credentials, const SigV4Scope& scope,
             int64_t now_ms) {
  const Url url = Url::parse(request.url);
  const bool is_s3 = scope.service == "s3";
  const std::string time = format_compact_time(now_ms);
  HttpHeaders& headers = request.headers;
  std::optional<std::string> payload = headers.find(kPayloadHeader);
  if (!payload) payload = to_hex(sha256(request.body));
  if (is_s3) headers.set(kPayloadHeader, *payload);
  headers.erase("Authorization");
  headers.erase("X-Amz-Security-Token");
  headers.set("Host", url.authority);
  headers.set("X-Amz-Date", time);
  if (!credentials.session_token.empty()) {
    headers.set("X-Amz-Security-Token", credentials.session_token);
  }

  std::map<std::string, std::string> sorted;
  for (const auto& [name, value] : headers) sorted[to_lower(name)] = with_single_spaces(value);
  std::string lines;
  std::string names;
  for (const auto& [name, value] : sorted) {
    lines += format_text("{}:{}\n", name, value);
    names += names.empty() ? name : ";" + name;
  }
  const std::string canonical =
      format_text("{}\n{}\n{}\n{}\n{}\n{}", request.method, canonical_path(url.path, is_s3),
                  canonical_query(url.query), lines, names, *payload);

  const std::vector<std::string> steps{time.substr(0, 8), scope.region, scope.service,
                                       "aws4_request"};
  std::string key = "AWS4" + credentials.secret_access_key;
  for (const std::string& step : steps) key = hmac_sha256(key, step);
  const std::string signature =
      hmac_sha256(key, format_text("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, join(steps, "/"),
                                   to_hex(sha256(canonical))));
  headers.set("Authorization",
              format_text("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                          credentials.access_key_id, join(steps, "/"), names, to_hex(signature)));
}

}  // namespace bergy
