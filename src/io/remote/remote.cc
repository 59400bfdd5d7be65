#include "io/remote/remote.h"

#include <algorithm>

#include "base/error.h"

namespace bergy {
namespace {

constexpr size_t kMaxStores = 16;

// Vended S3 keys stand alone: the user's own session or role would spoil them.
bool belongs_to_own_aws_keys(std::string_view key) {
  return key.starts_with("s3.session-token") || key.ends_with(".role-arn") ||
         key == "client.assume-role.arn" || key == "s3.anonymous";
}

Properties overlaid(Properties properties, const Properties& overlay) {
  if (overlay.contains("s3.access-key-id")) {
    std::erase_if(properties,
                  [](const auto& entry) { return belongs_to_own_aws_keys(entry.first); });
  }
  for (const auto& [key, value] : overlay) properties[key] = value;
  return properties;
}

}  // namespace

Remote::Remote(std::shared_ptr<const StorageAccess> access, StoreFactory make_store)
    : access_(std::move(access)),
      make_store_(make_store),
      read_budget_(std::make_shared<IoBudget>(runtime().memory_bytes / 4)),
      write_budget_(std::make_shared<IoBudget>(runtime().memory_bytes / 8)) {}

Runtime Remote::uncancelled_runtime() const {
  Runtime uncancelled = runtime();
  uncancelled.cancellation = std::make_shared<Cancellation>();
  return uncancelled;
}

std::shared_ptr<ObjectStore> Remote::store_for(const std::string& location) {
  return store_under(overlay_for(location, nullptr));
}

void Remote::ask(const std::string& location, const std::function<void(ObjectStore&)>& request) {
  const SharedProperties overlay = overlay_for(location, nullptr);
  SharedProperties renewed;
  try {
    return request(*store_under(overlay));
  } catch (const Error& error) {
    // Without a body, as to a HEAD, a store refuses an expired token and a missing right alike.
    const bool is_refusal =
        error.kind() == ErrorKind::Unauthenticated || error.kind() == ErrorKind::Forbidden;
    if (!overlay || !is_refusal) throw;
    renewed = overlay_for(location, overlay);
    if (!renewed || *renewed == *overlay) throw;
  }
  request(*store_under(renewed));
}

std::unique_ptr<IoJob> Remote::make_read_job(int64_t bytes, IoJob::Work work) const {
  return std::make_unique<IoJob>(read_budget_, bytes, runtime(), std::move(work));
}

std::unique_ptr<IoJob> Remote::make_write_job(int64_t bytes, IoJob::Work work) const {
  return std::make_unique<IoJob>(write_budget_, bytes, runtime(), std::move(work));
}

SharedProperties Remote::overlay_for(const std::string& location,
                                     const SharedProperties& refused) const {
  return access_->properties_for ? access_->properties_for(location, refused) : nullptr;
}

std::shared_ptr<ObjectStore> Remote::store_under(const SharedProperties& overlay) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [known, store] : stores_) {
    if (known == overlay) return store;
  }
  if (stores_.size() == kMaxStores) stores_.erase(stores_.begin());
  const Properties& own = access_->properties;
  return stores_
      .emplace_back(overlay, make_store_(overlay ? overlaid(own, *overlay) : own, *access_))
      .second;
}

}  // namespace bergy
