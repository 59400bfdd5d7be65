#pragma once

#include <memory>

#include "io/file_io.h"

namespace bergy {

// Serves `file:` URIs and bare paths.
std::shared_ptr<FileIO> make_local_file_io();

// Makes the folder at `path` and its missing parents, so that they survive a power cut.
void make_folders(const std::string& path);
// Makes the names in the folder at `path` survive one.
void sync_folder(const std::string& path);

}  // namespace bergy
