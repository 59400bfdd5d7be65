#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/runtime.h"

namespace bergy::cli {

// In columns. Nothing for what is no terminal, or one that does not say.
std::optional<size_t> terminal_width(int descriptor);

// Where rows go: standard output, or a file that appears whole or not at all. Nothing is buffered.
class Destination {
 public:
  // An empty `path` is standard output.
  Destination(std::string path, Runtime runtime);
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination();

  void write(std::string_view bytes);
  // Gives the file its name. Until then, a file that had that name stays as it was.
  void publish();

  bool is_terminal() const;
  std::optional<size_t> width() const { return terminal_width(descriptor_); }
  // A write failed because the other end of a pipe was closed.
  bool reader_left() const { return reader_left_; }

 private:
  void open_draft();
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string draft_;  // Empty unless a file awaits `publish`.
  Runtime runtime_;
  int descriptor_ = -1;
  bool reader_left_ = false;
};

// Writes a line to standard error.
void report(std::string_view text);

}  // namespace bergy::cli
