#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <semaphore>
#include <string>
#include <utility>

#include "server/http/message.h"

namespace bergy::server::console {

// Work that reads all of a table's manifests. Only two run at once, which bounds their memory and
// leaves the catalog's clients their share. Safe to call from any thread.
class Surveys {
 public:
  using Work = std::function<Response()>;

  // Throws `Io` if its turn is long in coming.
  Response run(const Work& work);
  // The same for work whose response is always the same for `key`, and is kept for a while.
  Response run_once(const std::string& key, const Work& work);

 private:
  std::optional<Response> find(const std::string& key);

  std::counting_semaphore<> turns_{2};
  std::mutex mutex_;
  std::deque<std::pair<std::string, Response>> newest_first_;
};

}  // namespace bergy::server::console
