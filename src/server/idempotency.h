#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "server/guard.h"
#include "server/http/message.h"
#include "server/state.h"

namespace bergy::server {

// Gives requests with one `Idempotency-Key` one effect, on whichever server they arrive.
class Idempotency {
 public:
  static constexpr std::string_view kLifetime = "PT30M";

  struct Work {
    // Must not throw.
    std::function<Response()> run;
    // If set, stands in for a stored success, whose body is then not kept.
    std::function<Response()> replay;
  };

  Idempotency(State& state, Runtime runtime);

  Response once(std::string_view key, const Caller& caller, const Request& request,
                const Work& work);

 private:
  struct Claim;

  Claim claim(const std::string& id, const std::string& fingerprint);
  void settle(const std::string& id, const Response& response, bool keeps_body) noexcept;

  State& state_;
  Runtime runtime_;
  std::atomic<int64_t> next_sweep_ms_ = 0;
};

}  // namespace bergy::server
