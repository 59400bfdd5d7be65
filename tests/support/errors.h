#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"

namespace bergy::test {

// Matches a function that throws an `Error` of `kind` whose description holds `text`.
inline auto Fails(ErrorKind kind, const std::string& text = "") {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property("kind", &Error::kind, kind),
                     testing::Property("what", &Error::what, testing::HasSubstr(text))));
}

}  // namespace bergy::test
