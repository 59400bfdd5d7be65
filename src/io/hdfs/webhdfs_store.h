#pragma once

#include <memory>

#include "io/remote/object_store.h"
#include "io/storage_access.h"

namespace bergy {

// Serves `webhdfs:` and `swebhdfs:` locations, and `hdfs:` ones through a configured address.
std::shared_ptr<ObjectStore> make_webhdfs_store(const Properties& properties,
                                                const StorageAccess& access);

}  // namespace bergy
