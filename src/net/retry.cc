#include "net/retry.h"

#include <algorithm>

#include "base/text.h"

namespace bergy {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kCancellationPoll{50};

milliseconds wait_asked_by(const HttpResponse& response) {
  constexpr int64_t kDay = 86'400;
  const int64_t seconds =
      parse_integer(response.headers.find("Retry-After").value_or("")).value_or(0);
  return std::chrono::seconds(std::clamp<int64_t>(seconds, 0, kDay));
}

}  // namespace

bool is_transient(const HttpResponse& response) {
  if (!response.answered()) return !response.failure_lasts;
  const int status = response.status;
  return status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
}

HttpResponse with_retries(const RetryPolicy& policy, const Runtime& runtime,
                          const std::function<HttpResponse()>& attempt,
                          const std::function<bool(const HttpResponse&)>& should_retry) {
  milliseconds window = std::min(policy.first_wait, policy.max_wait);
  for (int retries = 0;; ++retries) {
    HttpResponse response = attempt();
    if (!response.answered()) runtime.cancellation->check();
    if (retries >= policy.max_retries || !should_retry(response)) return response;

    const milliseconds jitter(runtime.random->next() % ((window.count() / 2) + 1));
    milliseconds left =
        std::min(std::max(window - jitter, wait_asked_by(response)), policy.max_wait);
    for (; left.count() > 0 && !runtime.cancellation->requested(); left -= kCancellationPoll) {
      runtime.clock->sleep(std::min(left, kCancellationPoll));
    }
    runtime.cancellation->check();
    window = std::min(window * 2, policy.max_wait);
  }
}

}  // namespace bergy
