#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "base/text.h"

namespace bergy {

enum class ErrorKind {
  Usage,            // The command line or the configuration is wrong.
  InvalidArgument,  // A name, statement, type or value is wrong.
  NotFound,
  AlreadyExists,
  NotEmpty,
  Unauthenticated,  // A service does not know who is asking.
  Forbidden,        // It knows, and does not allow this.
  Unsupported,      // Valid, but not something Bergy does.
  Corrupt,          // A stored file is not what the specification says.
  Io,               // Storage or the catalog failed. Nothing was committed.
  Conflict,         // Another writer got there first. Nothing was committed.
  CommitUnknown,    // The commit may or may not have happened.
  Cancelled,
  Internal,
};

struct ErrorContext {
  std::string table;
  std::string file;
  std::string field;
  std::string hint;  // What to do next, as a sentence.
};

// The only exception type that Bergy throws.
class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string message, ErrorContext context = {});

  ErrorKind kind() const { return kind_; }
  const std::string& message() const { return message_; }
  const ErrorContext& context() const { return context_; }

  // The message, then whatever of the context it does not mention, then the hint.
  const char* what() const noexcept override { return description_.c_str(); }

  // A copy that takes from `outer` the context it lacks.
  Error within(const ErrorContext& outer) const;

 private:
  ErrorKind kind_;
  std::string message_;
  ErrorContext context_;
  std::string description_;
};

// How a kind of error shows at each of Bergy's surfaces.
struct ErrorTraits {
  std::string_view name;
  int exit_code;
  int http_status;
};
ErrorTraits traits_of(ErrorKind kind);

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, std::format_string<const Args&...> pattern,
                       const Args&... args) {
  throw Error(kind, format_text(pattern, args...));
}

// Runs `work`, adding `context` to any `Error` that it throws.
template <typename Work>
decltype(auto) with_context(const ErrorContext& context, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    throw error.within(context);
  }
}

}  // namespace bergy
