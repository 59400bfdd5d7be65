// The one file that knows Asio and Beast.

#include "server/http/listener.h"

#include <sys/resource.h>

#include <array>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/status.hpp>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "base/error.h"
#include "server/http/connection.h"

namespace bergy::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::beast::string_view;
using boost::system::error_code;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

constexpr uint32_t kMaxHeaderBytes = 64 << 10;
// Connections over the limit that may wait to be told so. Further ones are closed unanswered.
constexpr int kRefusalsAtOnce = 64;

auto completion(Stream::Done done) {
  return [done = std::move(done)](error_code error, size_t count) { done(error ? 0 : count); };
}

std::array<asio::const_buffer, 2> buffers_of(std::string_view head, std::string_view body) {
  return {asio::buffer(head), asio::buffer(body)};
}

class PlainStream final : public Stream {
 public:
  explicit PlainStream(Socket socket) : socket_(std::move(socket)) {}

  void read(std::span<char> into, Done done) override {
    socket_.async_read_some(asio::buffer(into.data(), into.size()), completion(std::move(done)));
  }
  void write(std::string_view head, std::string_view body, Done done) override {
    socket_.async_write_some(buffers_of(head, body), completion(std::move(done)));
  }
  int descriptor() override { return socket_.native_handle(); }

 private:
  Socket socket_;
};

class TlsStream final : public Stream {
 public:
  TlsStream(Socket socket, asio::ssl::context& context) : stream_(std::move(socket), context) {}

  void read(std::span<char> into, Done done) override {
    if (std::exchange(has_shaken_hands_, true)) {
      stream_.async_read_some(asio::buffer(into.data(), into.size()), completion(std::move(done)));
      return;
    }
    stream_.async_handshake(asio::ssl::stream_base::server,
                            [this, into, done = std::move(done)](error_code error) {
                              error ? done(0) : read(into, done);
                            });
  }
  void write(std::string_view head, std::string_view body, Done done) override {
    stream_.async_write_some(buffers_of(head, body), completion(std::move(done)));
  }
  int descriptor() override { return stream_.next_layer().native_handle(); }

 private:
  asio::ssl::stream<Socket> stream_;
  bool has_shaken_hands_ = false;
};

class BeastParser final : public RequestParser, http::basic_parser<true> {
 public:
  explicit BeastParser(int64_t max_body_bytes) : max_body_bytes_(max_body_bytes) {
    header_limit(kMaxHeaderBytes);
    body_limit(static_cast<uint64_t>(max_body_bytes));
  }

  Progress take(std::string_view bytes) override {
    Progress progress;
    error_code error;
    while (!error && !is_done() && progress.used < bytes.size()) {
      progress.used += put(asio::buffer(bytes.substr(progress.used)), error);
    }
    if (error && error != http::error::need_more) return refusal(error);
    progress.has_headers = is_header_done();
    progress.is_done = is_done();
    progress.keeps_alive = is_done() && keep_alive();
    return progress;
  }
  Request& request() override { return request_; }

 private:
  Progress refusal(error_code error) const {
    if (error == http::error::body_limit) {
      return {.refusal = 413,
              .reason = format_text("a request's body may have at most {} bytes", max_body_bytes_)};
    }
    if (error == http::error::header_limit) {
      return {.refusal = 431,
              .reason = format_text("the headers may have at most {} bytes", kMaxHeaderBytes)};
    }
    return {.refusal = 400, .reason = "the request is not HTTP/1.1: " + error.message()};
  }

