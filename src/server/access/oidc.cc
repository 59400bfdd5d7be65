#include "server/access/oidc.h"

#define JWT_DISABLE_PICOJSON
#include <jwt-cpp/jwt.h>

#include <algorithm>

#include "base/base64.h"
#include "base/error.h"
#include "format/json_reader.h"
#include "io/location.h"
#include "net/crypto.h"
#include "net/url.h"

namespace bergy::server {
namespace {

constexpr int64_t kRefreshMs = int64_t{10} * 60'000;
// Keys that the provider may have withdrawn are trusted no longer than this while it is down.
constexpr int64_t kTrustedMs = int64_t{24} * 60 * 60'000;
// Tokens that name unknown keys must not flood the provider.
constexpr int64_t kPauseMs = 2000;
constexpr int64_t kClockSkewSeconds = 30;
constexpr size_t kLeastRsaBytes = 256;

using Verify = std::function<bool(const std::string& text, const std::string& signature)>;
// By the algorithm's name. Only those that suit the key are there, so never "none" or an HMAC.
using Verifiers = std::map<std::string, Verify>;

template <typename... Algorithms>
Verifiers verifiers_of(const std::string& pem) {
  Verifiers verifiers;
  const auto add = [&](const auto& algorithm) {
    verifiers[algorithm.name()] = [algorithm](const std::string& text, const std::string& seal) {
      std::error_code error;
      algorithm.verify(text, seal, error);
      return !error;
    };
  };
  (add(Algorithms(pem)), ...);
  return verifiers;
}

Verifiers read_key(const Json& key) {
  using namespace jwt::algorithm;
  if (key["kty"].view() == "RSA") {
    if (from_base64(key["n"].view()).value_or("").size() < kLeastRsaBytes) return {};
    return verifiers_of<rs256, rs384, rs512, ps256, ps384, ps512>(
        jwt::helper::create_public_key_from_rsa_components(key["n"].text(), key["e"].text()));
  }
  if (key["kty"].view() != "EC") return {};
  const std::string curve = key["crv"].text();
  const std::string pem =
      jwt::helper::create_public_key_from_ec_components(curve, key["x"].text(), key["y"].text());
  if (curve == "P-256") return verifiers_of<es256>(pem);
  return curve == "P-384" ? verifiers_of<es384>(pem) : verifiers_of<es512>(pem);
}

[[noreturn]] void refuse(std::string_view why) {
  fail(ErrorKind::Unauthenticated, "the token {}", why);
}

template <typename Read>
auto read_part(const std::string& part, Read read) {
  try {
    const std::string json = from_base64(part).value_or("");
    if (!trim(json).starts_with('{')) refuse("is no JWT");
    return read_json(json, read);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Corrupt) throw;
    refuse("is no JWT, or lacks a claim");
  }
}

// A fraction of a second is allowed, and dropped.
int64_t seconds_of(const Json& time) {
  const auto seconds = parse_integer(time.token.substr(0, time.token.find('.')));
  if (time.kind != Json::Kind::Number || !seconds) time.refuse("a number of seconds");
  return *seconds;
}

std::string check_claims(const Json& claims, const OidcOptions& options, int64_t now_seconds) {
  if (claims["iss"].view() != options.issuer) refuse("is from another issuer");
  const Json& audience = claims["aud"];
  const std::vector<std::string> audiences =
      audience.kind == Json::Kind::Array ? audience.map(&Json::text) : std::vector{audience.text()};
  if (!std::ranges::contains(audiences, options.audience)) refuse("is for another audience");
  if (seconds_of(claims["exp"]) < now_seconds - kClockSkewSeconds) refuse("has expired");
  if (claims.optional("nbf", seconds_of).value_or(0) > now_seconds + kClockSkewSeconds) {
    refuse("is not valid yet");
  }
  return claims[options.claim].text();
}

void check_is_secure(const std::string& address) {
  const Url url = Url::parse(address);
  if (url.scheme == "https" || url.is_loopback()) return;
  fail(ErrorKind::Usage, "the identity provider at {} must be reached by https", url.origin());
}

}  // namespace

struct OidcVerifier::Key {
  std::string id;
  Verifiers verifiers;
};

