#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace bergy::server {

// What /metrics shows. Safe to use from any thread.
class Metrics {
 public:
  using Counter = std::atomic<int64_t>;

  // `operation` is of static storage.
  void count_request(std::string_view operation, int status, std::chrono::microseconds duration);

  // In Prometheus's text format.
  std::string to_text(int64_t connections) const;

  Counter commits = 0;
  Counter commits_rebased = 0;
  Counter metadata_writes = 0;
  Counter swaps_lost = 0;
  Counter cache_hits = 0;
  Counter cache_misses = 0;
  Counter cache_bytes = 0;
  Counter scan_reports = 0;
  Counter commit_reports = 0;
  Counter tables_maintained = 0;
  Counter maintenance_failures = 0;

 private:
  static constexpr std::array<int64_t, 9> kBucketsUs = {
      100, 1'000, 5'000, 25'000, 100'000, 500'000, 2'500'000, 10'000'000, 60'000'000};

  struct Requests {
    std::map<int, int64_t> by_status;
    std::array<int64_t, kBucketsUs.size()> within{};
    int64_t count = 0;
    int64_t total_us = 0;
  };

  std::string requests_text() const;

  mutable std::mutex mutex_;
  std::map<std::string_view, Requests> by_operation_;
};

}  // namespace bergy::server