  void on_request_impl(http::verb, string_view method, string_view target, int,
                       error_code&) override {
    request_.method = method;
    request_.target = target;
  }
  void on_field_impl(http::field, string_view name, string_view value, error_code&) override {
    request_.headers.emplace_back(to_lower(name), value);
  }
  size_t on_body_impl(string_view bytes, error_code&) override {
    request_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  size_t on_chunk_body_impl(uint64_t, string_view bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }
  void on_response_impl(int, string_view, int, error_code&) override {}
  void on_trailer_field_impl(http::field, string_view, string_view, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(uint64_t, string_view, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  int64_t max_body_bytes_;
  Request request_;
};

std::unique_ptr<asio::ssl::context> make_tls(const ListenOptions& options) {
  if (options.tls_certificate.empty() && options.tls_key.empty()) return nullptr;
  if (options.tls_certificate.empty() || options.tls_key.empty()) {
    fail(ErrorKind::Usage, "TLS needs both a certificate and its key");
  }
  auto tls = std::make_unique<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_options(tls->native_handle(), SSL_OP_NO_RENEGOTIATION);
  error_code error;
  if (tls->use_certificate_chain_file(options.tls_certificate, error)) {
    fail(ErrorKind::Usage, "cannot use the TLS certificate '{}': {}", options.tls_certificate,
         error.message());
  }
  if (tls->use_private_key_file(options.tls_key, asio::ssl::context::pem, error) ||
      SSL_CTX_check_private_key(tls->native_handle()) != 1) {
    fail(ErrorKind::Usage, "cannot use the TLS key '{}': {}", options.tls_key,
         error ? error.message() : "it is not the certificate's");
  }
  return tls;
}

// The usual soft limit of 1,024 files is less than the connections that a server must hold.
void raise_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

asio::ip::address parse_address(const std::string& host, error_code& error) {
  return asio::ip::make_address(equals_ignoring_case(host, "localhost") ? "127.0.0.1" : host,
                                error);
}

}  // namespace

bool is_loopback(const std::string& host) {
  error_code error;
  const asio::ip::address address = parse_address(host, error);
  return !error && address.is_loopback();
}

// Every thread both waits for sockets and answers, so a request is never handed over. A thread is
// added whenever the last free one begins an answer.
class Listener::Core final : public ConnectionHost {
 public:
  explicit Core(const ListenOptions& options) : options_(options), tls_(make_tls(options)) {
    raise_file_limit();
    error_code error;
    const tcp::endpoint endpoint(parse_address(options.host, error),
                                 static_cast<uint16_t>(options.port));
    if (error) fail(ErrorKind::Usage, "'{}' is not an IP address to listen on", options.host);
    if (acceptor_.open(endpoint.protocol(), error) ||
        acceptor_.set_option(tcp::acceptor::reuse_address(true), error) ||
        acceptor_.bind(endpoint, error) ||
        acceptor_.listen(tcp::acceptor::max_listen_connections, error)) {
      fail(ErrorKind::Io, "cannot listen on {} port {}: {}", options.host, options.port,
           error.message());
    }
    url_ = format_text("{}://{}:{}", tls_ ? "https" : "http",
                       endpoint.address().is_v6() ? '[' + options.host + ']' : options.host,
                       acceptor_.local_endpoint().port());
  }

  const std::string& url() const { return url_; }
  int64_t count() const {
    const std::scoped_lock lock(mutex_);
    return std::ssize(connections_);
  }

  void start(Handlers handlers) {
    handlers_ = std::move(handlers);
    accept_thread_ = std::thread([this] { accept(); });
    watch_thread_ = std::thread([this] { watch(); });
    add_thread();
  }

  void stop() {
    if (!watch_thread_.joinable()) return;
    is_stopping_ = true;
    ::shutdown(acceptor_.native_handle(), SHUT_RDWR);
    accept_thread_.join();
    error_code ignored;
    acceptor_.close(ignored);
    {
      const std::scoped_lock lock(mutex_);
      has_stopped_accepting_ = true;
    }
    changed_.notify_all();
    watch_thread_.join();
    context_.stop();
    for (std::thread& thread : threads_) thread.join();
  }

  const ListenOptions& options() const override { return options_; }
  bool is_stopping() const override { return is_stopping_; }
  std::unique_ptr<RequestParser> new_parser() override {
    return std::make_unique<BeastParser>(options_.max_body_bytes);
  }
  std::string_view reason_phrase(int status) const override {
    return http::obsolete_reason(http::int_to_status(status));
  }
  Response refuse(int status, const std::string& reason) override {
    return handlers_.refuse(status, reason);
  }

  Response answer(const Request& request) override {
    const auto leave = [](std::atomic<int>* busy) { --*busy; };
    const int busy = ++busy_;
    const std::unique_ptr<std::atomic<int>, decltype(leave)> counted(&busy_);
    if (busy > options_.max_requests) {
      return refuse(503, format_text("the server is answering its limit of {} requests",
                                     options_.max_requests));
    }
    if (busy >= thread_count_) add_thread();
    return handlers_.answer(request);
  }

  void forget(Connection& connection) override {
    const std::scoped_lock lock(mutex_);
    connections_.erase(&connection);
    if (is_stopping_) changed_.notify_all();
  }

 private:
  void add_thread() {
    const std::scoped_lock lock(mutex_);
    threads_.emplace_back([this] {
      while (!context_.stopped()) {
        try {
          context_.run();
        } catch (const std::exception&) {
          continue;  // Memory or threads ran out. That ended one connection, and ends no other.
        }
      }
    });
    ++thread_count_;
  }

  void accept() {
    while (!is_stopping_) {
      try {
        tcp::endpoint peer;
        Socket socket(context_);
        acceptor_.accept(socket, peer);
        if (count() < options_.max_connections + kRefusalsAtOnce) admit(std::move(socket), peer);
      } catch (const std::exception&) {
        std::this_thread::sleep_for(10ms);  // Descriptors may have run out.
      }
    }
  }

  void admit(Socket socket, const tcp::endpoint& peer) {
    socket.set_option(tcp::no_delay(true));
    std::unique_ptr<Stream> stream;
    if (tls_) {
      stream = std::make_unique<TlsStream>(std::move(socket), *tls_);
    } else {
      stream = std::make_unique<PlainStream>(std::move(socket));
    }
    const auto connection =
        std::make_shared<Connection>(*this, std::move(stream), peer.address().to_string());
    {
      const std::scoped_lock lock(mutex_);
      connections_.insert(connection.get());
    }
    connection->start(count() > options_.max_connections);
  }

  // Ends connections that are due, until the listener has stopped and none is left.
  void watch() {
    std::unique_lock lock(mutex_);
    while (!has_stopped_accepting_ || !connections_.empty()) {
      const Connection::Time now = std::chrono::steady_clock::now();
      for (Connection* connection : connections_) connection->end_if_due(now);
      changed_.wait_for(lock, is_stopping_ ? 20ms : 500ms);
    }
  }

  ListenOptions options_;
  Handlers handlers_;
  std::string url_;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<int> busy_ = 0;
  std::atomic<int> thread_count_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  bool has_stopped_accepting_ = false;
  std::unordered_set<Connection*> connections_;
  std::vector<std::thread> threads_;
  std::thread accept_thread_;
  std::thread watch_thread_;

  std::unique_ptr<asio::ssl::context> tls_;
  asio::io_context context_;
  asio::executor_work_guard<asio::io_context::executor_type> work_{context_.get_executor()};
  tcp::acceptor acceptor_{context_};
};

Listener::Listener(const ListenOptions& options) : core_(std::make_unique<Core>(options)) {}
Listener::~Listener() { stop(); }

std::string Listener::url() const { return core_->url(); }
int64_t Listener::connections() const { return core_->count(); }
void Listener::start(Handlers handlers) { core_->start(std::move(handlers)); }
void Listener::stop() { core_->stop(); }

}  // namespace bergy::server
