#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace bergy::server {

enum class LogLevel : uint8_t { Debug, Info, Warning, Error };

// Throws `Usage`.
LogLevel parse_log_level(std::string_view name);

// Writes events to standard error or a file, each as one line of JSON. Safe to call from any
// thread.
class Log {
 public:
  using Field = std::pair<std::string_view, std::variant<std::string_view, int64_t>>;

  explicit Log(LogLevel least) : least_(least) {}
  // Appends every event to `file`, which may be moved away at any time to start a new one. Throws
  // `Usage` if it cannot be written.
  explicit Log(std::string file);

  bool shows(LogLevel level) const { return level >= least_; }
  // Empty text is left out.
  void write(LogLevel level, std::string_view event,
             std::initializer_list<Field> fields = {}) const noexcept;

 private:
  LogLevel least_ = LogLevel::Debug;
  std::string file_;
};

}  // namespace bergy::server
