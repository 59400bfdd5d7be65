#pragma once

#include <string>
#include <vector>

#include "server/idempotency.h"
#include "server/route.h"

namespace bergy::server {

// The one way from a request to a handler: route, authenticate, parse, authorise, run, record.
class Dispatcher {
 public:
  explicit Dispatcher(Services& services);

  Response answer(const Request& request);
  // For what the listener does not take.
  Response refuse(int status, const std::string& reason);

 private:
  struct Pattern {
    const Route* route = nullptr;
    std::vector<std::string_view> segments;
  };

  Response answer_unrouted(const std::vector<std::string_view>& segments) const;
  Response admit(Call& call);
  Response run(Call& call);
  void report(const Request& request, const Call* call, const Response& response,
              std::chrono::microseconds duration) const;

  Services& services_;
  Idempotency idempotency_;
  std::vector<Pattern> patterns_;
};

}  // namespace bergy::server
