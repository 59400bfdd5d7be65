#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "commit/isolation.h"
#include "format/schema_change.h"
#include "format/spec_change.h"
#include "sql/cursor.h"
#include "table/options.h"
#include "table/row_options.h"

// The statements that Bergy runs. Queries and expressions stay tokens: DuckDB parses them.
namespace bergy::sql {

enum class ObjectKind : uint8_t { Table, View, Namespace };

// A query, or anything else that is DuckDB's own.
struct EngineStatement {
  Tokens tokens;
};

// Which sides of a MERGE a row is on.
enum class Match : uint8_t { Both, SourceOnly, TargetOnly };

// DELETE and UPDATE have one, for the rows of a target without a source.
struct WhenClause {
  Token place;
  Match match = Match::TargetOnly;
  Tokens condition;
  RowAction action = RowAction::Delete;
  bool copies_source = false;  // UPDATE SET * or INSERT *.
  std::vector<Name> columns;   // None for all.
  std::vector<Tokens> values;  // An empty one is DEFAULT.
};

// DELETE, TRUNCATE, UPDATE or MERGE.
struct ChangeRows {
  RowCommand command = RowCommand::Merge;
  Tokens with;
  Name table;
  Tokens target;  // The table with its alias.
  Tokens source;
  std::string source_name;  // If it is not a table or view of the catalog.
  Tokens on;
  std::vector<WhenClause> clauses;
  Tokens whole;  // For DuckDB, when the table is a temporary one.
};

struct Explain {
  Tokens command;  // EXPLAIN and its options.
  Tokens query;
  std::optional<ChangeRows> change;  // In place of the query.
};

struct ColumnDefinition {
  Field field;
  Tokens default_value;
};

struct CreateTable {
  Name name;
  IfExists if_exists = IfExists::Fail;
  bool must_exist = false;
  std::vector<ColumnDefinition> columns;
  std::vector<std::string> partition_by;
  std::string location;
  Properties properties;
  Tokens query;
};

// A column of `PARTITION (...)`. One without a value takes it from the rows.
struct PartitionValue {
  Name column;
  Tokens value;
};

struct Insert {
  Name table;
  bool overwrite = false;
  std::vector<PartitionValue> partition;
  std::vector<Name> columns;
  bool by_name = false;
  Tokens query;  // Empty for DEFAULT VALUES.
  Tokens whole;  // For DuckDB, when the table is a temporary one.
};

struct CreateView {
  struct Column {
    std::string name;
    std::string doc;
  };
  Name name;
  IfExists if_exists = IfExists::Fail;
  std::vector<Column> columns;
  Properties properties;
  Tokens query;
};

struct CreateNamespace {
  Name name;
  bool if_not_exists = false;
  Properties properties;
};

struct Drop {
  ObjectKind kind = ObjectKind::Table;
  Name name;
  bool if_exists = false;
  bool purge = false;
  Tokens whole;  // For DuckDB, when the object is a temporary one.
};

struct Rename {
  ObjectKind kind = ObjectKind::Table;
  Name from;
  Name to;
};

struct AlterProperties {
  ObjectKind kind = ObjectKind::Table;
  Name name;
  Properties set;
  std::vector<std::string> remove;
};

struct ColumnChange {
  SchemaChange change;
  Token place;
  // For `AddColumn` and `SetColumnDefault`.
  Tokens default_value;
  // IF NOT EXISTS of an added column, IF EXISTS of a dropped one.
  bool only_if_needed = false;
};

// clang-format off
struct AlterColumns { Name table; std::vector<ColumnChange> changes; };
struct DropIdentifierFields { Name table; std::vector<Name> columns; };
struct AlterPartitioning { Name table; std::vector<SpecChange> changes; };
// An empty distribution mode stays as it is.
struct AlterWriteOrder { Name table; std::vector<std::string> order_by; std::string distribution; };
struct AlterLocation { Name table; std::string location; };
struct CreateRef { Name table; RefKind kind; std::string name; RefOptions options; };
struct DropRef { Name table; RefKind kind; std::string name; bool if_exists; };

struct Begin { Isolation isolation = Isolation::Serializable; };
struct Commit {};
struct Rollback {};

struct Use { Name name; };
struct ShowCurrentNamespace {};
struct ShowObjects { ObjectKind kind; std::optional<Name> parent; std::string pattern = "*"; };
struct ShowProperties { Name name; std::optional<std::string> key; };
struct ShowCreate { Name name; };
struct DescribeRelation { Name name; bool extended; };
struct DescribeNamespace { Name name; };
// clang-format on

// SET and RESET of a setting that is Bergy's own.
struct Set {
  enum class Action : uint8_t { Show, Assign, Reset };
  Action action = Action::Show;
  std::string key;  // Empty to show all.
  std::string value;
  Token place;
};

struct Call {
  struct Argument {
    std::string name;  // Empty when given by position.
    Token place;
    Tokens value;
  };
  Name procedure;
  std::vector<Argument> arguments;
};

using Statement =
    std::variant<EngineStatement, Explain, CreateTable, Insert, CreateView, CreateNamespace, Drop,
                 Rename, AlterProperties, AlterColumns, DropIdentifierFields, AlterPartitioning,
                 AlterWriteOrder, AlterLocation, CreateRef, DropRef, Use, ShowCurrentNamespace,
                 ShowObjects, ShowProperties, ShowCreate, DescribeRelation, DescribeNamespace, Set,
                 Call, ChangeRows, Begin, Commit, Rollback>;

}  // namespace bergy::sql
