#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace bergy::sql {

// A text that tokens point into. It must outlive them.
struct Source {
  std::string_view text;
  int first_line = 1;
};

enum class TokenKind : uint8_t {
  Word,
  QuotedName,
  String,
  Bytes,  // X'00ff'
  Number,
  Symbol,    // One character.
  Unclosed,  // A string, quoted name or comment that runs to the end of the text.
  End,
};

struct Token {
  TokenKind kind = TokenKind::End;
  std::string_view text;
  // Stands for the space and comments before the token: nothing, a space or a line break.
  std::string_view gap;
  const Source* source = nullptr;

  // Whether this is the given keyword, in any letter case, or symbol.
  bool is(std::string_view word) const;
  // The same for any of several, separated by spaces.
  bool is_any(std::string_view words) const;
  bool is_name() const { return kind == TokenKind::Word || kind == TokenKind::QuotedName; }
  bool opens() const { return is_any("( [ {"); }
  bool closes() const { return is_any(") ] }"); }
  // Without quotes and escapes.
  std::string value() const;
};

using Tokens = std::vector<Token>;

class Tokenizer {
 public:
  explicit Tokenizer(const Source& source) : source_(source) {}

  Token next();
  // The tokens up to the next semicolon. Empty only when no statement is left.
  Tokens next_statement();

 private:
  std::string_view skip_gap();

  const Source& source_;
  size_t offset_ = 0;
};

// The tokens as they were written, less comments.
std::string text_of(const Tokens& tokens);

// `error` with the line of `place` and a caret under it, unless it has a place already.
Error located(const Error& error, const Token& place);

[[noreturn]] void fail_at(const Token& place, std::string message, std::string hint = "",
                          ErrorKind kind = ErrorKind::InvalidArgument);

// Runs `work`, giving `place` to any `Error` that it throws without one.
template <typename Work>
decltype(auto) with_place(const Token& place, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    throw located(error, place);
  }
}

}  // namespace bergy::sql
