#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/properties.h"
#include "sql/tokenizer.h"

namespace bergy::sql {

// A dotted name as it was written.
struct Name {
  std::vector<std::string> parts;
  Token place;
};

// Reads tokens in order. A phrase is keywords and symbols separated by spaces. Whatever is asked
// for and not there throws, pointing at what is there instead.
class Cursor {
 public:
  explicit Cursor(std::span<const Token> tokens, size_t position = 0);

  size_t position() const { return position_; }
  bool at_end() const { return position_ >= tokens_.size(); }
  const Token& peek(size_t ahead = 0) const;
  const Token& take();

  bool at(std::string_view phrase) const { return match(phrase) > 0; }
  bool accept(std::string_view phrase);
  // Takes one of `words`, which are separated by spaces.
  bool accept_any(std::string_view words);
  void expect(std::string_view phrase);
  void expect_end() const;
  [[noreturn]] void fail_expected(std::string_view what) const;

  std::string identifier();
  Name name();
  std::string string();
  int64_t integer();
  int32_t small_integer();
  // A quoted key, or a bare one such as write.target-file-size-bytes.
  std::string key();
  // ('key' = 'value', ...)
  Properties properties();
  // ('key', ...)
  std::vector<std::string> keys();

  // Takes an opening bracket and everything up to its partner, and gives what lies between.
  Tokens bracketed();
  // At least one token, up to the next comma, closing bracket or one of `stop_words` that is not
  // inside brackets or a CASE.
  Tokens expression(std::string_view stop_words = "");
  // An expression, or no tokens for DEFAULT.
  Tokens value(std::string_view stop_words = "");
  Tokens rest();
  // What was taken since `position()` gave `start`.
  Tokens since(size_t start) const;

 private:
  size_t match(std::string_view phrase) const;

  std::span<const Token> tokens_;
  size_t position_;
  Token end_;
};

}  // namespace bergy::sql
