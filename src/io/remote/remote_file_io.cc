#include "io/remote/remote_file_io.h"

#include <algorithm>
#include <list>
#include <map>

#include "base/error.h"
#include "io/remote/remote_input.h"
#include "io/remote/remote_output.h"
#include "net/page_tokens.h"

namespace bergy {
namespace {

// A prefetch that nobody has opened by then was for a reader that gave up.
constexpr int64_t kPrefetchLifeMs = 30'000;
constexpr size_t kMaxPrefetches = 1024;

// The files that were prefetched and are yet to be opened. Ending a download may wait, so it is
// done outside the lock.
class Prefetches {
 public:
  explicit Prefetches(std::shared_ptr<Remote> remote) : remote_(std::move(remote)) {}

  void add(const std::string& location, int64_t size) {
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    drop_old(dropped);
    auto entry = std::ranges::find(entries_, location, &Entry::location);
    if (entry == entries_.end()) {
      entry = entries_.emplace(entries_.end(), location, opening_download(remote_, location, size));
      entry->download->job().start();
    }
    ++entry->opens_to_come;
    entry->added_ms = remote_->runtime().clock->now_ms();
    entries_.splice(entries_.end(), entries_, entry);
  }

  // Null if there is none, or if it has failed: the cause may have passed since.
  std::shared_ptr<Download> take(const std::string& location) {
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    drop_old(dropped);
    const auto entry = std::ranges::find(entries_, location, &Entry::location);
    if (entry == entries_.end()) return nullptr;
    const bool has_failed = entry->download->job().has_failed();
    if (--entry->opens_to_come == 0 || has_failed) dropped.splice(dropped.end(), entries_, entry);
    return has_failed ? nullptr : entry->download;
  }

  void forget(const std::string& location) {
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    const auto entry = std::ranges::find(entries_, location, &Entry::location);
    if (entry != entries_.end()) dropped.splice(dropped.end(), entries_, entry);
  }

 private:
  struct Entry {
    std::string location;
    std::shared_ptr<Download> download;
    int opens_to_come = 0;
    int64_t added_ms = 0;
  };
  using Entries = std::list<Entry>;

  void drop_old(Entries& dropped) {
    const int64_t oldest_ms = remote_->runtime().clock->now_ms() - kPrefetchLifeMs;
    while (entries_.size() > kMaxPrefetches ||
           (!entries_.empty() && entries_.front().added_ms < oldest_ms)) {
      dropped.splice(dropped.end(), entries_, entries_.begin());
    }
  }

  std::shared_ptr<Remote> remote_;
  std::mutex mutex_;
  Entries entries_;  // The oldest first.
};

// Keeps the first error of pieces of work that may run side by side.
class FirstFailure {
 public:
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = error;
    }
  }

  void rethrow() const {
    if (error_) throw Error(*error_);
  }

 private:
  std::mutex mutex_;
  std::optional<Error> error_;
};

// "s3://bucket" for "s3://bucket/key".
std::string_view root_of(std::string_view location) {
  return location.substr(0, location.find('/', location.find("//") + 2));
}

class RemoteFileIO final : public FileIO {
 public:
  explicit RemoteFileIO(std::shared_ptr<Remote> remote)
      : remote_(std::move(remote)), prefetches_(remote_) {}

  std::unique_ptr<InputFile> open(const std::string& location,
                                  std::optional<int64_t> expected_size) override {
    std::shared_ptr<Download> opening = prefetches_.take(location);
    if (!opening) opening = opening_download(remote_, location, expected_size);
    return make_remote_input(remote_, location, std::move(opening));
  }

  std::unique_ptr<OutputFile> create(const std::string& location) override {
    prefetches_.forget(location);
    return make_remote_output(remote_, location);
  }

  bool exists(const std::string& location) override {
    bool found = false;
    remote_->ask(location, [&](ObjectStore& store) {
      found = store.status(location, remote_->runtime()).has_value();
    });
    return found;
  }

  void list(const std::string& folder, const std::function<void(const FileInfo&)>& visit) override {
    const std::string prefix = folder.ends_with('/') ? folder : folder + '/';
    PageTokens tokens(folder);
    for (std::vector<std::string> pending{""}; !pending.empty();) {
      tokens.follow(pending.back());
      ListedPage page;
      remote_->ask(prefix, [&](ObjectStore& store) {
        page = store.list(prefix, pending.back(), remote_->runtime());
      });
      pending.pop_back();
      pending.append_range(page.continuations);
      for (const FileInfo& file : page.files) visit(file);
    }
  }

  void remove(std::span<const std::string> locations) override {
    FirstFailure failure;
    // A request names one bucket, and is made with one set of credentials.
    std::map<std::pair<std::shared_ptr<ObjectStore>, std::string_view>, std::vector<std::string>>
        groups;
    for (const std::string& location : locations) {
      prefetches_.forget(location);
      failure.attempt(
          [&] { groups[{remote_->store_for(location), root_of(location)}].push_back(location); });
    }
    std::vector<std::span<const std::string>> batches;
    for (const auto& [key, group] : groups) {
      const size_t size = key.first->traits().removals_per_call;
      for (size_t done = 0; done < group.size(); done += size) {
        batches.push_back(std::span(group).subspan(done, std::min(size, group.size() - done)));
      }
    }
    // It is also how a cancelled write cleans up.
    Runtime runtime = remote_->uncancelled_runtime();
    runtime.executor = io_threads();
    parallel_for(runtime, batches.size(), [&](size_t i) {
      failure.attempt([&] {
        remote_->ask(batches[i].front(),
                     [&](ObjectStore& store) { store.remove(batches[i], runtime); });
      });
    });
    failure.rethrow();
  }

  void prefetch(const std::string& location, int64_t size) override {
    prefetches_.add(location, size);
  }

 private:
  std::shared_ptr<Remote> remote_;
  Prefetches prefetches_;
};

}  // namespace

std::shared_ptr<FileIO> make_remote_file_io(std::shared_ptr<const StorageAccess> access,
                                            StoreFactory make_store) {
  return std::make_shared<RemoteFileIO>(std::make_shared<Remote>(std::move(access), make_store));
}

}  // namespace bergy