OidcVerifier::OidcVerifier(OidcOptions options, Runtime runtime)
    : options_(std::move(options)),
      runtime_(std::move(runtime)),
      http_({.total_timeout = std::chrono::seconds(10), .max_reply_bytes = int64_t{1} << 20}) {
  if (options_.issuer.empty() || options_.audience.empty()) {
    fail(ErrorKind::Usage, "OIDC needs both --oidc-issuer and --oidc-audience");
  }
  check_is_secure(options_.jwks_url.empty() ? options_.issuer : options_.jwks_url);
}

std::string OidcVerifier::subject_of(std::string_view token) {
  const std::vector<std::string> parts = split(token, '.');
  if (parts.size() != 3) refuse("is no JWT");
  const auto [algorithm, id] = read_part(parts[0], [](const Json& header) {
    if (header.find("crit") != nullptr) refuse("has extensions that this server does not know");
    return std::pair(header["alg"].text(), header.optional("kid", &Json::text).value_or(""));
  });
  const std::string text = parts[0] + '.' + parts[1];
  const std::string signature = from_base64(parts[2]).value_or("");
  const Keys keys = keys_with(id);
  const bool is_signed = std::ranges::any_of(*keys, [&](const Key& key) {
    const auto verify = key.verifiers.find(algorithm);
    return (id.empty() || key.id == id) && verify != key.verifiers.end() &&
           verify->second(text, signature);
  });
  if (!is_signed) refuse("is not signed by the identity provider");
  return read_part(parts[1], [&](const Json& claims) {
    return check_claims(claims, options_, runtime_.clock->now_ms() / 1000);
  });
}

OidcVerifier::Keys OidcVerifier::keys_with(const std::string& id) {
  const auto age_ms = [&] { return runtime_.clock->now_ms() - fetched_ms_; };
  std::unique_lock lock(mutex_);
  const Keys known = age_ms() < kTrustedMs ? keys_ : nullptr;
  const bool has_key = known && (id.empty() || std::ranges::contains(*known, id, &Key::id));
  if (has_key && age_ms() < kRefreshMs) return known;
  lock.unlock();

  // Those who can do with the old keys do not wait for another thread's fetch.
  std::unique_lock fetching(fetch_mutex_, std::defer_lock);
  if (!has_key) fetching.lock();
  if (has_key && !fetching.try_lock()) return known;
  if (runtime_.clock->now_ms() - tried_ms_ >= kPauseMs) {
    try {
      Keys fresh = fetch_keys();
      const std::scoped_lock again(mutex_);
      keys_ = std::move(fresh);
      fetched_ms_ = runtime_.clock->now_ms();
    } catch (const Error& error) {
      failure_ = error.message();
    }
    tried_ms_ = runtime_.clock->now_ms();
  }
  lock.lock();
  if (keys_ && age_ms() < kTrustedMs) return keys_;
  fail(ErrorKind::Io, "the identity provider's keys are out of reach: {}", failure_);
}

OidcVerifier::Keys OidcVerifier::fetch_keys() const {
  std::string url = options_.jwks_url;
  if (url.empty()) {
    url = read_json(fetch(join_location(options_.issuer, ".well-known/openid-configuration")),
                    [](const Json& configuration) { return configuration["jwks_uri"].text(); });
    check_is_secure(url);
  }
  return read_json(fetch(url), [](const Json& set) -> Keys {
    auto keys = std::make_shared<std::vector<Key>>();
    for (const Json& json : set["keys"].items()) {
      try {
        if (json.optional("use", &Json::view).value_or("sig") != "sig") continue;
        Key key{json.optional("kid", &Json::text).value_or(""), read_key(json)};
        if (const auto only = json.optional("alg", &Json::view)) {
          std::erase_if(key.verifiers, [&](const auto& one) { return one.first != *only; });
        }
        keys->push_back(std::move(key));
      } catch (const std::exception&) {
        continue;  // A key that cannot be read spoils no other.
      }
    }
    return keys;
  });
}

std::string OidcVerifier::fetch(const std::string& url) const {
  HttpResponse response = http_.send({.url = url});
  if (response.ok()) return std::move(response.body);
  fail(ErrorKind::Io, "{}: {}", Url::parse(url).origin(),
       response.answered() ? format_text("status {}", response.status) : response.failure);
}

}  // namespace bergy::server
