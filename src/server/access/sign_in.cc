#include "server/access/sign_in.h"

#include "base/base64.h"
#include "base/error.h"
#include "net/crypto.h"
#include "net/url.h"
#include "server/routes/messages.h"

namespace bergy::server {
namespace {

// The rest is the seal, then "EXPIRY:NAME", in base 64.
constexpr std::string_view kTokenPrefix = "bergy_";
constexpr size_t kSealBytes = 32;
constexpr std::string_view kTokenExchange = "urn:ietf:params:oauth:grant-type:token-exchange";

// What follows the scheme in the Authorization header.
std::optional<std::string_view> authorization(const Request& request, std::string_view scheme) {
  const std::string_view header = request.header("authorization").value_or("");
  const size_t space = header.find(' ');
  if (space == std::string_view::npos || !equals_ignoring_case(header.substr(0, space), scheme)) {
    return std::nullopt;
  }
  return trim(header.substr(space));
}

std::optional<Url> parse_url(std::string_view text) {
  try {
    return Url::parse(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Response oauth_error(int status, std::string_view code, std::string_view description) {
  Response response = object_response([&](JsonWriter& out) {
    out.member("error", code);
    out.member("error_description", description);
  });
  response.status = status;
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Basic realm=\"bergy\"");
  return response;
}

std::shared_ptr<const Rights> all_rights() {
  auto rights = std::make_shared<Rights>();
  rights->add(Object(), Privilege::Manage);
  return rights;
}

}  // namespace

SignIn::SignIn(const ServerOptions& options, Accounts& accounts, std::string key, Runtime runtime)
    : accounts_(accounts),
      key_(std::move(key)),
      runtime_(std::move(runtime)),
      token_lifetime_(options.token_lifetime),
      takes_any_host_(options.no_auth),
      all_rights_(all_rights()) {
  if (options.oidc != OidcOptions()) {
    oidc_.emplace(options.oidc, runtime_);
    is_required_ = true;
  }
  if (!is_required() && !options.no_auth && !is_loopback(options.listen.host)) {
    throw Error(ErrorKind::Usage,
                format_text("anyone who reaches {} could change every table", options.listen.host),
                {.hint = "Make callers sign in with 'bergy admin add-principal', listen on "
                         "127.0.0.1, or allow it with --no-auth."});
  }
}

bool SignIn::is_required() {
  if (!is_required_ && !accounts_.current()->principals.empty()) is_required_ = true;
  return is_required_;
}

Caller SignIn::caller_of(const Request& request, bool is_public) {
  if (!is_required()) {
    check_is_local(request);
    return {.rights = all_rights_};
  }
  if (is_public) return {};
  const std::optional<std::string_view> token = authorization(request, "Bearer");
  if (!token) {
    throw Error(ErrorKind::Unauthenticated, "this catalog needs a bearer token",
                {.hint = "Give the client a 'credential' or a 'token'."});
  }
  const PrincipalPtr principal = holder_of(*token);
  return {principal->name, {principal, &principal->rights}};
}

// A browser lets any page send requests to loopback, and by DNS rebinding read the answers.
void SignIn::check_is_local(const Request& request) const {
  const std::optional<std::string_view> host = request.header("host");
  if (host && !takes_any_host_) {
    const std::optional<Url> url = parse_url(format_text("http://{}", *host));
    if (!url || !url->is_loopback()) {
      throw Error(ErrorKind::Forbidden, "a server without principals answers only as localhost",
                  {.hint = "Add one with 'bergy admin add-principal', or serve with --no-auth."});
    }
  }
  const std::optional<std::string_view> origin = request.header("origin");
  if (!origin) return;
  const std::optional<Url> page = parse_url(*origin);
  const auto own = page ? parse_url(format_text("{}://{}", page->scheme, host.value_or(""))) : page;
  if (!own || !equals_ignoring_case(own->authority, page->authority)) {
    fail(ErrorKind::Forbidden, "a server without principals answers no page of another origin");
  }
}

SignIn::PrincipalPtr SignIn::principal_named(std::string_view name) {
  const std::shared_ptr<const Directory> directory = accounts_.current();
  const auto found = directory->principals.find(name);
  if (found == directory->principals.end() || found->second.secret_hash.empty()) return nullptr;
  return {directory, &found->second};
}

SignIn::PrincipalPtr SignIn::holder_of(std::string_view token) {
  if (oidc_ && !token.starts_with(kTokenPrefix)) {
    const std::string subject = oidc_->subject_of(token);
    const std::shared_ptr<const Directory> directory = accounts_.current();
    const auto found = directory->by_subject.find(subject);
    if (found != directory->by_subject.end()) return {directory, found->second};
    throw Error(ErrorKind::Forbidden, format_text("no principal has the subject '{}'", subject),
                {.hint = "An administrator adds one with 'bergy admin add-principal'."});
  }
  const std::string bytes = token.starts_with(kTokenPrefix)
                                ? from_base64(token.substr(kTokenPrefix.size())).value_or("")
                                : "";
  const std::string_view claims =
      std::string_view(bytes).substr(std::min(kSealBytes, bytes.size()));
  const size_t colon = claims.find(':');
  PrincipalPtr principal = principal_named(claims.substr(colon + 1));
  if (!principal || !equal_secrets(seal_of(*principal, claims), bytes.substr(0, kSealBytes))) {
    fail(ErrorKind::Unauthenticated, "the token is not this catalog's, or has been withdrawn");
  }
  if (parse_integer(claims.substr(0, colon)).value_or(0) <= runtime_.clock->now_ms()) {
    fail(ErrorKind::Unauthenticated, "the token has expired");
  }
  return principal;
}

// Covers the secret's hash, so that a token ends with the secret that it was given for.
std::string SignIn::seal_of(const Principal& principal, std::string_view claims) const {
  return hmac_sha256(key_, principal.secret_hash + std::string(claims));
}

// Null unless the request has a principal's name and secret.
SignIn::PrincipalPtr SignIn::client_of(const Request& request, const Properties& form) {
  std::string name = text_property(form, "client_id");
  std::string secret = text_property(form, "client_secret");
  if (const auto basic = authorization(request, "Basic"); basic && secret.empty()) {
    const std::string pair = from_base64(*basic).value_or("");
    name = percent_decode(pair.substr(0, pair.find(':')));
    secret = pair.substr(pair.find(':') + 1);
  }
  PrincipalPtr principal = principal_named(name);
  return principal && principal->has_secret(secret) ? principal : nullptr;
}

Response SignIn::grant_token(const Request& request, std::string& principal_name) {
  if (!is_required()) {
    return oauth_error(400, "unauthorized_client",
                       "this catalog has no principals: connect without a credential");
  }
  Properties form;
  try {
    form = parse_query(request.body);
  } catch (const Error&) {
    return oauth_error(400, "invalid_request", "the body must be a URL-encoded form");
  }
  const std::string type = text_property(form, "grant_type");
  if ((type != "client_credentials" && type != kTokenExchange) || form.contains("actor_token")) {
    return oauth_error(400, "unsupported_grant_type",
                       "this catalog takes client credentials, and renews its own tokens");
  }
  PrincipalPtr principal = client_of(request, form);
  const std::string old_token = text_property(form, "subject_token");
  if (!principal && type == kTokenExchange && old_token.starts_with(kTokenPrefix)) {
    try {
      principal = holder_of(old_token);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unauthenticated) throw;
      return oauth_error(400, "invalid_grant", error.message());
    }
  }
  if (!principal) return oauth_error(401, "invalid_client", "unknown client, or a wrong secret");

  principal_name = principal->name;
  const std::string claims =
      format_text("{}:{}", runtime_.clock->now_ms() + token_lifetime_.count(), principal->name);
  Response response = object_response([&](JsonWriter& out) {
    out.member("access_token",
               std::string(kTokenPrefix) + to_base64_url(seal_of(*principal, claims) + claims));
    out.member("token_type", "bearer");
    out.member("expires_in", token_lifetime_.count() / 1000);
    out.member("issued_token_type", "urn:ietf:params:oauth:token-type:access_token");
  });
  response.headers.emplace_back("Cache-Control", "no-store");
  return response;
}

}  // namespace bergy::server
