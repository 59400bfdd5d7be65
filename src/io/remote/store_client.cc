#include "io/remote/store_client.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <mutex>

#include "net/message.h"
#include "net/url.h"
#include "net/wire_time.h"

namespace bergy {
namespace {

using std::chrono::milliseconds;

// Throttling can last a while. Nobody listening is more often a wrong endpoint.
constexpr int kRetries = 10;
constexpr int kRetriesToConnect = 4;

// PyIceberg's settings are in seconds, and Java's in milliseconds.
milliseconds timeout_in(const Properties& properties, const std::string& seconds_key,
                        std::string_view java_name, milliseconds fallback) {
  const std::string text = text_property(properties, seconds_key);
  if (!text.empty()) {
    double seconds = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds > 0 && seconds < 1e6)) {
      fail(ErrorKind::Usage, "'{}' must be a positive number of seconds, not '{}'", seconds_key,
           text);
    }
    return milliseconds(std::max<int64_t>(1, static_cast<int64_t>(seconds * 1000)));
  }
  for (const std::string_view client : {"apache", "urlconnection"}) {
    const int64_t ms =
        integer_property(properties, format_text("http-client.{}.{}", client, java_name), 0);
    if (ms > 0) return milliseconds(ms);
  }
  return fallback;
}

// One for each set of options in the process, so that connections outlive a table's `FileIO`.
std::shared_ptr<const HttpClient> shared_client(const HttpOptions& options) {
  constexpr size_t kMaxClients = 16;
  static std::mutex mutex;
  // Never destroyed: by then OpenSSL may have shut down.
  static auto& clients = *new std::map<std::string, std::shared_ptr<const HttpClient>>;
  const std::string key =
      format_text("{}\n{}\n{}\n{}", options.connect_timeout.count(), options.idle_timeout.count(),
                  options.ca_file, options.proxy.value_or(""));
  const std::scoped_lock lock(mutex);
  if (!clients.contains(key) && clients.size() == kMaxClients) clients.clear();
  std::shared_ptr<const HttpClient>& client = clients[key];
  if (!client) client = std::make_shared<HttpClient>(options);
  return client;
}

ErrorKind kind_of(int status) {
  switch (status) {
    case 401: return ErrorKind::Unauthenticated;
    case 403: return ErrorKind::Forbidden;
    default: return ErrorKind::Io;
  }
}

// A password may stand before the host, and a token after the path.
[[noreturn]] void refuse_location(std::string_view location, std::string_view why) {
  const bool may_hold_secret = location.contains('@') || location.contains('?');
  throw Error(ErrorKind::InvalidArgument, format_text("the location is not valid: {}", why),
              {.file = may_hold_secret ? "" : std::string(location)});
}

}  // namespace

ObjectName parse_object_name(std::string_view location) {
  std::string_view rest = location.substr(location.find(':') + 1);
  if (!rest.starts_with("//")) return {.key = std::string(rest.substr(1))};
  rest.remove_prefix(2);
  const size_t slash = rest.find('/');
  return {.authority = std::string(rest.substr(0, slash)),
          .key = slash == std::string_view::npos ? "" : std::string(rest.substr(slash + 1))};
}

void check_name(std::string_view name, std::string_view extra, std::string_view location) {
  const auto is_plain = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || extra.contains(c);
  };
  if (name.empty() || name.starts_with('.') || !std::ranges::all_of(name, is_plain)) {
    refuse_location(location, "what follows '//' is missing or has a forbidden character");
  }
}

void refuse_dot_segments(std::string_view key, std::string_view location) {
  std::string path = format_text("/{}/", key);
  std::ranges::replace(path, '\\', '/');
  if (path.contains("/./") || path.contains("/../")) {
    refuse_location(location, "this store cannot hold a name that is '.' or '..'");
  }
}

std::string checked_endpoint(std::string_view endpoint, std::string_view setting) {
  try {
    const Url url = Url::parse(endpoint.contains("://") ? std::string(endpoint)
                                                        : format_text("https://{}", endpoint));
    return url.origin() + url.path.substr(0, url.path.find_last_not_of('/') + 1);
  } catch (const Error& error) {
    fail(ErrorKind::Usage, "'{}' is not valid: {}", setting, error.message());
  }
}

