#pragma once

#include <chrono>
#include <functional>

#include "base/runtime.h"
#include "net/http_client.h"

namespace bergy {

struct RetryPolicy {
  int max_retries = 5;
  // Each wait is drawn from the upper half of a window that doubles from the first to the longest.
  std::chrono::milliseconds first_wait{50};
  std::chrono::milliseconds max_wait{10'000};
};

// A failure of the network that may pass, or 408, 429, 500, 502, 503 or 504. Right only for a
// request that is safe to repeat.
bool is_transient(const HttpResponse& response);

// Calls `attempt` until `should_retry` is false or the retries are spent, and returns the last
// response. Honours `Retry-After` up to the longest wait. Throws `Cancelled` in place of a retry.
HttpResponse with_retries(
    const RetryPolicy& policy, const Runtime& runtime, const std::function<HttpResponse()>& attempt,
    const std::function<bool(const HttpResponse&)>& should_retry = is_transient);

}  // namespace bergy
