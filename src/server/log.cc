#include "server/log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/error.h"
#include "base/runtime.h"
#include "format/json_reader.h"
#include "format/json_writer.h"
#include "format/value_codec.h"

namespace bergy::server {
namespace {

constexpr std::array<std::string_view, 4> kLevelNames = {"debug", "info", "warning", "error"};

void write_field(JsonWriter& out, const Log::Field& field) {
  if (const auto* number = std::get_if<int64_t>(&field.second)) {
    return out.member(field.first, *number);
  }
  const std::string_view text = std::get<std::string_view>(field.second);
  if (text.empty()) return;
  out.member(field.first, is_utf8(text) ? std::string(text) : percent_encode(text));
}

// One write, so that the lines of several threads and servers do not mix.
bool append(const std::string& file, std::string_view text) {
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return false;
  const bool is_whole = ::write(descriptor, text.data(), text.size()) == std::ssize(text);
  return ::close(descriptor) == 0 && is_whole;
}

}  // namespace

Log::Log(std::string file) : file_(std::move(file)) {
  if (append(file_, "")) return;
  fail(ErrorKind::Usage, "cannot write '{}': {}", file_, std::generic_category().message(errno));
}

LogLevel parse_log_level(std::string_view name) {
  const auto* level = std::ranges::find(kLevelNames, to_lower(name));
  if (level == kLevelNames.end()) {
    fail(ErrorKind::Usage, "'{}' is not debug, info, warning or error", name);
  }
  return static_cast<LogLevel>(level - kLevelNames.begin());
}

void Log::write(LogLevel level, std::string_view event,
                std::initializer_list<Field> fields) const noexcept {
  if (!shows(level)) return;
  try {
    const int64_t now_us = system_clock()->now_ms() * 1000;
    JsonWriter out;
    out.object([&] {
      out.member("time", format_value({.kind = TypeKind::TimestampTz}, now_us));
      out.member("level", kLevelNames.at(static_cast<size_t>(level)));
      out.member("event", event);
      for (const Field& field : fields) write_field(out, field);
    });
    const std::string line = out.finish() + '\n';
    if (file_.empty() || !append(file_, line)) std::fputs(line.c_str(), stderr);
  } catch (const std::exception&) {
    return;  // A lost line must not change what a request is answered.
  }
}

}  // namespace bergy::server
