#include "server/refusal.h"

#include <utility>

#include "format/json_reader.h"
#include "format/json_writer.h"
#include "io/location.h"

namespace bergy::server {
namespace {

std::string_view type_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Usage:
    case ErrorKind::InvalidArgument: return "BadRequestException";
    case ErrorKind::NotFound: return "NotFoundException";
    case ErrorKind::AlreadyExists: return "AlreadyExistsException";
    case ErrorKind::NotEmpty: return "NamespaceNotEmptyException";
    case ErrorKind::Unauthenticated: return "NotAuthorizedException";
    case ErrorKind::Forbidden: return "ForbiddenException";
    case ErrorKind::Unsupported: return "UnsupportedOperationException";
    case ErrorKind::Corrupt: return "UnprocessableEntityException";
    case ErrorKind::Io:
    case ErrorKind::Cancelled: return "ServiceUnavailableException";
    case ErrorKind::Conflict: return "CommitFailedException";
    case ErrorKind::CommitUnknown: return "CommitStateUnknownException";
    case ErrorKind::Internal: return "InternalServerError";
  }
  std::unreachable();
}

// Clients show a message on one line, where only a full stop sets the hint apart.
std::string as_sentences(const Error& error) {
  std::string text = error.what();
  const std::string& hint = error.context().hint;
  if (!hint.empty()) text.replace(text.size() - hint.size() - 1, 1, ". ");
  return text;
}

}  // namespace

std::string plain_name(const Identifier& name) { return join(name.levels, ".") + '.' + name.name; }

std::string_view title_of(EntryKind kind) { return kind == EntryKind::View ? "View" : "Table"; }

Refusal no_such_namespace(const Namespace& name) {
  return {ErrorKind::NotFound, "NoSuchNamespaceException",
          "Namespace does not exist: " + join(name, ".")};
}

Refusal no_such(EntryKind kind, const Identifier& name) {
  return {ErrorKind::NotFound,
          kind == EntryKind::View ? "NoSuchViewException" : "NoSuchTableException",
          format_text("{} does not exist: {}", title_of(kind), plain_name(name))};
}

Refusal already_exists(std::string message) {
  return {ErrorKind::AlreadyExists, type_of(ErrorKind::AlreadyExists), std::move(message)};
}

Refusal missing_file(const std::string& location) {
  return {ErrorKind::NotFound, type_of(ErrorKind::NotFound),
          "Failed to open input stream for file: " + location};
}

void check_location(std::string_view location) {
  const std::optional<std::string> path = local_path(location);
  if (location.contains('\0') || (path && !path->starts_with('/'))) {
    fail(ErrorKind::InvalidArgument, "the location '{}' must be a URI or an absolute path",
         location);
  }
}

Response error_response(int status, std::string_view type, std::string_view message) {
  JsonWriter out;
  out.object([&] {
    out.key("error").object([&] {
      out.member("message", is_utf8(message) ? std::string(message) : percent_encode(message));
      out.member("type", type);
      out.member("code", status);
    });
  });
  Response response = json_response(out.finish());
  response.status = status;
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

Response error_response(const Error& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) {
    return error_response(refusal->status(), refusal->type(), as_sentences(error));
  }
  // What is malformed and is no stored file is the request.
  const bool is_malformed = error.kind() == ErrorKind::Corrupt && error.context().file.empty();
  const ErrorKind kind = is_malformed ? ErrorKind::InvalidArgument : error.kind();
  return error_response(traits_of(kind).http_status, type_of(kind), as_sentences(error));
}

std::string error_message_of(const Response& response) {
  if (!response.body || !response.body->starts_with(R"({"error":{"message":")")) return "";
  return read_json(*response.body,
                   [](const Json& json) { return json["error"]["message"].text(); });
}

Response try_again_later(std::string_view message) {
  Response response = error_response(503, "SlowDownException", message);
  response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace bergy::server
