#include "sql/cursor.h"

#include <algorithm>
#include <utility>

namespace bergy::sql {

Cursor::Cursor(std::span<const Token> tokens, size_t position)
    : tokens_(tokens), position_(position) {
  if (tokens.empty()) return;
  end_.text = tokens.back().text.substr(tokens.back().text.size());
  end_.source = tokens.back().source;
}

const Token& Cursor::peek(size_t ahead) const {
  return position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : end_;
}

const Token& Cursor::take() { return at_end() ? end_ : tokens_[position_++]; }

size_t Cursor::match(std::string_view phrase) const {
  size_t count = 0;
  for (size_t start = 0; start < phrase.size(); ++count) {
    const size_t end = std::min(phrase.find(' ', start), phrase.size());
    if (!peek(count).is(phrase.substr(start, end - start))) return 0;
    start = end + 1;
  }
  return count;
}

bool Cursor::accept(std::string_view phrase) {
  const size_t count = match(phrase);
  position_ += count;
  return count > 0;
}

bool Cursor::accept_any(std::string_view words) {
  if (!peek().is_any(words)) return false;
  take();
  return true;
}

void Cursor::expect(std::string_view phrase) {
  if (!accept(phrase)) fail_expected(phrase.size() == 1 ? format_text("'{}'", phrase) : phrase);
}

void Cursor::expect_end() const {
  if (!at_end()) fail_expected("the end of the statement");
}

void Cursor::fail_expected(std::string_view what) const {
  if (at_end()) fail_at(end_, format_text("syntax error: expected {}", what));
  const std::string found =
      peek().kind == TokenKind::String ? "a string" : format_text("'{}'", peek().text);
  fail_at(peek(), format_text("syntax error: expected {} but found {}", what, found));
}

std::string Cursor::identifier() {
  if (!peek().is_name() || peek().value().empty()) fail_expected("a name");
  return take().value();
}

Name Cursor::name() {
  Name name{.place = peek()};
  name.parts.push_back(identifier());
  while (at(".") && peek(1).is_name()) {
    take();
    name.parts.push_back(identifier());
  }
  return name;
}

std::string Cursor::string() {
  // Spark's strings may be in double quotes.
  if (peek().kind != TokenKind::String && !peek().text.starts_with('"')) {
    fail_expected("a string in single quotes");
  }
  return take().value();
}

int64_t Cursor::integer() {
  const std::string sign = accept("-") ? "-" : "";
  const auto number = parse_integer(sign + std::string(peek().text));
  if (!number) fail_expected("a whole number of at most 64 bits");
  take();
  return *number;
}

int32_t Cursor::small_integer() {
  const Token place = peek();
  const int64_t number = integer();
  if (!std::in_range<int32_t>(number)) fail_at(place, "this number is too large");
  return static_cast<int32_t>(number);
}

std::string Cursor::key() {
  if (peek().kind == TokenKind::String) return take().value();
  std::string key = identifier();
  while (!at_end() && peek().gap.empty() &&
         (peek().kind != TokenKind::Symbol || peek().is_any(". -"))) {
    key += take().value();
  }
  return key;
}

Properties Cursor::properties() {
  Properties properties;
  expect("(");
  do {
    const Token place = peek();
    const std::string name = key();
    accept("=");
    const bool bare = peek().kind == TokenKind::Number || peek().is_any("true false -");
    if (!properties.emplace(name, bare ? to_lower(text_of(expression())) : string()).second) {
      fail_at(place, format_text("the property '{}' is given twice", name));
    }
  } while (accept(","));
  expect(")");
  return properties;
}

std::vector<std::string> Cursor::keys() {
  std::vector<std::string> names;
  expect("(");
  do {
    names.push_back(key());
  } while (accept(","));
  expect(")");
  return names;
}

Tokens Cursor::bracketed() {
  if (!peek().opens()) fail_expected("'('");
  const Token opening = take();
  const size_t start = position_;
  for (int depth = 1; !at_end(); take()) {
    depth += static_cast<int>(peek().opens()) - static_cast<int>(peek().closes());
    if (depth == 0) {
      Tokens inside = since(start);
      take();
      return inside;
    }
  }
  fail_at(opening, "syntax error: this bracket is never closed");
}

Tokens Cursor::expression(std::string_view stop_words) {
  const size_t start = position_;
  int open_cases = 0;
  while (!at_end() && !at(",") && !peek().closes()) {
    if (position_ > start && open_cases == 0 && peek().is_any(stop_words)) break;
    if (peek().opens()) {
      bracketed();
      continue;
    }
    const Token& token = take();
    if (token.is("CASE")) ++open_cases;
    if (token.is("END") && open_cases > 0) --open_cases;
    // A field may have a keyword's name.
    if (token.is(".") && peek().is_name()) take();
  }
  if (position_ == start) fail_expected("an expression");
  return since(start);
}

Tokens Cursor::value(std::string_view stop_words) {
  Tokens tokens = expression(stop_words);
  if (tokens.size() == 1 && tokens[0].is("DEFAULT")) tokens.clear();
  return tokens;
}

Tokens Cursor::rest() { return since(std::exchange(position_, tokens_.size())); }

Tokens Cursor::since(size_t start) const {
  const auto taken = tokens_.subspan(start, position_ - start);
  return {taken.begin(), taken.end()};
}

}  // namespace bergy::sql
