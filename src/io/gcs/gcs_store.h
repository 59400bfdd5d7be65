#pragma once

#include <memory>

#include "io/remote/object_store.h"
#include "io/storage_access.h"

namespace bergy {

// Serves `gs:` locations through the JSON API of Google Cloud Storage.
std::shared_ptr<ObjectStore> make_gcs_store(const Properties& properties,
                                            const StorageAccess& access);

}  // namespace bergy
