#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "server/http/message.h"

namespace bergy::server {

struct ListenOptions {
  std::string host = "127.0.0.1";
  int port = 8181;  // 0 for any that is free.
  // PEM files. Both or neither.
  std::string tls_certificate;
  std::string tls_key;

  int64_t max_body_bytes = int64_t{8} << 20;
  int max_connections = 10'000;
  // Being answered at once, each on a thread.
  int max_requests = 256;
  // For a request to arrive once it has begun, and for each part of a response to be taken.
  std::chrono::milliseconds transfer_timeout = std::chrono::seconds(30);
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(15);
};

// Whether `host` is "localhost" or a loopback address.
bool is_loopback(const std::string& host);

// Serves HTTP/1.1. A connection costs no thread while it waits.
class Listener {
 public:
  struct Handlers {
    // May block, and is called from many threads. Must not throw.
    std::function<Response(const Request&)> answer;
    // The response to what is malformed or over a limit.
    std::function<Response(int status, const std::string& reason)> refuse;
  };

  // Binds the address.
  explicit Listener(const ListenOptions& options);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  // With the port that was bound.
  std::string url() const;
  int64_t connections() const;

  void start(Handlers handlers);
  // Takes no more requests, and returns when those that have begun are answered.
  void stop();

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace bergy::server
