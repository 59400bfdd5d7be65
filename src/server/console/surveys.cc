#include "server/console/surveys.h"

#include <memory>

#include "base/error.h"

namespace bergy::server::console {
namespace {

constexpr std::chrono::seconds kPatience(30);
constexpr size_t kKept = 128;
constexpr int kKeptTimesItsCost = 10;

}  // namespace

Response Surveys::run_once(const std::string& key, const Work& work) {
  return run(key, false, work);
}

Response Surveys::run_sparingly(const std::string& key, const Work& work) {
  return run(key, true, work);
}

Response Surveys::run(const std::string& key, bool ages, const Work& work) {
  if (std::optional<Response> known = find(key)) return *std::move(known);
  if (!turns_.try_acquire_for(kPatience)) {
    throw Error(ErrorKind::Io, "the server is busy measuring tables",
                {.hint = "Try again shortly."});
  }
  const auto give_back = [](auto* turns) { turns->release(); };
  const std::unique_ptr<decltype(turns_), decltype(give_back)> turn(&turns_);
  // The one that it waited for may have been the same.
  if (std::optional<Response> known = find(key)) return *std::move(known);

  const Clock::time_point start = Clock::now();
  Response response = work();
  const Clock::time_point end = Clock::now();
  const std::scoped_lock lock(mutex_);
  std::erase_if(newest_first_, [&](const Kept& kept) { return kept.until <= end; });
  newest_first_.push_front(
      {key, response, ages ? end + (end - start) * kKeptTimesItsCost : Clock::time_point::max()});
  if (newest_first_.size() > kKept) newest_first_.pop_back();
  return response;
}

std::optional<Response> Surveys::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  for (const Kept& kept : newest_first_) {
    if (kept.key == key && Clock::now() < kept.until) return kept.response;
  }
  return std::nullopt;
}

}  // namespace bergy::server::console
