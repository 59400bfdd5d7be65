#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <semaphore>
#include <string>

#include "server/http/message.h"

namespace bergy::server::console {

// Work that reads all of a table's manifests. Only two run at once, which bounds their memory and
// leaves the catalog's clients their share. Safe to call from any thread.
class Surveys {
 public:
  using Work = std::function<Response()>;

  // For work whose response is always the same for `key`, and is kept for a while. Throws `Io` if
  // its turn is long in coming.
  Response run_once(const std::string& key, const Work& work);
  // The same where the response also changes with time. It is kept ten times as long as it took,
  // so a small table's is always fresh, and looking at a large one costs little.
  Response run_sparingly(const std::string& key, const Work& work);

 private:
  using Clock = std::chrono::steady_clock;

  struct Kept {
    std::string key;
    Response response;
    Clock::time_point until;
  };

  Response run(const std::string& key, bool ages, const Work& work);
  std::optional<Response> find(const std::string& key);

  std::counting_semaphore<> turns_{2};
  std::mutex mutex_;
  std::deque<Kept> newest_first_;
};

}  // namespace bergy::server::console
