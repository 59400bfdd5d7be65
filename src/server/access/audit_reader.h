#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bergy::server {

// One line of the audit log. Text is empty where the line has none.
struct AuditEvent {
  int64_t time_ms = 0;
  std::string operation;
  std::string principal;
  std::string peer;
  std::string path;
  std::string needs;
  std::string note;
  int64_t status = 0;
  std::string error;
};

struct AuditSearch {
  // A place in the file; by default its end.
  std::optional<int64_t> before;
  int64_t limit = 100;
  std::function<bool(const AuditEvent&)> keep;
  // How much of the file to look at.
  int64_t max_bytes = int64_t{8} << 20;
};

struct AuditEvents {
  std::vector<AuditEvent> newest_first;
  // Where to go on; nothing at the file's start.
  std::optional<int64_t> next;
};

// Reads the log backwards. A line that is no event is passed over, and a missing file has none.
AuditEvents search_audit_log(const std::string& file, const AuditSearch& search);

}  // namespace bergy::server
