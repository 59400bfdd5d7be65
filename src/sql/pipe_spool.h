#pragma once

#include <map>
#include <string>

#include "base/runtime.h"

namespace bergy::sql {

// Keeps what a statement takes from pipes in temporary files. DuckDB opens a file each time that it
// plans a query, and a statement that loses a race reads it once more.
class PipeSpool {
 public:
  PipeSpool() = default;
  PipeSpool(const PipeSpool&) = delete;
  PipeSpool& operator=(const PipeSpool&) = delete;
  ~PipeSpool();

  // A file with the pipe's name and everything that came through it; null if `path` is no pipe.
  const std::string* copy_of(const std::string& path, const Cancellation& cancellation);

 private:
  std::string folder_;
  std::map<std::string, std::string> copies_;
};

}  // namespace bergy::sql
