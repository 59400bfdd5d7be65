#pragma once

#include <memory>

#include "io/remote/object_store.h"
#include "io/storage_access.h"

namespace bergy {

// Serves `s3:`, `s3a:` and `s3n:` locations.
std::shared_ptr<ObjectStore> make_s3_store(const Properties& properties,
                                           const StorageAccess& access);

}  // namespace bergy
