#include "catalog/rest/failure.h"

#include <algorithm>

#include "format/json_reader.h"

namespace bergy::rest {
namespace {

Failure read_body(const Json& json) {
  const Json& error = json["error"];
  if (error.kind == Json::Kind::String) {
    return {.type = error.text(),
            .text = json.optional("error_description", &Json::text).value_or(error.text())};
  }
  return {.type = error.optional("type", &Json::text).value_or(""),
          .text = error.optional("message", &Json::text).value_or("")};
}

// A proxy's page is not shown. AWS's gateways have only a message.
Failure read_any_body(std::string_view body) {
  try {
    return read_json(body, [](const Json& json) {
      return json.find("error") != nullptr ? read_body(json)
                                           : Failure{.text = json["message"].text()};
    });
  } catch (const Error&) {
    return {};
  }
}

std::string fit_to_show(std::string text, std::span<const std::string> secrets) {
  constexpr std::string_view kHidden = "(hidden)";
  for (const std::string& secret : secrets) {
    for (size_t at = 0; !secret.empty() && (at = text.find(secret, at)) != std::string::npos;
         at += kHidden.size()) {
      text.replace(at, secret.size(), kHidden);
    }
  }
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  constexpr size_t kLongest = 1000;
  if (text.size() <= kLongest) return text;
  text.resize(kLongest);
  while (!is_utf8(text)) text.pop_back();
  return text + "...";
}

}  // namespace

ErrorKind Failure::kind() const {
  // Servers of before the specification settled it answer this with 400.
  if (type.contains("NamespaceNotEmpty")) return ErrorKind::NotEmpty;
  switch (status) {
    case 400:
    case 413:
    case 414:
    case 422: return ErrorKind::InvalidArgument;
    case 401:
    case 419: return ErrorKind::Unauthenticated;
    case 403: return ErrorKind::Forbidden;
    case 404: return ErrorKind::NotFound;
    case 405:
    case 406:
    case 501: return ErrorKind::Unsupported;
    case 409:
      return type.contains("AlreadyExists") ? ErrorKind::AlreadyExists : ErrorKind::Conflict;
    default: return ErrorKind::Io;
  }
}

Failure failure_of(const HttpResponse& response, std::span<const std::string> secrets) {
  if (!response.answered()) return {.text = response.failure};
  Failure failure = read_any_body(response.body);
  failure.status = response.status;
  failure.text = fit_to_show(std::move(failure.text), secrets);
  if (failure.text.empty()) {
    failure.text = format_text("HTTP status {}", response.status);
  } else if (failure.kind() == ErrorKind::Io && !response.ok()) {
    failure.text += format_text(" (HTTP status {})", response.status);
  }
  return failure;
}

}  // namespace bergy::rest
