#include "catalog/rest/authenticator.h"

#include "base/base64.h"
#include "base/error.h"
#include "net/crypto.h"

namespace bergy::rest {
namespace {

// Java's spelling starts with "rest.", and PyIceberg's does not.
std::string auth_property(const Properties& properties, const std::string& key,
                          std::string_view fallback = "") {
  return text_property(properties, "rest." + key, text_property(properties, key, fallback));
}

std::string basic_authorization(const Properties& properties) {
  const std::string user = auth_property(properties, "auth.basic.username");
  if (user.empty()) fail(ErrorKind::Usage, "basic authentication needs 'rest.auth.basic.username'");
  return "Basic " + to_base64(user + ":" + auth_property(properties, "auth.basic.password"));
}

SigV4Scope signing_scope(const Properties& properties) {
  std::string region = text_property(properties, "rest.signing-region");
  if (region.empty()) region = aws_region(properties, "rest").value_or("");
  if (region.empty()) fail(ErrorKind::Usage, "SigV4 needs a region: set 'rest.signing-region'");
  return {region, text_property(properties, "rest.signing-name", "execute-api")};
}

}  // namespace

Authenticator::Authenticator(const Properties& properties, const std::string& catalog_url,
                             const HttpHeaders& headers,
                             const std::shared_ptr<const HttpClient>& http, Runtime runtime,
                             const Authenticator* earlier)
    : runtime_(std::move(runtime)) {
  std::string type = to_lower(auth_property(properties, "auth.type", "oauth2"));
  if (type == "sigv4" || boolean_property(properties, "rest.sigv4-enabled", false)) {
    scope_ = signing_scope(properties);
    aws_ = make_aws_credentials(properties, "rest", runtime_);
  }
  if (type == "sigv4") {
    type = to_lower(text_property(properties, "rest.auth.sigv4.delegate-auth-type", "oauth2"));
  }
  uses_google_ = type == "google" || type.ends_with(".googleauthmanager");
  // Such a token opens the user's whole cloud account, so only the user may choose to send it.
  if (uses_google_ && earlier != nullptr && !earlier->uses_google_) {
    throw Error(ErrorKind::Unauthenticated,
                "the catalog asks for this machine's Google credentials",
                {.hint = "If it is to have them, set rest.auth.type=google."});
  }
  if (type == "oauth2" || type == "legacyoauth2" || uses_google_) {
    OAuth2Settings settings = OAuth2Settings::from(properties, catalog_url, headers);
    settings.from_google = uses_google_;
    bearer_ = earlier != nullptr && earlier->bearer_ && earlier->bearer_->suits(settings)
                  ? earlier->bearer_
                  : std::make_shared<BearerToken>(settings, http, runtime_);
  } else if (type == "basic") {
    basic_ = basic_authorization(properties);
  } else if (type != "none" && type != "noop") {
    throw Error(
        ErrorKind::Unsupported, format_text("'{}' authentication is not supported", type),
        {.hint =
             "Use oauth2, basic, sigv4, google or none. A token from elsewhere goes in 'token'."});
  }
}

Authenticator::Proof Authenticator::authenticate(HttpRequest& request,
                                                 const std::string& table_token) const {
  Proof proof;
  if (bearer_) proof.token = table_token.empty() ? bearer_->get() : table_token;
  if (!proof.token.empty()) request.headers.set("Authorization", "Bearer " + proof.token);
  if (!basic_.empty()) request.headers.set("Authorization", basic_);
  if (!aws_) return proof;

  // The signature needs the header, so Java's client moves what was in it here.
  if (const auto displaced = request.headers.find("Authorization")) {
    request.headers.set("Original-Authorization", *displaced);
    request.headers.erase("Authorization");
  }
  request.headers.set("X-Amz-Content-SHA256", to_hex(sha256(request.body)));
  proof.aws = aws_->get();
  sign_v4(request, proof.aws, scope_, runtime_.clock->now_ms());
  return proof;
}

bool Authenticator::renew(const Proof& proof, const HttpResponse& response) const {
  // AWS answers an expired session with 403.
  if (aws_ && response.status == 403 && to_lower(response.body).contains("expired")) {
    aws_->forget(proof.aws);
    return true;
  }
  return (response.status == 401 || response.status == 419) && bearer_ &&
         bearer_->replace(proof.token);
}

}  // namespace bergy::rest
