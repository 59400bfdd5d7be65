#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace bergy {

// Connections that are made when they are first needed, and kept. Safe to call from any thread.
template <typename Connection>
class Pool {
 public:
  using Lease = std::unique_ptr<Connection, std::function<void(Connection*)>>;

  // `make` must not wait for the network.
  Pool(size_t most, std::function<std::unique_ptr<Connection>()> make)
      : most_(most), make_(std::move(make)) {
    idle_.reserve(most);
  }

  size_t most() const { return most_; }

  // Waits while all are in use.
  Lease lease() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return !idle_.empty() || made_ < most_; });
    if (idle_.empty()) {
      idle_.push_back(make_());
      ++made_;
    }
    Lease taken(idle_.back().release(), [this](Connection* connection) {
      const std::scoped_lock again(mutex_);
      idle_.emplace_back(connection);
      returned_.notify_one();
    });
    idle_.pop_back();
    return taken;
  }

 private:
  size_t most_;
  std::function<std::unique_ptr<Connection>()> make_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Connection>> idle_;
  size_t made_ = 0;
};

}  // namespace bergy
