#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "server/http/listener.h"

// One connection's turns of request and response, apart from the library that moves and parses the
// bytes.
namespace bergy::server {

// A socket, with or without TLS. One operation is under way at a time.
class Stream {
 public:
  // Gets the number of bytes moved, or 0 when the stream has ended.
  using Done = std::function<void(size_t)>;

  virtual ~Stream() = default;
  virtual void read(std::span<char> into, Done done) = 0;
  // May write only the first part of the two.
  virtual void write(std::string_view head, std::string_view body, Done done) = 0;
  virtual int descriptor() = 0;
};

// Reads one request.
class RequestParser {
 public:
  struct Progress {
    size_t used = 0;
    bool has_headers = false;
    bool is_done = false;
    bool keeps_alive = false;
    int refusal = 0;  // A status, or 0.
    std::string reason;
  };

  virtual ~RequestParser() = default;
  // What it does not use must be offered again, with more.
  virtual Progress take(std::string_view bytes) = 0;
  virtual Request& request() = 0;
};

// What connections ask of their listener.
class ConnectionHost {
 public:
  virtual ~ConnectionHost() = default;
  virtual const ListenOptions& options() const = 0;
  virtual std::unique_ptr<RequestParser> new_parser() = 0;
  virtual Response answer(const Request& request) = 0;
  virtual Response refuse(int status, const std::string& reason) = 0;
  virtual std::string_view reason_phrase(int status) const = 0;
  virtual bool is_stopping() const = 0;
  // Called while its socket is still open.
  virtual void forget(class Connection& connection) = 0;
};

// Lives as long as an operation on its stream is under way.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Time = std::chrono::steady_clock::time_point;

  Connection(ConnectionHost& host, std::unique_ptr<Stream> stream, std::string peer);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // With `is_over_limit`, its first request is refused.
  void start(bool is_over_limit);

  // Ends it if it is late, or idle while the listener stops. Safe to call from any thread.
  void end_if_due(Time now);

 private:
  void allow(std::chrono::milliseconds time);
  void read();
  void parse();
  void answer(bool keeps_alive);
  void refuse(int status, const std::string& reason);
  void send(Response response, bool is_head, bool keeps_alive);
  void write(size_t written, void (Connection::*then)());
  void next_request();
  void finish();
  void drain();

  ConnectionHost& host_;
  std::unique_ptr<Stream> stream_;
  int descriptor_;
  std::string peer_;
  bool is_over_limit_ = false;
  std::atomic<Time> deadline_ = Time::max();
  std::atomic<bool> is_idle_ = true;

  std::string input_;
  size_t filled_ = 0;
  std::unique_ptr<RequestParser> parser_;  // Null between requests.
  bool has_seen_headers_ = false;

  std::string head_;
  std::shared_ptr<const std::string> body_;
};

}  // namespace bergy::server
