#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/runtime.h"
#include "io/file_io.h"

namespace bergy::ingest {

// One of the files to load. It can be read any number of times.
struct Input {
  std::string name;
  int64_t size = 0;
  std::function<std::unique_ptr<InputFile>()> open;
  // From the folders such as `region=eu` anywhere in its name.
  std::vector<std::pair<std::string, std::string>> folder_values;
};

// The files that paths, folders, globs, URIs and "-" stand for, in order and each once. Pipes are
// copied to the temporary folder. Throws `NotFound` for an argument that stands for none.
std::vector<Input> find_inputs(std::span<const std::string> arguments,
                               const std::shared_ptr<FileIO>& io, const Runtime& runtime);

// A temporary file, which vanishes with its last user, of what `read` gives until it gives 0 bytes.
Input spool(std::string name, const std::function<size_t(std::span<char>)>& read);

// A temporary copy of what an `http:` or `https:` URL holds. Its name lacks the user and the query,
// which may be secret.
Input download(const std::string& url, const Runtime& runtime);

}  // namespace bergy::ingest
