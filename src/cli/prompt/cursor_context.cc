#include "cli/prompt/cursor_context.h"

#include "bergy/sql.h"
#include "sql/tokenizer.h"

namespace bergy::cli {
namespace {

using sql::Token;
using sql::TokenKind;
using sql::Tokens;
using Wanted = CursorContext::Wanted;

constexpr std::string_view kBeforeRelation =
    "FROM JOIN INTO OVERWRITE UPDATE USING TABLE VIEW EXISTS TRUNCATE DESCRIBE EXTENDED SUMMARIZE "
    "TBLPROPERTIES";
constexpr std::string_view kAfterRelations = "WHERE GROUP HAVING QUALIFY ORDER LIMIT SELECT SET (";

// Of the first statement, which may be unfinished.
Tokens tokens_of(const sql::Source& source) {
  sql::Tokenizer tokenizer(source);
  Tokens tokens;
  for (Token token = tokenizer.next(); token.kind != TokenKind::End && !token.is(";");
       token = tokenizer.next()) {
    tokens.push_back(token);
  }
  return tokens;
}

bool relation_follows(const Tokens& tokens, size_t index) {
  if (!tokens[index].is(",")) {
    return tokens[index].is_any(kBeforeRelation) || (index == 0 && tokens[0].is("DESC"));
  }
  while (index > 0 && !tokens[index].is("FROM") && !tokens[index].is_any(kAfterRelations)) --index;
  return tokens[index].is("FROM");
}

// After the first `count` tokens.
Wanted wanted_after(const Tokens& tokens, size_t count) {
  if (count == 0) return Wanted::Statement;
  const Token& last = tokens[count - 1];
  if (last.is("CALL")) return Wanted::Procedure;
  if (last.is_any("USE NAMESPACE SCHEMA DATABASE") || (tokens[0].is("SHOW") && last.is("IN"))) {
    return Wanted::Namespace;
  }
  return relation_follows(tokens, count - 1) ? Wanted::Relation : Wanted::Other;
}

std::vector<CursorContext::Mention> relations_in(const Tokens& tokens) {
  std::vector<CursorContext::Mention> found;
  const auto is_name = [&](size_t at) { return at < tokens.size() && tokens[at].is_name(); };
  const auto is = [&](size_t at, const char* word) {
    return at < tokens.size() && tokens[at].is(word);
  };
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (!is_name(index + 1) || !relation_follows(tokens, index)) continue;
    size_t at = index + 1;
    std::vector<std::string> name{tokens[at++].value()};
    for (; is(at, ".") && is_name(at + 1); at += 2) name.push_back(tokens[at + 1].value());
    if (is(at, "AS")) ++at;
    // A keyword that is taken for an alias does no harm, since nobody types a dot after it.
    std::string alias = is_name(at) ? tokens[at].value() : name.back();
    found.push_back({.name = std::move(name), .alias = std::move(alias)});
  }
  return found;
}

}  // namespace

std::optional<CursorContext> context_at(std::string_view text, size_t cursor) {
  const size_t begin = complete_statements_length(text.substr(0, cursor));
  const sql::Source before{.text = text.substr(begin, cursor - begin)};
  Tokens tokens = tokens_of(before);
  const char* const end = text.data() + cursor;
  const char* const after_tokens =
      tokens.empty() ? before.text.data() : tokens.back().text.data() + tokens.back().text.size();
  // A semicolon ends nothing in a comment.
  if (complete_statements_length(std::string(after_tokens, end) + ';') == 0) return std::nullopt;

  CursorContext context{.start = cursor};
  if (!tokens.empty() && after_tokens == end && tokens.back().kind != TokenKind::Symbol) {
    const Token& last = tokens.back();
    const bool opens_name = last.kind == TokenKind::Unclosed && last.text.find_first_of("\"`") == 0;
    if (!last.is_name() && !opens_name) return std::nullopt;
    context.start -= last.text.size();
    context.typed = opens_name ? std::string(last.text.substr(1)) : last.value();
    tokens.pop_back();
  }
  size_t count = tokens.size();
  for (; count >= 2 && tokens[count - 1].is(".") && tokens[count - 2].is_name(); count -= 2) {
    context.qualifier.insert(context.qualifier.begin(), tokens[count - 2].value());
  }
  context.wanted = wanted_after(tokens, count);

  // The unfinished part is left out, since its open quote would swallow the rest.
  const std::string rest = std::string(text.substr(begin, context.start - begin)) + "0 " +
                           std::string(text.substr(cursor));
  const sql::Source statement{.text = rest};
  context.relations = relations_in(tokens_of(statement));
  return context;
}

}  // namespace bergy::cli
