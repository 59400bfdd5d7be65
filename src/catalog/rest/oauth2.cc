#include "catalog/rest/oauth2.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/base64.h"
#include "catalog/rest/failure.h"
#include "format/json_reader.h"
#include "net/cloud_token.h"
#include "net/crypto.h"
#include "net/retry.h"

namespace bergy::rest {
namespace {

constexpr int64_t kLongestLifetimeSeconds = int64_t{1} << 40;

// Some servers send a number of seconds as a string.
std::optional<int64_t> milliseconds_of(const Json* seconds) {
  const auto parsed = seconds != nullptr ? parse_integer(seconds->token) : std::nullopt;
  if (!parsed) return std::nullopt;
  return std::clamp<int64_t>(*parsed, 0, kLongestLifetimeSeconds) * 1000;
}

// Unchecked: it only says when to renew.
std::optional<int64_t> expiry_of_jwt(std::string_view token) {
  const std::vector<std::string> parts = split(token, '.');
  const auto claims = parts.size() == 3 ? from_base64(parts[1]) : std::nullopt;
  if (!claims) return std::nullopt;
  try {
    return read_json(*claims, [](const Json& json) { return milliseconds_of(json.find("exp")); });
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

OAuth2Settings OAuth2Settings::from(const Properties& properties, const std::string& catalog_url,
                                    const HttpHeaders& headers) {
  const auto either = [&](std::string_view key, std::string_view other,
                          std::string_view fallback = "") {
    return text_property(properties, key, text_property(properties, other, fallback));
  };
  OAuth2Settings settings{
      .token = std::string(trim(text_property(properties, "token"))),
      .client_id = text_property(properties, "auth.oauth2.client_id"),
      .client_secret = either("credential", "auth.oauth2.client_secret"),
      .server_url = either("oauth2-server-uri", "auth.oauth2.token_url", "v1/oauth/tokens"),
      .parameters = {{"scope", either("scope", "auth.oauth2.scope", "catalog")}},
      .headers = headers,
      .refreshes = boolean_property(properties, "token-refresh-enabled", true),
      .exchanges = boolean_property(properties, "token-exchange-enabled", true)};
  const size_t colon = settings.client_secret.find(':');
  if (properties.contains("credential") && colon != std::string::npos) {
    settings.client_id = settings.client_secret.substr(0, colon);
    settings.client_secret.erase(0, colon + 1);
  }
  if (!settings.server_url.contains("://")) {
    settings.server_url.insert(
        0, settings.server_url.starts_with('/') ? catalog_url : catalog_url + "/");
  }
  for (const char* key : {"audience", "resource"}) {
    if (properties.contains(key)) settings.parameters.emplace_back(key, properties.at(key));
  }
  return settings;
}

BearerToken::BearerToken(OAuth2Settings settings, std::shared_ptr<const HttpClient> http,
                         Runtime runtime)
    : settings_(std::move(settings)),
      http_(std::move(http)),
      runtime_(std::move(runtime)),
      token_(settings_.token) {
  set_expiry(std::nullopt);
}

bool BearerToken::suits(const OAuth2Settings& settings) const {
  const auto identity = [](const OAuth2Settings& s) {
    return std::tie(s.token, s.client_id, s.client_secret, s.server_url, s.parameters, s.refreshes,
                    s.exchanges, s.from_google);
  };
  return identity(settings) == identity(settings_);
}

std::string BearerToken::get() {
  const std::scoped_lock lock(mutex_);
  const int64_t now_ms = runtime_.clock->now_ms();
  if (token_.empty()) {
    if (can_sign_in()) renew();
  } else if (renew_at_ms_ && now_ms >= *renew_at_ms_) {
    try {
      renew();
    } catch (const Error&) {
      // A token that is still good, or is all there is, is left for the catalog to judge.
      if (now_ms >= expires_at_ms_ && can_sign_in()) throw;
      renew_at_ms_ =
          can_sign_in() ? std::optional(std::midpoint(now_ms, expires_at_ms_)) : std::nullopt;
    }
  }
  return token_;
}

bool BearerToken::replace(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  if (token != token_) return true;
  if (!settings_.refreshes || !can_sign_in()) return false;
  token_.clear();
  return true;
}

void BearerToken::renew() {
  if (settings_.from_google) {
    const auto [value, expires_at_ms] = find_google_token(*http_, runtime_);
    token_ = value;
    return set_expiry(
        expires_at_ms.transform([&](int64_t at) { return at - runtime_.clock->now_ms(); }));
  }
  QueryParameters client;
  if (!settings_.client_id.empty()) client.emplace_back("client_id", settings_.client_id);
  if (!settings_.client_secret.empty()) {
    client.emplace_back("client_secret", settings_.client_secret);
  }
  if (!refresh_token_.empty()) {
    QueryParameters form{{"grant_type", "refresh_token"}, {"refresh_token", refresh_token_}};
    form.append_range(client);
    try {
      return request(std::move(form));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unauthenticated) throw;
      refresh_token_.clear();
      if (!can_sign_in()) throw;
    }
  }
  if (can_sign_in()) {
    client.emplace_back("grant_type", "client_credentials");
    return request(std::move(client));
  }
  request({{"grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"},
           {"subject_token", token_},
           {"subject_token_type", "urn:ietf:params:oauth:token-type:access_token"}},
          token_);
}

void BearerToken::request(QueryParameters form, const std::string& bearer) {
  form.append_range(settings_.parameters);
  HttpRequest request{"POST", settings_.server_url, settings_.headers, encode_query(form)};
  request.headers.set("Content-Type", "application/x-www-form-urlencoded");
  if (!bearer.empty()) request.headers.set("Authorization", "Bearer " + bearer);
  const HttpResponse response =
      with_retries({}, runtime_, [&] { return http_->send(request, runtime_.cancellation.get()); });

  const std::string server = Url::parse(request.url).origin();
  if (!response.ok()) {
    const Failure failure =
        failure_of(response, std::vector{settings_.client_secret, refresh_token_, token_});
    const bool refused = failure.status >= 400 && !is_transient(response);
    throw Error(refused ? ErrorKind::Unauthenticated : ErrorKind::Io,
                format_text("{} gave no token: {}", server, failure.text),
                {.hint = refused ? "Check 'credential', 'scope' and 'oauth2-server-uri'." : ""});
  }
  try {
    JsonStream::read(response.body, [&](JsonStream& stream) {
      const Json json = stream.parse();
      token_ = json["access_token"].text();
      refresh_token_ = json.optional("refresh_token", &Json::text).value_or(refresh_token_);
      set_expiry(milliseconds_of(json.find("expires_in")));
    });
  } catch (const Error&) {
    fail(ErrorKind::Io, "{} answered with something other than an OAuth2 token", server);
  }
}

void BearerToken::set_expiry(std::optional<int64_t> lifetime_ms) {
  constexpr int64_t kEarliestMs = 300'000;
  const int64_t now_ms = runtime_.clock->now_ms();
  const auto expiry = lifetime_ms ? now_ms + *lifetime_ms : expiry_of_jwt(token_);
  renew_at_ms_.reset();
  if (!expiry || !settings_.refreshes || (!can_sign_in() && !settings_.exchanges)) return;
  expires_at_ms_ = *expiry;
  renew_at_ms_ = *expiry - std::clamp<int64_t>((*expiry - now_ms) / 10, 0, kEarliestMs);
}

}  // namespace bergy::rest
