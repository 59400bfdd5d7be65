#include "server/http/connection.h"

#include <sys/socket.h>

#include <algorithm>

#include "base/text.h"

namespace bergy::server {
namespace {

using namespace std::chrono_literals;

constexpr size_t kIdleBufferBytes = 2048;
// More than the parser lets headers have.
constexpr size_t kLargestBufferBytes = 128 << 10;
constexpr auto kLinger = 1s;

}  // namespace

Connection::Connection(ConnectionHost& host, std::unique_ptr<Stream> stream, std::string peer)
    : host_(host),
      stream_(std::move(stream)),
      descriptor_(stream_->descriptor()),
      peer_(std::move(peer)),
      input_(kIdleBufferBytes, '\0') {}

Connection::~Connection() { host_.forget(*this); }

void Connection::start(bool is_over_limit) {
  is_over_limit_ = is_over_limit;
  allow(is_over_limit ? kLinger : host_.options().idle_timeout);
  read();
}

void Connection::end_if_due(Time now) {
  if (now >= deadline_.load()) {
    ::shutdown(descriptor_, SHUT_RDWR);
  } else if (host_.is_stopping() && is_idle_) {
    // A request that arrives this instant still gets its response.
    ::shutdown(descriptor_, SHUT_RD);
  }
}

void Connection::allow(std::chrono::milliseconds time) {
  deadline_ = std::chrono::steady_clock::now() + time;
}

void Connection::read() {
  stream_->read(std::span(input_).subspan(filled_), [self = shared_from_this()](size_t count) {
    if (count == 0) return;
    self->filled_ += count;
    self->parse();
  });
}

void Connection::parse() {
  if (!parser_) {
    is_idle_ = false;
    parser_ = host_.new_parser();
    has_seen_headers_ = false;
    allow(host_.options().transfer_timeout);
  }
  if (is_over_limit_) {
    return refuse(503, format_text("the server holds its limit of {} connections",
                                   host_.options().max_connections));
  }
  const bool was_full = filled_ == input_.size();
  const RequestParser::Progress progress = parser_->take({input_.data(), filled_});
  if (progress.refusal != 0) return refuse(progress.refusal, progress.reason);
  std::shift_left(input_.data(), input_.data() + filled_, static_cast<ptrdiff_t>(progress.used));
  filled_ -= progress.used;
  if (progress.is_done) return answer(progress.keeps_alive);

  if (filled_ == kLargestBufferBytes) return refuse(431, "a line of the request is too long");
  if (was_full) input_.resize(std::min(input_.size() * 4, kLargestBufferBytes));
  if (progress.has_headers && !std::exchange(has_seen_headers_, true) &&
      equals_ignoring_case(parser_->request().header("expect").value_or(""), "100-continue")) {
    head_ = "HTTP/1.1 100 Continue\r\n\r\n";
    return write(0, &Connection::read);
  }
  read();
}

void Connection::answer(bool keeps_alive) {
  deadline_ = Time::max();
  Request& request = parser_->request();
  request.peer = peer_;
  Response response = host_.answer(request);
  send(std::move(response), request.method == "HEAD", keeps_alive && !host_.is_stopping());
}

void Connection::refuse(int status, const std::string& reason) {
  send(host_.refuse(status, reason), parser_->request().method == "HEAD", false);
}

void Connection::send(Response response, bool is_head, bool keeps_alive) {
  const auto add_header = [&](std::string_view name, std::string_view value) {
    head_.append(name).append(": ").append(value.substr(0, value.find_first_of("\r\n")));
    head_.append("\r\n");
  };
  head_.assign("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  head_.append(host_.reason_phrase(response.status)).append("\r\n");
  if (response.body) {
    add_header("Content-Type", response.content_type);
    add_header("Vary", "Accept-Encoding");
    if (response.is_gzipped) add_header("Content-Encoding", "gzip");
  }
  if (response.status != 204 && response.status != 304) {
    add_header("Content-Length", std::to_string(response.body ? response.body->size() : 0));
  }
  for (const auto& [name, value] : response.headers) add_header(name, value);
  add_header("Connection", keeps_alive ? "keep-alive" : "close");
  head_.append("\r\n");

  if (!is_head) body_ = std::move(response.body);
  parser_.reset();
  write(0, keeps_alive ? &Connection::next_request : &Connection::finish);
}

void Connection::write(size_t written, void (Connection::*then)()) {
  const std::string_view body = body_ ? std::string_view(*body_) : "";
  if (written == head_.size() + body.size()) {
    body_.reset();
    return (this->*then)();
  }
  allow(host_.options().transfer_timeout);
  const size_t of_head = std::min(written, head_.size());
  stream_->write(std::string_view(head_).substr(of_head), body.substr(written - of_head),
                 [self = shared_from_this(), written, then](size_t count) {
                   if (count != 0) self->write(written + count, then);
                 });
}

void Connection::next_request() {
  if (filled_ != 0) return parse();
  if (input_.size() > kIdleBufferBytes) std::string(kIdleBufferBytes, '\0').swap(input_);
  allow(host_.options().idle_timeout);
  is_idle_ = true;
  read();
}

// Closing with input unread would reset the connection, and the peer could lose the response.
void Connection::finish() {
  ::shutdown(descriptor_, SHUT_WR);
  allow(kLinger);
  drain();
}

void Connection::drain() {
  stream_->read(input_, [self = shared_from_this()](size_t count) {
    if (count != 0) self->drain();
  });
}

}  // namespace bergy::server
