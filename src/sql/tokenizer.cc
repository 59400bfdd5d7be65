#include "sql/tokenizer.h"

#include <algorithm>
#include <array>

namespace bergy::sql {
namespace {

constexpr size_t kUnclosed = std::string_view::npos;
// As deep as DuckDB goes. Translation recurses for a subquery after AS OF.
constexpr int kDeepestBracket = 1000;
constexpr std::string_view kPlacePrefix = "  at line ";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool starts_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; }

// Each of these measures what `text` starts with.

// Pasted SQL often holds Unicode's other spaces, and a file may start with a byte order mark.
size_t space_length(std::string_view text) {
  static constexpr auto kWideSpaces = std::to_array<std::string_view>(
      {"\u00A0", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
       "\u2008", "\u2009", "\u200A", "\u200B", "\u202F", "\u205F", "\u2060", "\u3000", "\uFEFF"});
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text[0]) < 0x80) {
    return std::string_view(" \t\n\r\f\v").contains(text[0]) ? 1 : 0;
  }
  for (const std::string_view space : kWideSpaces) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

size_t comment_length(std::string_view text) {
  if (text.starts_with("--")) return std::min(text.find_first_of("\r\n"), text.size());
  if (!text.starts_with("/*")) return 0;
  int depth = 0;
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth += pair == "/*" ? 1 : -1;
    if (depth == 0) return i + 2;
    ++i;
  }
  return kUnclosed;
}

size_t quoted_length(std::string_view text, size_t start, bool backslash_escapes = false) {
  const char quote = text[start];
  for (size_t i = start + 1; i < text.size(); ++i) {
    if (backslash_escapes && text[i] == '\\') {
      ++i;
    } else if (text[i] == quote) {
      if (i + 1 == text.size() || text[i + 1] != quote) return i + 1;
      ++i;
    }
  }
  return kUnclosed;
}

// $$text$$ or $tag$text$tag$.
size_t dollar_quoted_length(std::string_view text) {
  size_t i = 1;
  while (i < text.size() && (starts_word(text[i]) || (i > 1 && is_digit(text[i])))) ++i;
  if (text[0] != '$' || i == text.size() || text[i] != '$') return 0;
  const std::string_view tag = text.substr(0, i + 1);
  const size_t closing = text.find(tag, tag.size());
  return closing == std::string_view::npos ? kUnclosed : closing + tag.size();
}

size_t word_length(std::string_view text) {
  size_t i = 0;
  while (i < text.size() && (starts_word(text[i]) || is_digit(text[i]) || text[i] == '$') &&
         space_length(text.substr(i)) == 0) {
    ++i;
  }
  return i;
}

size_t number_length(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789._"), text.size());
}

std::pair<TokenKind, size_t> measure_token(std::string_view text) {
  if (text.empty()) return {TokenKind::End, 0};
  const char first = text[0];
  if (text.starts_with("/*")) return {TokenKind::Unclosed, kUnclosed};
  if (first == '\'') return {TokenKind::String, quoted_length(text, 0)};
  if (first == '"' || first == '`') return {TokenKind::QuotedName, quoted_length(text, 0)};
  if (text.substr(1).starts_with('\'')) {
    if (first == 'e' || first == 'E') return {TokenKind::String, quoted_length(text, 1, true)};
    if (first == 'x' || first == 'X') return {TokenKind::Bytes, quoted_length(text, 1)};
  }
  if (const size_t length = dollar_quoted_length(text)) return {TokenKind::String, length};
  if (starts_word(first)) return {TokenKind::Word, word_length(text)};
  if (is_digit(first)) return {TokenKind::Number, number_length(text)};
  return {TokenKind::Symbol, 1};
}

char unescape(char escaped) {
  const size_t index = std::string_view("bfnrt").find(escaped);
  return index == std::string_view::npos ? escaped : std::string_view("\b\f\n\r\t")[index];
}

size_t count_characters(std::string_view text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, continues_character));
}

