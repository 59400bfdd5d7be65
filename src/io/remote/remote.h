#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/remote/io_job.h"
#include "io/remote/object_store.h"
#include "io/storage_access.h"

namespace bergy {

using StoreFactory = std::shared_ptr<ObjectStore> (*)(const Properties&, const StorageAccess&);

// Null for a scheme that no remote store has.
StoreFactory store_factory_for(std::string_view scheme);

// What a remote `FileIO` shares with its open files.
class Remote {
 public:
  Remote(std::shared_ptr<const StorageAccess> access, StoreFactory make_store);

  const Runtime& runtime() const { return access_->runtime; }
  // For cleaning up, which goes on after a cancellation.
  Runtime uncancelled_runtime() const;

  // The store under the properties that now hold for `location`.
  std::shared_ptr<ObjectStore> store_for(const std::string& location);
  // Calls `request` with that store, and once more if it is refused and the properties are renewed.
  void ask(const std::string& location, const std::function<void(ObjectStore&)>& request);

  // Reading ahead and writing have a budget each, since the first would starve the second.
  std::unique_ptr<IoJob> make_read_job(int64_t bytes, IoJob::Work work) const;
  std::unique_ptr<IoJob> make_write_job(int64_t bytes, IoJob::Work work) const;

 private:
  SharedProperties overlay_for(const std::string& location, const SharedProperties& refused) const;
  std::shared_ptr<ObjectStore> store_under(const SharedProperties& overlay);

  std::shared_ptr<const StorageAccess> access_;
  StoreFactory make_store_;
  std::shared_ptr<IoBudget> read_budget_;
  std::shared_ptr<IoBudget> write_budget_;
  std::mutex mutex_;
  // The newest last.
  std::vector<std::pair<SharedProperties, std::shared_ptr<ObjectStore>>> stores_;
};

}  // namespace bergy
