#include "simulation/network.h"

#include "base/error.h"
#include "catalog/rest/extensions.h"
#include "server/server.h"
#include "simulation/database.h"
#include "simulation/disk.h"
#include "simulation/world.h"

namespace bergy::simulation {
namespace {

// Nothing is ever bound or connected.
constexpr std::string_view kOrigin = "http://127.0.0.1:1";

HttpResponse no_reply(Delivery delivery) {
  return {.delivery = delivery, .failure = "the connection failed"};
}

server::Request as_received(const HttpRequest& request) {
  server::Request received{.method = request.method,
                           .target = request.url.substr(kOrigin.size()),
                           .body = request.body,
                           .peer = "127.0.0.1"};
  for (const auto& [name, value] : request.headers) {
    received.headers.emplace_back(to_lower(name), value);
  }
  return received;
}

HttpResponse as_received(const server::Response& response) {
  HttpResponse received{.status = response.status, .body = response.body ? *response.body : ""};
  for (const auto& [name, value] : response.headers) received.headers.set(name, value);
  return received;
}

void hide_extensions(std::string& configuration) {
  for (const std::string_view key : {std::string_view("idempotency-key-lifetime"),
                                     rest::kPinsProperty, rest::kCheckedReadsProperty}) {
    const size_t at = configuration.find(key);
    if (at != std::string::npos) configuration.insert(at, "no-");
  }
}

}  // namespace

BackendOptions direct_catalog() {
  return {
      .properties = {{"uri", std::string(kDatabaseUri)}, {"warehouse", std::string(kWarehouse)}},
      .runtime = make_runtime()};
}

BackendOptions served_catalog() {
  return {.properties = {{"uri", std::string(kOrigin)}}, .runtime = make_runtime()};
}

void Network::add_server() {
  spawn(nullptr, 0, [this, name = format_text("server {}", ++servers_)] {
    // Above every level: the trace tells of each reply.
    const server::ServerOptions options{.log_level = static_cast<server::LogLevel>(UINT8_MAX)};
    // It takes effect when `listen` returns.
    Cancellation stop;
    stop.request();
    while (!is_stopping_) {
      start_process(name);
      try {
        server::serve(direct_catalog(), options, stop);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Io && error.kind() != ErrorKind::CommitUnknown) {
          violation("a server cannot start: {}", error.what());
        }
      }
      sleep_us(chance().below(50 * kMillisecond));
    }
  });
}

void Network::stop_servers() {
  is_stopping_ = true;
  for (const Server* server : listening_) wake_all(server->process.get());
}

void Network::listen(server::Listener::Handlers handlers) {
  Server server{running_process(), std::move(handlers)};
  listening_.push_back(&server);
  while (server.process->is_alive && !is_stopping_) wait_for(server.process.get());
  std::erase(listening_, &server);
  while (server.requests > 0) wait_for(&server);
}

HttpResponse Network::send(const HttpRequest& request) {
  const server::Request received = as_received(request);
  if (!step(received.method, received.path())) return no_reply(Delivery::NeverSent);
  // Changes are few among the requests, and are where faults matter most.
  const int chances = received.method == "POST" ? 3 : 1;
  bool is_faulty = false;
  for (int chance = 0; chance < chances && !is_faulty; ++chance)
    is_faulty = strikes(Fault::Network);
  HttpResponse response = is_faulty ? deliver_badly(received) : deliver(received);
  if (!step("receive the reply")) return no_reply(Delivery::Unanswered);
  if (is_foreign && received.path() == "/v1/config") hide_extensions(response.body);
  return response;
}

// The calling fiber does the server's work.
HttpResponse Network::deliver(const server::Request& request) {
  if (listening_.empty()) return no_reply(Delivery::NeverSent);
  Server& server = *listening_[chance().below(std::ssize(listening_))];
  const std::shared_ptr<Process> caller = std::exchange(running_process(), server.process);
  ++server.requests;
  HttpResponse response = as_received(server.handlers.answer(request));
  if (!step("reply")) {
    response = no_reply(Delivery::Unanswered);
  } else if (request.method == "POST" || response.status >= 400) {
    trace("answers {} {} with {}", request.method, request.path(), response.status);
  }
  --server.requests;
  wake_all(&server);
  running_process() = caller;
  return response;
}

void Network::deliver_later(const server::Request& request) {
  const int64_t delay = chance().below(chance().among({5 * kMillisecond, 2 * kSecond}));
  trace("! a copy of {} {} will arrive in {} ms", request.method, request.path(),
        delay / kMillisecond);
  spawn(nullptr, delay, [this, request] { deliver(request); });
}

HttpResponse Network::deliver_badly(const server::Request& request) {
  const auto tell = [&](std::string_view what) {
    trace("! {} {} {}", request.method, request.path(), what);
  };
  const auto lost = [] {
    return chance().one_in(2) ? no_reply(Delivery::Unanswered)
                              : HttpResponse{.status = chance().among({500, 502, 503, 504})};
  };
  switch (chance().below(is_foreign ? 5 : 6)) {
    case 0: tell("cannot connect"); return no_reply(Delivery::NeverSent);
    case 1: tell("is lost"); return lost();
    case 2:
      tell("loses its reply");
      deliver(request);
      return lost();
    case 3:
      tell("times out before it arrives");
      deliver_later(request);
      return lost();
    case 4: {
      tell("is sent twice, and the first reply is dropped");
      if (const HttpResponse first = deliver(request); !first.answered() || first.status >= 500) {
        return lost();
      }
      sleep_us(chance().below(chance().among({5 * kMillisecond, 200 * kMillisecond})));
      HttpResponse second = deliver(request);
      return second.answered() ? second : lost();
    }
    default: {
      deliver_later(request);
      HttpResponse response = deliver(request);
      return response.answered() ? response : lost();
    }
  }
}

}  // namespace bergy::simulation

// In place of the product's HTTP client and listener.
namespace bergy {

class HttpClient::Pool {};
HttpClient::HttpClient(HttpOptions /*options*/) {}
HttpClient::~HttpClient() = default;
HttpResponse HttpClient::send(const HttpRequest& request, const Cancellation* /*stop*/) const {
  return simulation::world().network->send(request);
}

namespace server {

bool is_loopback(const std::string& /*host*/) { return true; }

class Listener::Core {};
Listener::Listener(const ListenOptions& /*options*/) {}
Listener::~Listener() = default;
std::string Listener::url() const { return std::string(simulation::kOrigin); }
int64_t Listener::connections() const { return 0; }
void Listener::start(Handlers handlers) {
  simulation::world().network->listen(std::move(handlers));
}
void Listener::stop() {}

}  // namespace server
}  // namespace bergy
