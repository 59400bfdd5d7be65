#include "server/access/delegation.h"

#include <numeric>

#include "io/aliases.h"
#include "io/location.h"
#include "io/remote/store_client.h"
#include "net/crypto.h"
#include "net/sigv4.h"
#include "net/url.h"
#include "server/refusal.h"
#include "server/routes/messages.h"

namespace bergy::server {
namespace {

bool asks_for(const Call& call, std::string_view mechanism) {
  return std::ranges::any_of(
      split(call.request.header("x-iceberg-access-delegation").value_or(""), ','),
      [&](const std::string& one) { return trim(one) == mechanism; });
}

bool is_in_s3(std::string_view location) { return store_scheme_of(location) == "s3"; }

bool may_write(const Call& call, const Identifier& table) {
  return call.may(Privilege::Write, Object::of_table(table));
}

// Relative to the catalog's URI.
std::string path_of(const Identifier& table, std::string_view operation) {
  return format_text("v1/namespaces/{}/tables/{}/{}", percent_encode(join(table.levels, "\x1f")),
                     percent_encode(table.name), operation);
}

std::string to_json(const Properties& properties) {
  JsonWriter out;
  out.value(properties);
  return out.finish();
}

// One entry for all of a table's folders, since Java takes no more when it renews.
std::string credentials_json(const Properties& config) {
  return format_text(R"([{{"prefix":"s3","config":{}}}])", to_json(config));
}

// The server's trouble with its own keys is not the caller's to mend.
AwsCredentials as_own_failure(const std::function<AwsCredentials()>& fetch) {
  try {
    return fetch();
  } catch (const Error& error) {
    fail(ErrorKind::Io, "the server has no access to storage to pass on: {}", error.message());
  }
}

// With only the headers that are to be signed. Others, such as Range, stay the client's to change.
HttpRequest read_request(const Json& json) {
  if (json.optional("provider", &Json::view).value_or("s3") != "s3") json["provider"].refuse("s3");
  HttpRequest request{.method = json["method"].text(),
                      .url = json["uri"].text(),
                      .body = json.optional("body", &Json::text).value_or("")};
  for (const Json& header : json["headers"].members()) {
    const std::string name = to_lower(header.name);
    if (name.starts_with("x-amz-") || name == "content-md5" || name == "content-type") {
      request.headers.set(header.name, join(header.map(&Json::text), ","));
    }
  }
  constexpr std::string_view kPayload = "X-Amz-Content-SHA256";
  if (!request.body.empty()) {
    // The signature must hold for no other body than the one that is checked.
    request.headers.set(kPayload, to_hex(sha256(request.body)));
  } else if (!request.headers.find(kPayload)) {
    request.headers.set(kPayload, "UNSIGNED-PAYLOAD");
  }
  return request;
}

}  // namespace

Delegation::Delegation(const DelegationOptions& options, Properties storage, Claims& claims,
                       Runtime runtime)
    : options_(options),
      storage_(std::move(storage)),
      claims_(claims),
      runtime_(std::move(runtime)) {
  if (options_.role.empty() && !options_.only_signs) return;
  if (!options_.role.starts_with("arn:")) {
    fail(ErrorKind::Usage, "give --storage-role an ARN, such as arn:aws:iam::ACCOUNT:role/NAME");
  }
  endpoint_ = text_property(storage_, "s3.endpoint", aws_endpoint_override("s3").value_or(""));
  if (!endpoint_.empty()) endpoint_ = checked_endpoint(endpoint_, "s3.endpoint");
  region_ = aws_region(storage_, "s3").value_or("us-east-1");
  own_ = make_aws_credentials(storage_, "s3", runtime_);
}

UnknownFields Delegation::access_to(const Call& call, const Identifier& name,
                                    const TableMetadata& table) {
  const bool vends = !options_.only_signs && asks_for(call, "vended-credentials");
  if (options_.role.empty() || (!vends && !asks_for(call, "remote-signing"))) return {};
  const Occupant occupant = Occupant::of(name, table);
  if (std::ranges::none_of(occupant.locations, is_in_s3)) return {};

  Properties config = client_settings();
  if (!vends) {
    config.insert({{"s3.remote-signing-enabled", "true"},
                   {"s3.signer", "S3V4RestSigner"},
                   {"s3.signer.endpoint", path_of(name, "sign")}});
    return {{"config", to_json(config)}};
  }
  const Properties session = vend(call, {claims_.claim(occupant), may_write(call, name)});
  // PyIceberg looks for them only here.
  config.insert_range(session);
  config.emplace("client.refresh-credentials-endpoint", path_of(name, "credentials"));
  return {{"config", to_json(config)}, {"storage-credentials", credentials_json(session)}};
}

Response Delegation::credentials(const Call& call) {
  const S3Scope scope = scope_of(call);
  const bool vends = !options_.role.empty() && !options_.only_signs && !scope.is_empty();
  return object_response([&](JsonWriter& out) {
    out.key("storage-credentials").raw(vends ? credentials_json(vend(call, scope)) : "[]");
  });
}

Response Delegation::sign(const Call& call) {
  if (options_.role.empty()) {
    throw Error(ErrorKind::Unsupported, "this server signs no requests",
                {.hint = "Start it with --storage-role."});
  }
  HttpRequest request = read_request(*call.body);
  const std::string region = (*call.body)["region"].text();
  const S3Scope scope = scope_of(call);
  call.note = format_text("{} {}", request.method, Url::parse(request.url).path);
  scope.check(request, endpoint_);
  // Never with the server's own keys: a store may obey more than was signed, as MinIO does with the
  // list of a bulk delete. A session's policy still holds then.
  sign_v4(request, session_for(call, scope), {.region = region, .service = "s3"},
          runtime_.clock->now_ms());

  Response response = object_response([&](JsonWriter& out) {
    out.member("uri", request.url);
    out.key("headers").object([&] {
      for (const auto& [name, value] : request.headers) out.member(name, std::vector{value});
    });
  });
  const bool reads = request.method == "GET" || request.method == "HEAD";
  response.headers.emplace_back("Cache-Control", reads ? "private" : "no-cache");
  return response;
}

S3Scope Delegation::scope_of(const Call& call) {
  const bool writes = may_write(call, call.name);
  if (const std::optional<LoadedTable> table = call.services.catalog.load_table(call.name)) {
    return {claims_.claim(Occupant::of(call.name, *table->metadata)), writes};
  }
  const std::vector<std::string> folders = claims_.staged_folders(call.name);
  if (folders.empty() || !writes) throw no_such(EntryKind::Table, call.name);
  return {folders, writes};
}

Properties Delegation::vend(const Call& call, const S3Scope& scope) {
  const AwsCredentials session = session_for(call, scope);
  call.note = format_text("vended {} to {}", session.access_key_id,
                          scope.may_write() ? "read and write" : "read");
  return {{"s3.access-key-id", session.access_key_id},
          {"s3.secret-access-key", session.secret_access_key},
          {"s3.session-token", session.session_token},
          {"s3.session-token-expires-at-ms", std::to_string(session.expires_at_ms.value_or(0))}};
}

AwsCredentials Delegation::session_for(const Call& call, const S3Scope& scope) {
  const std::string key = text_property(client_settings(), "s3.sse.key");
  AssumeRoleRequest request{
      .role_arn = options_.role,
      // For the store's own log.
      .session_name = ("bergy-" + call.caller.name).substr(0, 64),
      .session_policy =
          scope.to_policy(split(options_.role, ':').at(1), key.starts_with("arn:") ? key : ""),
      .duration = std::chrono::duration_cast<std::chrono::seconds>(options_.lifetime),
      .region = region_,
      .endpoint = aws_sts_endpoint(storage_, "s3")};
  const std::pair holder(call.caller.name, request.session_policy);
  const int64_t now_ms = runtime_.clock->now_ms();
  {
    const std::scoped_lock lock(mutex_);
    const auto known = sessions_.find(holder);
    if (known != sessions_.end() && now_ms < known->second.renew_at_ms) {
      return known->second.credentials;
    }
  }
  AwsCredentials session = as_own_failure([&] {
    return assume_role(HttpClient(aws_http_options(storage_, "s3")), own_->get(), request,
                       runtime_);
  });

  constexpr size_t kMostSessions = 4096;
  const std::scoped_lock lock(mutex_);
  if (sessions_.size() >= kMostSessions) sessions_.clear();
  sessions_[holder] = {session, std::midpoint(now_ms, session.expires_at_ms.value_or(now_ms))};
  return session;
}

// What a client needs to reach the same store, and nothing secret.
Properties Delegation::client_settings() const {
  Properties settings{{"client.region", region_}, {"s3.region", region_}};
  if (!endpoint_.empty()) {
    settings["s3.endpoint"] = endpoint_;
    settings["s3.path-style-access"] = text_property(storage_, "s3.path-style-access", "true");
  }
  const std::string encryption = to_lower(text_property(storage_, "s3.sse.type"));
  if (encryption != "s3" && !encryption.contains("kms")) return settings;
  for (const char* key : {"s3.sse.type", "s3.sse.key"}) {
    if (storage_.contains(key)) settings[key] = storage_.at(key);
  }
  return settings;
}

}  // namespace bergy::server
