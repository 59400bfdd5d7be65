#pragma once

#include "sql/statements.h"

namespace bergy::sql {

// `tokens` are one statement, and not empty.
Statement parse_statement(const Tokens& tokens);

// Each of these goes on after the word that it is named for.
Statement parse_create(Cursor& in);
Statement parse_replace_table(Cursor& in);
Statement parse_alter(Cursor& in);
ChangeRows parse_truncate(Cursor& in);

// Starts at DELETE, UPDATE or MERGE. What `in` has passed is the WITH clause.
ChangeRows parse_row_change(Cursor& in);

// TABLE, VIEW, or NAMESPACE and its synonyms.
std::optional<ObjectKind> accept_object_kind(Cursor& in);

// What follows a column's name: its type, NOT NULL, DEFAULT and COMMENT.
ColumnDefinition parse_column_definition(Cursor& in, std::string name);

}  // namespace bergy::sql
