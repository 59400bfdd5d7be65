#include "net/http_client.h"

#include <curl/curl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "base/error.h"
#include "base/version.h"
#include "net/url.h"

namespace bergy {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr int kPollMs = 50;
constexpr size_t kMaxIdleChannels = 64;
constexpr long kBufferBytes = 256L * 1024;
// Less than servers commonly keep an idle connection, so that few requests meet a closing one.
constexpr long kMaxIdleSeconds = 15;
constexpr int64_t kMaxReservedBytes = int64_t{256} << 20;

// libcurl's own default lies in the folder that it was built for.
std::string system_roots() {
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const char* file = std::getenv(variable); file != nullptr && *file != '\0') return file;
  }
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(file, R_OK) == 0) return file;
  }
  return "";
}

// One request at a time, and the connections that it leaves open.
struct Channel {
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(),
                                                              curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
};

bool lasts(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_SSL_CERTPROBLEM || code == CURLE_URL_MALFORMAT ||
         code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_BAD_CONTENT_ENCODING;
}

class Transfer {
 public:
  Transfer(Channel& channel, const HttpOptions& options, const HttpRequest& request)
      : multi_(channel.multi.get()),
        easy_(channel.easy.get()),
        options_(options),
        request_(request) {}

  ~Transfer() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_reset(easy_);
    curl_slist_free_all(header_lines_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  HttpResponse run(const Url& url, const Cancellation* cancellation) {
    set_connection_options(url);
    set_request_options();
    set_headers();
    curl_multi_add_handle(multi_, easy_);
    for (int running = 1; running > 0;) {
      if (cancellation != nullptr && cancellation->requested()) return failed("cancelled", true);
      if (const CURLMcode code = curl_multi_perform(multi_, &running); code != CURLM_OK) {
        return failed(curl_multi_strerror(code), false);
      }
      if (running == 0) break;
      if (is_stalled()) {
        return failed(
            format_text("timed out after {} ms of silence", options_.idle_timeout.count()), false);
      }
      curl_multi_poll(multi_, nullptr, 0, kPollMs, nullptr);
    }
    return finish();
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_, option, value);
  }

  void set_if_given(CURLoption option, const std::string& text) {
    if (!text.empty()) set(option, text.c_str());
  }

  void set_connection_options(const Url& url) {
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_MAXAGE_CONN, kMaxIdleSeconds);
    set(CURLOPT_BUFFERSIZE, kBufferBytes);
    set(CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
    set(CURLOPT_CONNECTTIMEOUT_MS, long{options_.connect_timeout.count()});
    set(CURLOPT_TIMEOUT_MS, long{options_.total_timeout.count()});
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (options_.proxy) {
      set(CURLOPT_PROXY, options_.proxy->c_str());
      set(CURLOPT_NOPROXY, "");
    } else if (url.is_loopback()) {
      set(CURLOPT_PROXY, "");
    }
    if (url.scheme != "https") return;
    set_if_given(CURLOPT_CAINFO, options_.ca_file.empty() ? system_roots() : options_.ca_file);
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    set_if_given(CURLOPT_SSLCERT, options_.client_certificate_file);
    set_if_given(CURLOPT_SSLKEY, options_.client_key_file);
  }

