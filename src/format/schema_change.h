#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "format/table_update.h"

namespace bergy {

// Where a column goes among its siblings.
struct ColumnPosition {
  enum class Kind : uint8_t { Last, First, After, Before };
  Kind kind = Kind::Last;
  std::string sibling;
};

// `field`'s ids are ignored. A required column needs an initial default.
struct AddColumn {
  ColumnPath parent;  // Empty for the top level.
  Field field;
  ColumnPosition position;
};

// clang-format off
struct DropColumn { ColumnPath column; };
struct RenameColumn { ColumnPath column; std::string name; };
struct MoveColumn { ColumnPath column; ColumnPosition position; };
struct WidenColumn { ColumnPath column; Type type; };
// Making an optional column required is refused: stored rows may hold nulls.
struct SetColumnRequired { ColumnPath column; bool required; };
struct SetColumnDoc { ColumnPath column; std::string doc; };
// A value of the column's type; null removes the default.
struct SetColumnDefault { ColumnPath column; Value write_default; };
struct SetIdentifierFields { std::vector<ColumnPath> columns; };
// Adds the columns that the table lacks as optional, and widens those that `schema` has wider.
struct UnionByName { Schema schema; };
// clang-format on

using SchemaChange =
    std::variant<AddColumn, DropColumn, RenameColumn, MoveColumn, WidenColumn, SetColumnRequired,
                 SetColumnDoc, SetColumnDefault, SetIdentifierFields, UnionByName>;

// The updates that make `changes`, in turn, to the current schema, and keep the name mapping and
// the properties that name columns in step. None when nothing changes. An unsafe change throws
// `InvalidArgument` with the reason.
TableUpdates evolve_schema(const TableMetadata& table, std::span<const SchemaChange> changes);

}  // namespace bergy
