#pragma once

#include <memory>

#include "io/remote/remote.h"

namespace bergy {

// Everything that remote stores have in common. Makes no store until a location needs one.
std::shared_ptr<FileIO> make_remote_file_io(std::shared_ptr<const StorageAccess> access,
                                            StoreFactory make_store);

}  // namespace bergy
