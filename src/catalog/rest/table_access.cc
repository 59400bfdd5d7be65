#include "catalog/rest/table_access.h"

#include <algorithm>
#include <numeric>

#include "catalog/rest/endpoints.h"
#include "catalog/rest/request_bodies.h"
#include "format/embedded_json.h"
#include "io/aliases.h"
#include "io/location.h"

namespace bergy::rest {
namespace {

HttpHeaders read_headers(const Json& json) {
  HttpHeaders headers;
  for (const Json& header : json.members()) {
    headers.set(header.name, join(header.map(&Json::text), ","));
  }
  return headers;
}

Grant read_grant(const Json& reply) {
  Grant grant{.config = reply.optional_properties("config"),
              .credentials = read_storage_credentials(reply)};
  if (const Json* signing = reply.find("remote-signing-config")) {
    grant.signing_properties = signing->optional_properties("properties");
    grant.signing_headers = signing->optional("headers", read_headers).value_or(HttpHeaders());
  }
  return grant;
}

bool holds_credentials(const Properties& properties) {
  return std::ranges::any_of(properties, [](const auto& entry) {
    return entry.first == "s3.access-key-id" || entry.first == "gcs.oauth2.token" ||
           entry.first.starts_with("adls.sas-token");
  });
}

// Each store has its own key for it, and Azure one for each account.
std::optional<int64_t> earliest_expiry(const Properties& properties, std::optional<int64_t> known) {
  for (const auto& [key, value] : properties) {
    const auto at_ms = key.contains("token-expires-at") ? parse_integer(value) : std::nullopt;
    if (at_ms && *at_ms > 0) known = std::min(*at_ms, known.value_or(*at_ms));
  }
  return known;
}

Properties laid_over(const Properties& config, Properties credentials) {
  // Keys come as a set: a session of other keys must not show through.
  if (credentials.contains("s3.access-key-id")) {
    credentials.try_emplace("s3.session-token", "");
    credentials.try_emplace("s3.session-token-expires-at-ms", "");
  }
  credentials.insert(config.begin(), config.end());
  return credentials;
}

std::string sign_body(const HttpRequest& request, const std::string& region,
                      const Properties& properties) {
  return body_of([&](JsonWriter& out) {
    out.member("region", region);
    out.member("uri", request.url);
    out.member("method", request.method);
    out.key("headers").object([&] {
      for (const auto& [name, value] : request.headers) out.member(name, std::vector{value});
    });
    if (!properties.empty()) out.member("properties", properties);
    const bool is_bulk_delete =
        request.method == "POST" && Url::parse(request.url).query.starts_with("delete");
    if (is_bulk_delete) out.member("body", request.body);
  });
}

}  // namespace

StorageCredentials read_storage_credentials(const Json& reply) {
  StorageCredentials credentials;
  if (const Json* items = reply.find("storage-credentials")) {
    for (const Json& item : items->items()) {
      credentials[comparable_location(item["prefix"].text())] = item["config"].properties();
    }
  }
  return credentials;
}

TableReply read_table_reply(const Call& call, const HttpResponse& response) {
  TableReply reply;
  read_reply(call, response, [&](JsonStream& stream) {
    Json rest{.kind = Json::Kind::Object};
    stream.for_each_member([&](JsonStream& member) {
      if (member.name() == "metadata") {
        reply.metadata = std::make_shared<const TableMetadata>(read_table(member));
      } else {
        rest.children.push_back(member.parse());
      }
    });
    if (!reply.metadata) fail(ErrorKind::Corrupt, "'metadata' is missing");
    reply.metadata_location = rest.optional("metadata-location", &Json::text).value_or("");
    reply.grant = read_grant(rest);
  });
  return reply;
}

TableAccess::TableAccess(std::shared_ptr<const Channel> channel, Identifier table, Call load,
                         std::optional<Grant> grant)
    : channel_(std::move(channel)), table_(std::move(table)), load_(std::move(load)) {
  if (grant) take(*std::move(grant));
}

std::shared_ptr<FileIO> TableAccess::make_io() {
  return make_file_io_with(
      {.properties = channel_->properties(),
       .properties_for = std::bind_front(&TableAccess::properties_for, shared_from_this()),
       .sign_s3_request = std::bind_front(&TableAccess::sign, shared_from_this()),
       .runtime = channel_->runtime()});
}

std::string TableAccess::setting(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  return text_property(grant().config, key, text_property(channel_->properties(), key));
}

Call TableAccess::call(std::string_view endpoint, std::string body) {
  const std::scoped_lock lock(mutex_);
  return {.endpoint = endpoint,
          .subject = table_,
          .body = std::move(body),
          .table_token = grant_ ? text_property(grant_->config, "token") : ""};
}

void TableAccess::add(const StorageCredentials& credentials) {
  if (credentials.empty()) return;
  const std::scoped_lock lock(mutex_);
  Grant next = grant();
  for (const auto& [prefix, properties] : credentials) next.credentials[prefix] = properties;
  take(std::move(next));
}

const Grant& TableAccess::grant() {
  if (!grant_) take(read_table_reply(load_, channel_->send(load_)).grant);
  return *grant_;  // NOLINT(bugprone-unchecked-optional-access): `take` sets it.
}

void TableAccess::take(Grant grant) {
  std::map<std::string, SharedProperties> layers;
  const auto add_layer = [&](const std::string& prefix, Properties properties) {
    const auto known = layers_.find(prefix);
    layers[prefix] = known != layers_.end() && *known->second == properties
                         ? known->second
                         : std::make_shared<const Properties>(std::move(properties));
  };
  add_layer("", laid_over({}, grant.config));
  // Those in the config count only where there are no others, and are not renewed with them.
  expires_at_ms_ = grant.credentials.empty() ? earliest_expiry(grant.config, {}) : std::nullopt;
  for (const auto& [prefix, credentials] : grant.credentials) {
    add_layer(prefix, laid_over(grant.config, credentials));
    expires_at_ms_ = earliest_expiry(credentials, expires_at_ms_);
  }
  layers_ = std::move(layers);
  grant_ = std::move(grant);
  if (!expires_at_ms_) return;

  constexpr int64_t kEarliestMs = 300'000;
  constexpr int64_t kSoonestMs = 1000;
  const int64_t now_ms = channel_->runtime().clock->now_ms();
  // A clock that is ahead of the catalog's must not make every read ask for more.
  renew_at_ms_ = std::max(
      {*expires_at_ms_ - kEarliestMs, std::midpoint(now_ms, *expires_at_ms_), now_ms + kSoonestMs});
}

void TableAccess::renew() {
  Grant next = grant();
  // A staged or pinned table may not be the one that its name leads to.
  const bool is_current = load_.endpoint == endpoint::kLoadTable && load_.query.empty();
  if (is_current && !next.credentials.empty() && channel_->offers(endpoint::kCredentials)) {
    const Call call{.endpoint = endpoint::kCredentials,
                    .subject = table_,
                    .table_token = text_property(next.config, "token")};
    read_reply(call, channel_->send(call), [&](JsonStream& stream) {
      next.credentials = read_storage_credentials(stream.parse());
    });
    if (!next.credentials.empty()) return take(std::move(next));
  }
  take(read_table_reply(load_, channel_->send(load_)).grant);
}

SharedProperties TableAccess::layer_for(const std::string& location) const {
  // A prefix sorts before the longer ones that start with it, and the empty one always matches.
  const std::string wanted = comparable_location(location);
  return std::find_if(layers_.rbegin(), layers_.rend(),
                      [&](const auto& layer) { return wanted.starts_with(layer.first); })
      ->second;
}

SharedProperties TableAccess::properties_for(const std::string& location,
                                             const SharedProperties& refused) {
  const std::scoped_lock lock(mutex_);
  grant();
  const int64_t now_ms = channel_->runtime().clock->now_ms();
  if (refused && refused == layer_for(location) && holds_credentials(*refused)) {
    renew();
  } else if (expires_at_ms_ && now_ms >= renew_at_ms_) {
    const int64_t expires_at_ms = *expires_at_ms_;
    try {
      renew();
    } catch (const Error&) {
      if (now_ms >= expires_at_ms) throw;
      renew_at_ms_ = std::midpoint(now_ms, expires_at_ms);
    }
  }
  return layer_for(location);
}

void TableAccess::sign(HttpRequest& request, const std::string& region,
                       const std::string& /*location*/) {
  Call call = this->call(endpoint::kSign);
  call.unlisted = true;
  {
    const std::scoped_lock lock(mutex_);
    call.body = sign_body(request, region, grant().signing_properties);
    call.headers = grant().signing_headers;
  }
  const auto either = [&](const std::string& key) {
    const std::string value = setting(key);
    return value.empty() ? setting("s3." + key) : value;
  };
  const std::string signer = either("signer.uri");
  call.url = either("signer.endpoint");
  if (!signer.empty() && call.url.empty()) call.url = "v1/aws/s3/sign";
  if (!signer.empty() && !call.url.contains("://")) {
    call.url = join_location(signer, call.url.substr(call.url.starts_with('/') ? 1 : 0));
  }
  read_reply(call, channel_->send(call), [&](JsonStream& stream) {
    const Json json = stream.parse();
    request.url = json["uri"].text();
    for (const auto& [name, value] : read_headers(json["headers"])) {
      // It says how long the signature may be kept, and is not for the store.
      if (!equals_ignoring_case(name, "Cache-Control")) request.headers.set(name, value);
    }
  });
}

}  // namespace bergy::rest