  void set_request_options() {
    const std::string& method = request_.method;
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_USERAGENT, format_text("bergy/{}", version()).c_str());
    if (options_.accept_gzip) set(CURLOPT_ACCEPT_ENCODING, "gzip");
    if (method == "HEAD") set(CURLOPT_NOBODY, 1L);
    if (method == "POST" || method == "PUT" || !request_.body.empty()) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.data());
    }
    set(CURLOPT_CUSTOMREQUEST, method.c_str());
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_PREREQFUNCTION, &before_sending);
    set(CURLOPT_PREREQDATA, this);
    set(CURLOPT_WRITEFUNCTION, &take_body);
    set(CURLOPT_WRITEDATA, this);
  }

  void set_headers() {
    const auto add = [&](const std::string& line) {
      header_lines_ = curl_slist_append(header_lines_, line.c_str());
    };
    // In libcurl's spelling "Name:" drops a header of its own, and "Name;" sends an empty one.
    for (const auto& [name, value] : request_.headers) {
      add(value.empty() ? name + ";" : format_text("{}: {}", name, value));
    }
    if (!request_.headers.find("Content-Type")) add("Content-Type:");
    add("Expect:");
    set(CURLOPT_HTTPHEADER, header_lines_);
  }

  // When a kept connection dies without a reply, libcurl sends the request again on a new one. The
  // server may have acted on the first.
  static int before_sending(void* self, char* /*remote*/, char* /*local*/, int /*remote_port*/,
                            int /*local_port*/) {
    auto& transfer = *static_cast<Transfer*>(self);
    const std::string& method = transfer.request_.method;
    if (transfer.sent_ && method != "GET" && method != "HEAD") return CURL_PREREQFUNC_ABORT;
    transfer.sent_ = true;
    return CURL_PREREQFUNC_OK;
  }

  static size_t take_body(char* bytes, size_t /*one*/, size_t count, void* self) noexcept {
    auto& transfer = *static_cast<Transfer*>(self);
    std::string& body = transfer.body_;
    if (std::cmp_greater(body.size() + count, transfer.options_.max_reply_bytes)) return 0;
    try {
      if (body.empty()) {
        const int64_t announced = transfer.counter(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
        body.reserve(std::clamp<int64_t>(announced, 0, kMaxReservedBytes));
      }
      body.append(bytes, count);
    } catch (const std::bad_alloc&) {
      return 0;
    }
    return count;
  }

  int64_t counter(CURLINFO name) const {
    curl_off_t value = 0;
    curl_easy_getinfo(easy_, name, &value);
    return value;
  }

  bool is_stalled() {
    const int64_t moved = counter(CURLINFO_SIZE_UPLOAD_T) + counter(CURLINFO_SIZE_DOWNLOAD_T);
    if (!sent_ || std::exchange(moved_, moved) != moved) moved_at_ = SteadyClock::now();
    return SteadyClock::now() - moved_at_ > options_.idle_timeout;
  }

  HttpResponse failed(std::string why, bool failure_lasts) const {
    return {.delivery = sent_ ? Delivery::Unanswered : Delivery::NeverSent,
            .failure = std::move(why),
            .failure_lasts = failure_lasts};
  }

  HttpResponse finish() {
    int queued = 0;
    const CURLMsg* message = curl_multi_info_read(multi_, &queued);
    const CURLcode code = message != nullptr ? message->data.result : CURLE_FAILED_INIT;
    if (code == CURLE_WRITE_ERROR) return failed("the reply is too long", true);
    if (code == CURLE_ABORTED_BY_CALLBACK) return failed("the connection was closed", false);
    if (code != CURLE_OK) {
      // Complaints about a URL quote it, and a proxy's may hold a password.
      const bool is_shown = error_[0] != '\0' && code != CURLE_URL_MALFORMAT &&
                            !std::string_view(error_.data()).contains('@');
      return failed(is_shown ? error_.data() : curl_easy_strerror(code), lasts(code));
    }
    long status = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
    HttpResponse response{.status = static_cast<int>(status), .body = std::move(body_)};
    curl_header* header = nullptr;
    while ((header = curl_easy_nextheader(easy_, CURLH_HEADER, -1, header)) != nullptr) {
      try {
        response.headers.set(header->name, header->value);
      } catch (const Error&) {
        continue;  // The status of a reply counts even if one header is malformed.
      }
    }
    return response;
  }

  CURLM* multi_;
  CURL* easy_;
  const HttpOptions& options_;
  const HttpRequest& request_;
  curl_slist* header_lines_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::string body_;
  bool sent_ = false;
  int64_t moved_ = 0;
  SteadyClock::time_point moved_at_ = SteadyClock::now();
};

}  // namespace

class HttpClient::Pool {
 public:
  explicit Pool(HttpOptions options) : options_(std::move(options)) {}
  ~Pool() { disown_after_fork(); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  const HttpOptions& options() const { return options_; }

  std::unique_ptr<Channel> take() {
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    std::unique_ptr<Channel> channel = take_idle();
    if (!channel && started == CURLE_OK) channel = std::make_unique<Channel>();
    if (!channel || !channel->multi || !channel->easy) {
      fail(ErrorKind::Io, "cannot start an HTTP request: out of memory or of file descriptors");
    }
    return channel;
  }

  void give_back(std::unique_ptr<Channel> channel) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < kMaxIdleChannels) idle_.push_back(std::move(channel));
  }

 private:
  std::unique_ptr<Channel> take_idle() {
    const std::scoped_lock lock(mutex_);
    disown_after_fork();
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Channel> channel = std::move(idle_.back());
    idle_.pop_back();
    return channel;
  }

  // A child that used its parent's connections would read its replies, and one that closed them
  // would end its TLS sessions.
  void disown_after_fork() {
    if (process_ == getpid()) return;
    process_ = getpid();
    for (std::unique_ptr<Channel>& channel : idle_) std::ignore = channel.release();
    idle_.clear();
  }

  HttpOptions options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Channel>> idle_;
  pid_t process_ = getpid();
};

HttpClient::HttpClient(HttpOptions options) : pool_(std::make_unique<Pool>(std::move(options))) {}
HttpClient::~HttpClient() = default;

HttpResponse HttpClient::send(const HttpRequest& request, const Cancellation* cancellation) const {
  const Url url = Url::parse(request.url);
  if (request.method.empty() ||
      !std::ranges::all_of(request.method, [](char c) { return c >= 'A' && c <= 'Z'; })) {
    fail(ErrorKind::InvalidArgument, "an HTTP method must be a word in capital letters");
  }
  std::unique_ptr<Channel> channel = pool_->take();
  HttpResponse response = Transfer(*channel, pool_->options(), request).run(url, cancellation);
  pool_->give_back(std::move(channel));
  return response;
}

}  // namespace bergy
