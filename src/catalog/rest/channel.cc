#include "catalog/rest/channel.h"

#include <algorithm>

#include "base/uuid.h"
#include "base/version.h"
#include "catalog/rest/endpoints.h"
#include "net/page_tokens.h"

namespace bergy::rest {
namespace {

using Effect = Call::Effect;

constexpr std::string_view kHeader = "header.";

HttpOptions http_options(const Properties& properties) {
  const auto milliseconds = [&](std::string_view key, int64_t fallback) {
    const int64_t value = integer_property(properties, key, fallback);
    if (value < 1) fail(ErrorKind::Usage, "'{}' must be at least 1", key);
    return std::chrono::milliseconds(value);
  };
  return {.connect_timeout = milliseconds("rest.client.connection-timeout-ms", 10'000),
          .idle_timeout = milliseconds("rest.client.socket-timeout-ms", 180'000),
          .ca_file = text_property(properties, "ssl.cabundle"),
          .client_certificate_file = text_property(properties, "ssl.client.cert"),
          .client_key_file = text_property(properties, "ssl.client.key"),
          // Within one machine, packing costs more than it saves.
          .accept_gzip = !Url::parse(text_property(properties, "uri")).is_loopback()};
}

// Of an ISO 8601 duration in days, hours, minutes and seconds. Zero for anything else.
int64_t milliseconds_in(std::string_view duration) {
  const std::string text = to_upper(duration);
  if (!text.starts_with('P')) return 0;
  int64_t seconds = 0;
  bool in_time = false;
  for (size_t at = 1, end = 0; at < text.size(); at = end + 1) {
    end = text.find_first_not_of("0123456789", at);
    if (end == std::string::npos || end - at > 9) return 0;
    const int64_t count = parse_integer(text.substr(at, end - at)).value_or(0);
    const char unit = text[end];
    if (unit == 'S' || unit == '.') return (seconds + count) * 1000;
    in_time = in_time || unit == 'T';
    if (unit != 'D' && !in_time) return 0;
    seconds += count * (unit == 'D' ? 86'400 : unit == 'H' ? 3600 : 60);
  }
  return seconds * 1000;
}

// The specification asks for a version 7 UUID: the time, then chance.
std::string idempotency_key(const Runtime& runtime) {
  const auto now_ms = static_cast<uint64_t>(runtime.clock->now_ms());
  const std::string random = random_uuid(*runtime.random);
  return format_text("{:08x}-{:04x}-7{}", (now_ms >> 16) & 0xffff'ffff, now_ms & 0xffff,
                     random.substr(15));
}

// Proxies tidy away a segment that is only dots.
std::string path_segment(std::string_view name) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "a name cannot be empty");
  return name == "." ? "%2E" : name == ".." ? "%2E%2E" : percent_encode(name);
}

bool was_turned_away(const HttpResponse& response) {
  return response.delivery == Delivery::NeverSent ||
         (response.status >= 300 && response.status < 500);
}

Error unknown_outcome(const Call& call, std::string_view cause) {
  return {ErrorKind::CommitUnknown,
          format_text("the catalog did not say whether it made the change: {}", cause),
          {.table = call.subject.name.empty() ? "" : to_string(call.subject),
           .hint = "Look before you try again."}};
}

}  // namespace

struct Channel::Outcome {
  HttpResponse response;
  std::optional<Failure> failure;
};

Channel::Channel(const Properties& properties, Runtime runtime)
    : runtime_(std::move(runtime)), http_(std::make_shared<HttpClient>(http_options(properties))) {
  configure(properties);
  Call call{.endpoint = endpoint::kConfig, .unlisted = true};
  if (properties.contains("warehouse")) call.query = {{"warehouse", properties.at("warehouse")}};
  const Outcome outcome = exchange(call);
  if (outcome.failure && outcome.failure->status == 404) {
    throw Error(ErrorKind::NotFound,
                format_text("there is no such REST catalog at {}: {}", Url::parse(url_).origin(),
                            outcome.failure->text),
                {.hint = "Check 'warehouse', and that 'uri' ends just before /v1/config."});
  }
  if (outcome.failure) refuse(call, *outcome.failure);
  read_reply(call, outcome.response,
             [&](JsonStream& stream) { read_configuration(stream.parse(), properties); });
}

void Channel::configure(Properties properties) {
  properties_ = std::move(properties);
  const bool was_secure = !url_.empty() && Url::parse(url_).scheme == "https";
  url_ = text_property(properties_, "uri");
  url_.erase(url_.find_last_not_of('/') + 1);
  if (url_.empty()) fail(ErrorKind::Usage, "a REST catalog needs a 'uri' such as https://HOST/api");
  const Url url = Url::parse(url_);
  if (!url.query.empty()) fail(ErrorKind::Usage, "a REST catalog's 'uri' cannot have a query");
  if (was_secure && url.scheme != "https") {
    fail(ErrorKind::Usage, "the catalog tells its clients to go on at {}, without TLS",
         url.origin());
  }

  headers_ = {{"User-Agent", format_text("bergy/{}", version())},
              {"X-Iceberg-Access-Delegation", "vended-credentials,remote-signing"}};
  for (const auto& [key, value] : properties_) {
    if (!key.starts_with(kHeader)) continue;
    const std::string name = key.substr(kHeader.size());
    value.empty() ? headers_.erase(name) : headers_.set(name, value);
  }
  retries_.max_retries = static_cast<int>(std::clamp<int64_t>(
      integer_property(properties_, "rest.client.max-retries", retries_.max_retries), 0, 100));
  authenticator_ = std::make_unique<Authenticator>(properties_, url_, headers_, http_, runtime_,
                                                   authenticator_.get());
}

void Channel::read_configuration(const Json& json, const Properties& user) {
  overrides_ = json.optional_properties("overrides");
  Properties merged;
  for (const Properties& layer : {json.optional_properties("defaults"), user, overrides_}) {
    for (const auto& [key, value] : layer) {
      merged[key.starts_with(kHeader) ? to_lower(key) : key] = value;
    }
  }
  configure(std::move(merged));

  endpoints_.insert_range(json.optional_list("endpoints", &Json::text));
  if (endpoints_.empty()) {
    for (const endpoint::Name name : endpoint::kAssumed) endpoints_.emplace(name);
    if (boolean_property(properties_, "view-endpoints-supported", false)) {
      for (const endpoint::Name name : endpoint::kAssumedForViews) endpoints_.emplace(name);
    }
  }
  key_lifetime_ms_ =
      milliseconds_in(json.optional("idempotency-key-lifetime", &Json::view).value_or(""));
}

std::string Channel::joined(const Namespace& name) const {
  const std::string separator =
      percent_decode(text_property(properties_, "namespace-separator", "%1F"));
  for (const std::string& level : name) {
    if (level.empty()) fail(ErrorKind::InvalidArgument, "a name cannot be empty");
    if (level.contains(separator) || level.contains('\x1f')) {
      fail(
          ErrorKind::InvalidArgument,
          "a level of the namespace '{}' holds the separator that this catalog puts between levels",
          to_dotted_name(name));
    }
  }
  return join(name, separator);
}

std::string Channel::url_of(const Call& call) const {
  if (call.url.contains("://")) return call.url;
  if (!call.url.empty()) return url_ + (call.url.starts_with('/') ? "" : "/") + call.url;

  std::string url = url_;
  for (const std::string& part : split(call.endpoint.substr(call.endpoint.find('/') + 1), '/')) {
    std::string segment = part;
    if (part == "{prefix}") {
      // The server gives it encoded, and it may be several segments.
      segment = text_property(properties_, "prefix");
      segment.erase(0, segment.find_first_not_of('/'));
      segment.erase(segment.find_last_not_of('/') + 1);
    } else if (part == "{namespace}") {
      // Java's server looks for the separator just as it spelled it.
      joined(call.subject.levels);
      if (call.subject.levels.empty()) fail(ErrorKind::InvalidArgument, "a namespace is needed");
      std::vector<std::string> levels;
      for (const std::string& level : call.subject.levels) levels.push_back(path_segment(level));
      segment = join(levels, text_property(properties_, "namespace-separator", "%1F"));
    } else if (part.starts_with('{')) {
      segment = path_segment(part == "{plan-id}" ? call.plan_id : call.subject.name);
    }
    if (!segment.empty()) url += "/" + segment;
  }
  return with_query(url, call.query);
}

HttpRequest Channel::request_for(const Call& call) const {
  if (!call.unlisted && !offers(call.endpoint)) {
    fail(ErrorKind::Unsupported, "the catalog does not offer {}", call.endpoint);
  }
  HttpRequest request{std::string(call.endpoint.substr(0, call.endpoint.find(' '))), url_of(call),
                      headers_, call.body};
  request.headers.set("Accept", "application/json");
  if (request.method == "POST") request.headers.set("Content-Type", "application/json");
  for (const auto& [name, value] : call.headers) request.headers.set(name, value);
  if (call.effect == Effect::Change && key_lifetime_ms_ > 0) {
    request.headers.set("Idempotency-Key", idempotency_key(runtime_));
  }
  return request;
}

Channel::Outcome Channel::exchange(const Call& call) const {
  const HttpRequest plain = request_for(call);
  const int64_t began_ms = runtime_.clock->now_ms();
  Authenticator::Proof proof;
  const auto send_as = [&](const std::string& table_token) {
    HttpRequest request = plain;
    proof = authenticator_->authenticate(request, table_token);
    return http_->send(request, runtime_.cancellation.get());
  };
  // Once a change may have happened, only a success settles it: a later refusal may be of our own
  // first try.
  std::optional<std::string> doubt;
  const auto attempt = [&] {
    HttpResponse response = send_as(call.table_token);
    if (authenticator_->renew(proof, response)) response = send_as("");
    if (call.effect == Effect::Change && !response.ok() && !was_turned_away(response)) {
      doubt = failure_of(response, {&proof.token, 1}).text;
    }
    return response;
  };
  const auto should_retry = [&](const HttpResponse& response) {
    if (call.effect == Effect::Optional || !is_transient(response)) return false;
    return !doubt ||
           runtime_.clock->now_ms() + retries_.max_wait.count() - began_ms < key_lifetime_ms_;
  };

  Outcome outcome;
  try {
    outcome.response = with_retries(retries_, runtime_, attempt, should_retry);
  } catch (const Error&) {
    if (!doubt) throw;
  }
  if (outcome.response.ok()) return outcome;
  if (doubt) throw unknown_outcome(call, *doubt);
  if (outcome.response.status == 304 && call.headers.find("If-None-Match")) return outcome;
  if (!outcome.response.answered()) runtime_.cancellation->check();
  outcome.failure = failure_of(outcome.response, std::vector{proof.token, proof.aws.session_token});
  return outcome;
}

void Channel::refuse(const Call& call, const Failure& failure) const {
  const ErrorKind kind = failure.kind();
  const std::string server = Url::parse(url_of(call)).origin();
  ErrorContext context{.table = call.subject.name.empty() ? "" : to_string(call.subject)};
  if (failure.status == 0) {
    fail(kind, "cannot reach the catalog at {}: {}", server, failure.text);
  }
  if (kind == ErrorKind::Unauthenticated) context.hint = "Set or check 'credential' or 'token'.";
  if (failure.status / 100 == 3)
    context.hint = "Redirects are not followed: set 'uri' to their end.";
  const bool needs_source =
      kind == ErrorKind::Io || kind == ErrorKind::Unauthenticated || failure.type.empty();
  throw Error(kind,
              needs_source ? format_text("the catalog at {} answered: {}", server, failure.text)
                           : failure.text,
              context);
}

HttpResponse Channel::send(const Call& call) const {
  Outcome outcome = exchange(call);
  if (outcome.failure) refuse(call, *outcome.failure);
  return std::move(outcome.response);
}

std::optional<HttpResponse> Channel::find(const Call& call) const {
  Outcome outcome = exchange(call);
  if (!outcome.failure) return std::move(outcome.response);
  // This type says that the name is there, and its metadata file is not.
  if (outcome.failure->status == 404 && outcome.failure->type != "NotFoundException") {
    return std::nullopt;
  }
  refuse(call, *outcome.failure);
}

void Channel::list(Call call, std::string_view member,
                   const std::function<void(const Json&)>& visit) const {
  if (const int64_t size = integer_property(properties_, "rest-page-size", 0); size > 0) {
    call.query.emplace_back("pageSize", std::to_string(size));
  }
  // Always asked for in pages, since some servers cut short a listing that is not.
  std::string& token = call.query.emplace_back("pageToken", "").second;
  PageTokens tokens("the catalog");
  do {
    tokens.follow(token);
    read_reply(call, send(call), [&](JsonStream& stream) {
      const Json page = stream.parse();
      if (const Json* items = page.find(member)) std::ranges::for_each(items->items(), visit);
      token = page.optional("next-page-token", &Json::text).value_or("");
    });
  } while (!token.empty());
}

void read_reply(const Call& call, const HttpResponse& response, const JsonStream::Visit& visit) {
  try {
    JsonStream::read(response.body, visit);
  } catch (const Error& error) {
    const std::string cause = format_text("the reply to {} is not what the REST protocol says: {}",
                                          call.endpoint, error.message());
    if (call.effect == Effect::Change) throw unknown_outcome(call, cause);
    if (error.kind() != ErrorKind::Corrupt) throw;
    throw Error(ErrorKind::Io, cause);
  }
}

}  // namespace bergy::rest
