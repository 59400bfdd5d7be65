#pragma once

#include <memory>
#include <string>
#include <vector>

#include "catalog/catalog_backend.h"
#include "net/http_client.h"
#include "server/http/listener.h"

namespace bergy::simulation {

struct Process;

// For the running process: the SQL catalog itself, and the servers in front of it.
BackendOptions direct_catalog();
BackendOptions served_catalog();

// Real servers behind an unreliable load balancer.
class Network {
 public:
  // Runs one more server, and starts it again whenever it dies.
  void add_server();
  void stop_servers();

  // What the product's HTTP client and listener do here.
  HttpResponse send(const HttpRequest& request);
  void listen(server::Listener::Handlers handlers);

  // The servers seem to have neither Bergy's extensions nor idempotency keys, like most others. The
  // load balancer then sends a request again only once it is sure that the first has ended: nothing
  // can protect a client from a copy that is still on its way.
  bool is_foreign = false;

 private:
  struct Server {
    std::shared_ptr<Process> process;
    server::Listener::Handlers handlers;
    int requests = 0;
  };

  HttpResponse deliver(const server::Request& request);
  void deliver_later(const server::Request& request);
  HttpResponse deliver_badly(const server::Request& request);

  std::vector<Server*> listening_;
  int servers_ = 0;
  bool is_stopping_ = false;
};

}  // namespace bergy::simulation
