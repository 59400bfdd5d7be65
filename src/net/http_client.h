#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/runtime.h"

namespace bergy {

// Names compare without regard to case. Nothing put in here can start another header.
class HttpHeaders {
 public:
  using Entry = std::pair<std::string, std::string>;

  HttpHeaders() = default;
  HttpHeaders(std::initializer_list<Entry> entries);

  // Replaces any header of that name. Throws `InvalidArgument`, without showing the value, for a
  // name that is no token or a value with a control character.
  void set(std::string_view name, std::string_view value);
  void erase(std::string_view name);
  std::optional<std::string> find(std::string_view name) const;

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

struct HttpRequest {
  std::string method = "GET";
  // Already encoded, and sent as it is: `//` and `..` stay.
  std::string url;
  HttpHeaders headers;
  std::string body;
};

enum class Delivery {
  Answered,
  NeverSent,   // No byte of the request left, so the server cannot have acted on it.
  Unanswered,  // It may have arrived, but no whole reply came back.
};

struct HttpResponse {
  Delivery delivery = Delivery::Answered;
  // 0 unless answered.
  int status = 0;
  HttpHeaders headers;
  std::string body;
  // Why there is no answer, without the URL: "Connection refused".
  std::string failure;
  // Trying again will not mend that failure: an untrusted certificate, a reply that is too long.
  bool failure_lasts = false;

  bool answered() const { return delivery == Delivery::Answered; }
  bool ok() const { return status >= 200 && status < 300; }
};

struct HttpOptions {
  std::chrono::milliseconds connect_timeout{10'000};
  // How long a request may go without a byte moving either way.
  std::chrono::milliseconds idle_timeout{60'000};
  // For a whole request. Zero sets no limit.
  std::chrono::milliseconds total_timeout{0};
  // PEM certificates to trust. Empty means `SSL_CERT_FILE`, or else the system's roots.
  std::string ca_file;
  // PEM files, for a server that asks who is calling. The key may lie in the certificate's file.
  std::string client_certificate_file;
  std::string client_key_file;
  // Absent means what `https_proxy` and its kin say, except for loopback. Empty means no proxy.
  std::optional<std::string> proxy;
  // Asks for gzip and unpacks it. Storage turns this off, to get the bytes that were stored.
  bool accept_gzip = true;
  // After unpacking.
  int64_t max_reply_bytes = int64_t{1} << 31;
};

// Safe to call from any thread, and in a forked child. Keeps connections for reuse, and costs
// nothing until it is used. Follows no redirect, and never repeats a request but a GET or a HEAD.
class HttpClient {
 public:
  explicit HttpClient(HttpOptions options = {});
  ~HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  // A failure of the network is a response, not an exception; so is a cancellation, because only
  // the caller knows what an unanswered request means. Throws `Usage` for a malformed URL.
  HttpResponse send(const HttpRequest& request, const Cancellation* cancellation = nullptr) const;

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace bergy
