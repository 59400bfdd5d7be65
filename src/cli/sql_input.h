#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/runtime.h"

namespace bergy::cli {

// A file, a pipe or a terminal that SQL comes from. A cancellation ends every wait for it.
class SqlInput {
 public:
  // Standard input for "-".
  SqlInput(std::string path, const Cancellation& cancellation);
  SqlInput(const SqlInput&) = delete;
  SqlInput& operator=(const SqlInput&) = delete;
  ~SqlInput();

  bool is_terminal() const { return is_terminal_; }
  int descriptor() const { return descriptor_; }

  // Waits for whatever comes next, which stays valid until the next call. Empty at the end.
  std::string_view read();
  // Waits for a moment at most, and says whether `take` would return at once.
  bool is_ready() const;
  std::string_view take(size_t most_bytes);

 private:
  [[noreturn]] void fail_to_read() const;

  std::string path_;
  const Cancellation& cancellation_;
  std::string buffer_;
  int descriptor_;
  bool is_terminal_ = false;
};

}  // namespace bergy::cli
