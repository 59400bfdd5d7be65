#include "server/metrics.h"

#include "base/text.h"

namespace bergy::server {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return format_text("# HELP bergy_{0} {2}\n# TYPE bergy_{0} {1}\n", name, type, help);
}

double seconds(int64_t microseconds) { return static_cast<double>(microseconds) / 1e6; }

}  // namespace

void Metrics::count_request(std::string_view operation, int status,
                            std::chrono::microseconds duration) {
  const std::scoped_lock lock(mutex_);
  Requests& requests = by_operation_[operation];
  ++requests.by_status[status];
  ++requests.count;
  requests.total_us += duration.count();
  for (size_t i = 0; i < kBucketsUs.size(); ++i) {
    if (duration.count() <= kBucketsUs.at(i)) ++requests.within.at(i);
  }
}

std::string Metrics::requests_text() const {
  std::string counts = heading("requests_total", "counter", "Requests answered.");
  std::string times = heading("request_seconds", "histogram", "Time taken to answer.");
  const std::scoped_lock lock(mutex_);
  for (const auto& [operation, requests] : by_operation_) {
    const std::string label = format_text("operation=\"{}\"", operation);
    for (const auto& [status, count] : requests.by_status) {
      counts += format_text("bergy_requests_total{{{},status=\"{}\"}} {}\n", label, status, count);
    }
    for (size_t i = 0; i < kBucketsUs.size(); ++i) {
      times += format_text("bergy_request_seconds_bucket{{{},le=\"{:g}\"}} {}\n", label,
                           seconds(kBucketsUs.at(i)), requests.within.at(i));
    }
    times += format_text(
        "bergy_request_seconds_bucket{{{0},le=\"+Inf\"}} {1}\n"
        "bergy_request_seconds_sum{{{0}}} {2}\nbergy_request_seconds_count{{{0}}} {1}\n",
        label, requests.count, seconds(requests.total_us));
  }
  return counts + times;
}

std::string Metrics::to_text(int64_t connections) const {
  std::string text = requests_text();
  const auto add = [&](std::string_view name, int64_t value, std::string_view help) {
    text += heading(name, name.ends_with("_total") ? "counter" : "gauge", help);
    text += format_text("bergy_{} {}\n", name, value);
  };
  add("connections", connections, "Open connections.");
  add("commits_total", commits, "Commits to tables that succeeded.");
  add("commits_rebased_total", commits_rebased, "Appends that lost a race and were rebased.");
  add("metadata_writes_total", metadata_writes, "Swaps that published those commits.");
  add("swaps_lost_total", swaps_lost, "Swaps that another process won, and that were tried again.");
  add("cache_hits_total", cache_hits, "Responses served from the cache.");
  add("cache_misses_total", cache_misses, "Responses that had to be written.");
  add("cache_bytes", cache_bytes, "Size of the cached responses.");
  add("scan_reports_total", scan_reports, "Scans that clients reported.");
  add("commit_reports_total", commit_reports, "Commits that clients reported.");
  add("tables_maintained_total", tables_maintained, "Runs of the maintenance policy on a table.");
  add("maintenance_failures_total", maintenance_failures, "Such runs that failed.");
  return text;
}

}  // namespace bergy::server