StoreClient::StoreClient(const Properties& properties, std::string prefix,
                         std::string endpoint_setting, const std::string& default_ca_file)
    : prefix_(std::move(prefix)), endpoint_setting_(std::move(endpoint_setting)) {
  const auto retry_setting = [&](std::string_view name, int64_t fallback) {
    const int64_t value =
        integer_property(properties, format_text("{}.retry.{}", prefix_, name), fallback);
    return static_cast<int>(std::clamp<int64_t>(value, 0, 3'600'000));
  };
  retries_.max_retries = retry_setting("num-retries", kRetries);
  retries_.first_wait = milliseconds(retry_setting("min-wait-ms", retries_.first_wait.count()));
  retries_.max_wait = milliseconds(retry_setting("max-wait-ms", retries_.max_wait.count()));

  HttpOptions options{.ca_file = text_property(properties, prefix_ + ".ca-file", default_ca_file),
                      .accept_gzip = false};
  options.connect_timeout = timeout_in(properties, prefix_ + ".connect-timeout",
                                       "connection-timeout-ms", options.connect_timeout);
  options.idle_timeout = timeout_in(properties, prefix_ + ".request-timeout", "socket-timeout-ms",
                                    options.idle_timeout);
  const std::string proxy = text_property(properties, prefix_ + ".proxy-uri",
                                          text_property(properties, "http-client.proxy-endpoint"));
  if (!proxy.empty()) options.proxy = proxy;
  http_ = shared_client(options);
}

StoreReply StoreClient::send(HttpRequest request, const Runtime& runtime,
                             const std::function<void(HttpRequest&)>& authorize,
                             const std::function<bool(const HttpResponse&)>& should_retry) const {
  const std::string url = request.url;
  const HttpHeaders headers = request.headers;
  int never_sent = 0;
  HttpResponse response = with_retries(
      retries_, runtime,
      [&] {
        request.url = url;
        request.headers = headers;
        authorize(request);
        return http_->send(request, runtime.cancellation.get());
      },
      [&](const HttpResponse& last) {
        if (last.delivery == Delivery::NeverSent && ++never_sent > kRetriesToConnect) return false;
        return should_retry(last);
      });
  return {std::move(response), Url::parse(request.url).origin()};
}

void StoreClient::fail_to(std::string_view action, const std::string& location,
                          const StoreReply& reply, const StoreRefusal& refusal) const {
  std::string cause = reply.answered() ? format_text("HTTP {}", reply.status) : reply.failure;
  if (!refusal.code.empty()) cause += " " + excerpt_of(refusal.code);
  if (!refusal.message.empty()) cause += ": " + excerpt_of(refusal.message);
  const ErrorKind kind = refusal.kind.value_or(kind_of(reply.status));
  std::string hint = refusal.hint;
  if (hint.empty() && kind == ErrorKind::Io) {
    if (reply.failure_lasts) {
      hint = format_text("If a private authority signed the certificate, set {}.ca-file.", prefix_);
    } else if (reply.delivery != Delivery::NeverSent && is_transient(reply)) {
      hint =
          format_text("The store kept failing. Try later, or raise {}.retry.num-retries.", prefix_);
    } else {
      hint = format_text("Check {}.", endpoint_setting_);
    }
  }
  throw Error(kind, format_text("cannot {} {} at {}: {}", action, location, reply.origin, cause),
              {.file = location, .hint = hint});
}

std::string range_header(ByteRange range) {
  return format_text("bytes={}-{}", range.offset, range.end() - 1);
}

Fetched fetched_from(StoreReply reply, ByteRange range, const std::string& location,
                     std::string_view version_header) {
  Fetched fetched{.bytes = std::move(reply.body),
                  .version = reply.headers.find(version_header).value_or("")};
  const std::optional<std::string> sent = reply.headers.find("Content-Range");
  if (!sent && reply.status == 200) {
    // A server may ignore the range.
    const int64_t size = std::ssize(fetched.bytes);
    fetched.file_size = size;
    fetched.bytes = fetched.bytes.substr(std::min(range.offset, size), range.length);
    return fetched;
  }
  const std::string text = sent.value_or("");
  const int64_t size = size_in_reply(text.substr(text.find('/') + 1), location);
  fetched.file_size = size;
  const int64_t due = std::clamp<int64_t>(size - range.offset, 0, range.length);
  if (std::ssize(fetched.bytes) != due ||
      (due > 0 && !text.starts_with(format_text("bytes {}-", range.offset)))) {
    fail(ErrorKind::Io, "cannot read {} at {}: the reply has other bytes than were asked for",
         location, reply.origin);
  }
  return fetched;
}

Fetched fetched_past_end(ObjectStore& store, const std::string& location, const Runtime& runtime) {
  const std::optional<ObjectStatus> status = store.status(location, runtime);
  if (!status) fail(ErrorKind::NotFound, "cannot read {}: there is no such file", location);
  return {.file_size = status->size};
}

int64_t size_in_reply(std::string_view text, const std::string& location) {
  const int64_t size = parse_integer(text).value_or(-1);
  if (size < 0) fail(ErrorKind::Io, "the store did not tell the size of {}", location);
  return size;
}

int64_t time_in_reply(std::string_view text, const std::string& location) {
  const std::optional<int64_t> time = parse_wire_time(text);
  if (!time) fail(ErrorKind::Io, "the store did not tell when {} was written", location);
  return *time;
}

}  // namespace bergy
