#include "base/error.h"

#include <utility>

namespace bergy {
namespace {

// As in "s3://user:password@bucket/key".
std::string without_password(std::string location) {
  const size_t authority = location.find("://");
  if (authority == std::string::npos) return location;
  const size_t colon = location.find(':', authority + 3);
  const size_t at = location.rfind('@', location.find('/', authority + 3));
  if (at != std::string::npos && colon < at) location.erase(colon, at - colon);
  return location;
}

std::string describe(const std::string& message, const ErrorContext& context) {
  std::vector<std::string> places;
  const auto mention = [&](std::string_view label, const std::string& name) {
    if (name.empty() || message.contains('\'' + name + '\'')) return;
    places.push_back(format_text("{} '{}'", label, name));
  };
  mention("table", context.table);
  mention("column", context.field);
  if (!message.contains(context.file)) mention("file", without_password(context.file));

  std::string description = message;
  if (!places.empty()) description += " (" + join(places, ", ") + ")";
  if (!context.hint.empty()) description += '\n' + context.hint;
  return description;
}

}  // namespace

Error::Error(ErrorKind kind, std::string message, ErrorContext context)
    : kind_(kind),
      message_(std::move(message)),
      context_(std::move(context)),
      description_(describe(message_, context_)) {}

Error Error::within(const ErrorContext& outer) const {
  ErrorContext merged = context_;
  for (const auto member :
       {&ErrorContext::table, &ErrorContext::file, &ErrorContext::field, &ErrorContext::hint}) {
    if ((merged.*member).empty()) merged.*member = outer.*member;
  }
  return {kind_, message_, std::move(merged)};
}

ErrorTraits traits_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Usage: return {"usage", 2, 400};
    case ErrorKind::InvalidArgument: return {"invalid argument", 1, 400};
    case ErrorKind::NotFound: return {"not found", 1, 404};
    case ErrorKind::AlreadyExists: return {"already exists", 1, 409};
    case ErrorKind::NotEmpty: return {"not empty", 1, 409};
    case ErrorKind::Unauthenticated: return {"unauthenticated", 1, 401};
    case ErrorKind::Forbidden: return {"forbidden", 1, 403};
    case ErrorKind::Unsupported: return {"unsupported", 1, 406};
    case ErrorKind::Corrupt: return {"corrupt", 1, 422};
    case ErrorKind::Io: return {"input or output", 1, 503};
    case ErrorKind::Conflict: return {"conflict", 3, 409};
    case ErrorKind::CommitUnknown: return {"commit outcome unknown", 4, 500};
    case ErrorKind::Cancelled: return {"cancelled", 1, 503};
    case ErrorKind::Internal: return {"internal", 1, 500};
  }
  std::unreachable();
}

}  // namespace bergy
