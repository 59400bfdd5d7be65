#include "sql/sql_text.h"

#include <algorithm>

#include "format/quoting.h"

namespace bergy::sql {

const SqlText::Origin* SqlText::origin(size_t offset) const {
  const auto after = std::ranges::upper_bound(origins_, offset, {}, &Origin::offset);
  return after == origins_.begin() ? nullptr : &*std::prev(after);
}

SqlText& SqlText::from(const Token& place, std::string column) {
  origins_.push_back({.offset = text_.size(), .place = place, .column = std::move(column)});
  return *this;
}

SqlText& SqlText::operator<<(std::string_view text) {
  text_ += text;
  return *this;
}

SqlText& SqlText::operator<<(const Token& token) {
  text_ += token.gap;
  from(token);
  if (token.kind == TokenKind::QuotedName) return *this << quote_name(token.value());
  // DuckDB would read X'00' as the text "x00".
  if (token.kind == TokenKind::Bytes) return *this << " from_hex(" << token.text.substr(1) << ")";
  return *this << token.text;
}

SqlText& SqlText::operator<<(const SqlText& other) {
  for (Origin origin : other.origins_) {
    origin.offset += text_.size();
    origins_.push_back(std::move(origin));
  }
  return *this << other.text_;
}

void SqlText::replace(size_t offset, size_t length, std::string_view text) {
  text_.replace(offset, length, text);
  for (Origin& origin : origins_) {
    if (origin.offset >= offset + length) origin.offset += text.size() - length;
  }
}

std::string quote_name(std::string_view name) { return quote(name, '"'); }

std::string readable_name(std::string_view name) {
  const Source source{.text = name};
  const Token token = Tokenizer(source).next();
  return token.kind == TokenKind::Word && token.text == name ? std::string(name) : quote_name(name);
}

std::string quote_string(std::string_view text) { return quote(text, '\''); }

}  // namespace bergy::sql
