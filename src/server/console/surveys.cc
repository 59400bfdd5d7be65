#include "server/console/surveys.h"

#include <chrono>
#include <memory>

#include "base/error.h"

namespace bergy::server::console {
namespace {

constexpr std::chrono::seconds kPatience(30);
constexpr size_t kKept = 128;

}  // namespace

Response Surveys::run(const Work& work) {
  if (!turns_.try_acquire_for(kPatience)) {
    throw Error(ErrorKind::Io, "the server is busy measuring tables",
                {.hint = "Try again shortly."});
  }
  const auto give_back = [](auto* turns) { turns->release(); };
  const std::unique_ptr<decltype(turns_), decltype(give_back)> turn(&turns_);
  return work();
}

Response Surveys::run_once(const std::string& key, const Work& work) {
  if (std::optional<Response> known = find(key)) return *std::move(known);
  return run([&] {
    // The one that it waited for may have been the same.
    if (std::optional<Response> known = find(key)) return *std::move(known);
    Response response = work();
    const std::scoped_lock lock(mutex_);
    newest_first_.emplace_front(key, response);
    if (newest_first_.size() > kKept) newest_first_.pop_back();
    return response;
  });
}

std::optional<Response> Surveys::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [known, response] : newest_first_) {
    if (known == key) return response;
  }
  return std::nullopt;
}

}  // namespace bergy::server::console
