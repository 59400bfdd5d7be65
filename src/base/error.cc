#include "base/error.h"

#include <utility>

namespace bergy {
namespace {

std::string describe(const std::string& message, const ErrorContext& context) {
  std::vector<std::string> places;
  const auto mention = [&](std::string_view label, const std::string& name) {
    if (name.empty() || message.contains('\'' + name + '\'')) return;
    places.push_back(format_text("{} '{}'", label, name));
  };
  mention("table", context.table);
  mention("column", context.field);
  if (!message.contains(context.file)) mention("file", context.file);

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
    case ErrorKind::Usage: return {.name = "usage", .exit_code = 2};
    case ErrorKind::InvalidArgument: return {.name = "invalid argument", .exit_code = 1};
    case ErrorKind::NotFound: return {.name = "not found", .exit_code = 1};
    case ErrorKind::AlreadyExists: return {.name = "already exists", .exit_code = 1};
    case ErrorKind::NotEmpty: return {.name = "not empty", .exit_code = 1};
    case ErrorKind::Unsupported: return {.name = "unsupported", .exit_code = 1};
    case ErrorKind::Corrupt: return {.name = "corrupt", .exit_code = 1};
    case ErrorKind::Io: return {.name = "input or output", .exit_code = 1};
    case ErrorKind::Conflict: return {.name = "conflict", .exit_code = 3};
    case ErrorKind::CommitUnknown: return {.name = "commit outcome unknown", .exit_code = 4};
    case ErrorKind::Cancelled: return {.name = "cancelled", .exit_code = 1};
    case ErrorKind::Internal: return {.name = "internal", .exit_code = 1};
  }
  std::unreachable();
}

}  // namespace bergy
