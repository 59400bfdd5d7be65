#pragma once

#include <memory>
#include <string>

#include "io/remote/remote.h"

namespace bergy {

// Sends a small file when it is closed, and a large one in parts as it grows. The file appears only
// in `close`, which is therefore what throws `AlreadyExists`.
std::unique_ptr<OutputFile> make_remote_output(std::shared_ptr<Remote> remote,
                                               std::string location);

}  // namespace bergy
