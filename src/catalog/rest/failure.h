#pragma once

#include <span>
#include <string>

#include "base/error.h"
#include "net/http_client.h"

namespace bergy::rest {

// What went wrong with a request, from the protocol's error body or OAuth2's.
struct Failure {
  int status = 0;    // 0 without an answer.
  std::string type;  // "NoSuchTableException", "invalid_client", or empty.
  std::string text;  // For a person: short, on one line, and without any of the secrets.

  ErrorKind kind() const;
};

Failure failure_of(const HttpResponse& response, std::span<const std::string> secrets = {});

}  // namespace bergy::rest