std::string describe_place(const Token& place) {
  // How much of a long line shows on each side of the caret.
  constexpr size_t kReach = 70;
  const std::string_view text = place.source->text;
  const auto offset = static_cast<size_t>(place.text.data() - text.data());
  const std::string_view before = text.substr(0, offset);
  const size_t line_start = before.rfind('\n') + 1;
  const size_t line_end = std::min(text.find_first_of("\r\n", offset), text.size());

  size_t start = offset - std::min(offset - line_start, kReach);
  while (start < offset && continues_character(text[start])) ++start;
  size_t end = std::min(line_end, offset + kReach);
  while (end < line_end && continues_character(text[end])) ++end;
  std::string shown(text.substr(start, end - start));
  std::ranges::replace_if(shown, [](char c) { return c >= 0 && c < ' '; }, ' ');

  const std::string_view lead = start > line_start ? "..." : "";
  return format_text("{}{}, column {}:\n    {}{}{}\n    {}^", kPlacePrefix,
                     place.source->first_line + std::ranges::count(before, '\n'),
                     count_characters(before.substr(line_start)) + 1, lead, shown,
                     std::string_view(end < line_end ? "..." : ""),
                     std::string(lead.size() + count_characters(before.substr(start)), ' '));
}

}  // namespace

bool Token::is(std::string_view word) const {
  return (kind == TokenKind::Word || kind == TokenKind::Symbol) && equals_ignoring_case(text, word);
}

bool Token::is_any(std::string_view words) const {
  if (kind != TokenKind::Word && kind != TokenKind::Symbol) return false;
  for (size_t start = 0; start < words.size();) {
    const size_t end = std::min(words.find(' ', start), words.size());
    if (end - start == text.size() && is(words.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

std::string Token::value() const {
  if (kind != TokenKind::String && kind != TokenKind::QuotedName) return std::string(text);
  if (text[0] == '$') {
    const size_t tag_length = text.find('$', 1) + 1;
    return std::string(text.substr(tag_length, text.size() - (2 * tag_length)));
  }
  const char quote = text.back();
  const bool backslash_escapes = text[0] != quote;
  std::string value;
  for (size_t i = backslash_escapes ? 2 : 1; i + 1 < text.size(); ++i) {
    if (backslash_escapes && text[i] == '\\') {
      value += unescape(text[++i]);
    } else {
      value += text[i];
      if (text[i] == quote) ++i;
    }
  }
  return value;
}

std::string_view Tokenizer::skip_gap() {
  const size_t start = offset_;
  while (true) {
    const std::string_view rest = source_.text.substr(offset_);
    const size_t length = std::max(space_length(rest), comment_length(rest));
    if (length == 0 || length == kUnclosed) break;
    offset_ += length;
  }
  if (offset_ == start) return "";
  return source_.text.substr(start, offset_ - start).contains('\n') ? "\n" : " ";
}

Token Tokenizer::next() {
  const std::string_view gap = skip_gap();
  const std::string_view rest = source_.text.substr(offset_);
  const auto [kind, length] = measure_token(rest);
  const Token token{.kind = length == kUnclosed ? TokenKind::Unclosed : kind,
                    .text = rest.substr(0, length),
                    .gap = gap,
                    .source = &source_};
  offset_ += token.text.size();
  return token;
}

Tokens Tokenizer::next_statement() {
  Tokens tokens;
  int depth = 0;
  for (Token token = next(); token.kind != TokenKind::End; token = next()) {
    if (token.kind == TokenKind::Unclosed) {
      fail_at(token, token.text[0] == '/' ? "this comment never ends" : "this quote never ends");
    }
    // DuckDB would take it for the end of the statement.
    if (token.text.contains('\0')) {
      fail_at(token, "SQL cannot hold a zero byte", "Write it as chr(0).");
    }
    if (token.closes() && depth > 0) --depth;
    if (token.opens() && ++depth > kDeepestBracket) {
      fail_at(token, format_text("brackets are nested more than {} deep", kDeepestBracket));
    }
    if (!token.is(";")) {
      tokens.push_back(token);
    } else if (!tokens.empty()) {
      break;
    }
  }
  return tokens;
}

std::string text_of(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (!text.empty()) text += token.gap;
    text += token.text;
  }
  return text;
}

Error located(const Error& error, const Token& place) {
  if (place.source == nullptr || error.kind() == ErrorKind::Cancelled ||
      error.context().hint.starts_with(kPlacePrefix)) {
    return error;
  }
  ErrorContext context = error.context();
  context.hint = describe_place(place) + (context.hint.empty() ? "" : "\n") + context.hint;
  return {error.kind(), error.message(), std::move(context)};
}

void fail_at(const Token& place, std::string message, std::string hint, ErrorKind kind) {
  throw located(Error(kind, std::move(message), {.hint = std::move(hint)}), place);
}

}  // namespace bergy::sql
