#pragma once

#include <memory>
#include <string>

#include <orc/OrcFile.hh>

#include "io/file_io.h"

namespace bergy {

// How much of a stream the ORC library fetches at a time.
constexpr int64_t kOrcReadBytes = 1 << 20;

// Reads the file's footer. `name` is for the ORC library's errors.
std::unique_ptr<orc::Reader> open_orc(std::unique_ptr<InputFile> file, std::string name);

}  // namespace bergy
