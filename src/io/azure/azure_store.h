#pragma once

#include <memory>

#include "io/remote/object_store.h"
#include "io/storage_access.h"

namespace bergy {

// Serves `abfs[s]:` and `wasb[s]:` locations through the Blob API, which ADLS accounts speak too.
std::shared_ptr<ObjectStore> make_azure_store(const Properties& properties,
                                              const StorageAccess& access);

}  // namespace bergy
