#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/tokenizer.h"

namespace bergy::sql {

// SQL for DuckDB that remembers where each piece came from, so that an error in it can point at
// what the user wrote.
class SqlText {
 public:
  struct Origin {
    size_t offset = 0;
    Token place;
    std::string column;  // The column that this piece makes a value for.
  };

  SqlText() = default;
  explicit SqlText(std::string_view text) : text_(text) {}

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  // Of the piece that holds the byte at `offset`; null when it has none.
  const Origin* origin(size_t offset) const;

  // What is added next stands for `place`.
  SqlText& from(const Token& place, std::string column = "");
  SqlText& operator<<(std::string_view text);
  // In DuckDB's spelling.
  SqlText& operator<<(const Token& token);
  SqlText& operator<<(const SqlText& other);
  // Puts `text` in the place of `length` bytes that lie within one piece.
  void replace(size_t offset, size_t length, std::string_view text);
  // To the call that the text ends with.
  void add_argument(std::string_view argument) {
    text_.insert(text_.rfind(')'), ", " + std::string(argument));
  }

 private:
  std::string text_;
  std::vector<Origin> origins_;
};

std::string quote_name(std::string_view name);
// Quoted only when it is more than letters, digits and underscores.
std::string readable_name(std::string_view name);
std::string quote_string(std::string_view text);

}  // namespace bergy::sql
