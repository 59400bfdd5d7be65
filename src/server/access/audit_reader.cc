#include "server/access/audit_reader.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "base/error.h"
#include "format/json_reader.h"
#include "format/value_codec.h"

namespace bergy::server {
namespace {

std::optional<AuditEvent> parse_event(std::string_view line) {
  if (!line.starts_with('{')) return std::nullopt;
  try {
    return read_json(line, [](const Json& json) {
      const auto text = [&](std::string_view name) {
        return json.optional(name, &Json::text).value_or("");
      };
      const Value time_us = parse_value({.kind = TypeKind::TimestampTz}, json["time"].view());
      return AuditEvent{.time_ms = std::get<int64_t>(time_us) / 1000,
                        .operation = json["event"].text(),
                        .principal = text("principal"),
                        .peer = text("peer"),
                        .path = text("path"),
                        .needs = text("needs"),
                        .note = text("note"),
                        .status = json["status"].int64(),
                        .error = text("error")};
    });
  } catch (const Error&) {
    return std::nullopt;
  }
}

struct Stretch {
  int64_t start = 0;
  std::string bytes;
};

Stretch read_stretch(const std::string& file, const AuditSearch& search) {
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  if (!stream && errno == ENOENT) return {};
  const int64_t size = stream.tellg();
  if (size < 0) fail(ErrorKind::Io, "the audit log is not a file that the server can read back");
  const int64_t end = std::clamp<int64_t>(search.before.value_or(size), 0, size);
  Stretch stretch{.start = std::max<int64_t>(0, end - search.max_bytes)};
  stretch.bytes.resize(end - stretch.start);
  stream.seekg(stretch.start).read(stretch.bytes.data(), std::ssize(stretch.bytes));
  stretch.bytes.resize(stream.gcount());
  return stretch;
}

}  // namespace

AuditEvents search_audit_log(const std::string& file, const AuditSearch& search) {
  const Stretch stretch = read_stretch(file, search);
  AuditEvents events;
  std::string_view rest = stretch.bytes;
  while (!rest.empty() && std::ssize(events.newest_first) < search.limit) {
    const size_t start = rest.substr(0, rest.size() - 1).rfind('\n') + 1;
    // The first line may be cut, and is left to the next search unless it is all that this one has.
    if (start == 0 && stretch.start > 0 && rest.size() < stretch.bytes.size()) break;
    std::optional<AuditEvent> event = parse_event(rest.substr(start));
    if (event && search.keep(*event)) events.newest_first.push_back(*std::move(event));
    rest = rest.substr(0, start);
  }
  if (const int64_t next = stretch.start + std::ssize(rest); next > 0) events.next = next;
  return events;
}

}  // namespace bergy::server
