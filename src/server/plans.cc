#include "server/plans.h"

#include <algorithm>

namespace bergy::server {
namespace {

constexpr int64_t kKeptMs = int64_t{5} * 60'000;
constexpr size_t kMostTasks = 250'000;

// In tasks, which take about a kilobyte each.
size_t weight_of(const Plan& plan) {
  constexpr size_t kLeastWeight = 250;
  return kLeastWeight + plan.tasks.size() + plan.table->snapshots.size() +
         (plan.request.size() / 512);
}

}  // namespace

void Plans::keep(PlanPtr plan) {
  const std::scoped_lock lock(mutex_);
  size_t total = weight_of(*plan);
  newest_first_.remove_if(
      [&](const Entry& entry) { return (total += weight_of(*entry.plan)) > kMostTasks; });
  newest_first_.push_front({std::move(plan), clock_->now_ms()});
}

PlanPtr Plans::find(const std::string& id, const TableMetadata& table) {
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find_if(newest_first_, [&](const Entry& one) {
    const Plan& plan = *one.plan;
    return plan.id == id && plan.table->uuid == table.uuid &&
           plan.table->location == table.location;
  });
  if (entry == newest_first_.end()) return nullptr;
  entry->used_ms = clock_->now_ms();
  newest_first_.splice(newest_first_.begin(), newest_first_, entry);
  return entry->plan;
}

void Plans::forget(const PlanPtr& plan) {
  const std::scoped_lock lock(mutex_);
  newest_first_.remove_if([&](const Entry& entry) { return entry.plan == plan; });
}

void Plans::forget_old() {
  const int64_t oldest_ms = clock_->now_ms() - kKeptMs;
  const std::scoped_lock lock(mutex_);
  while (!newest_first_.empty() && newest_first_.back().used_ms < oldest_ms) {
    newest_first_.pop_back();
  }
}

}  // namespace bergy::server
