#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sql/query.h"

// Turns what queries and expressions give into values of a table's columns. A value that does not
// fit fails with its column's name.
namespace bergy::sql {

// A query that has been translated and described.
struct RowSource {
  SqlText sql;
  std::vector<EngineField> columns;
  Token place;
};

RowSource prepare_source(Query& query, const Tokens& tokens,
                         const std::optional<Identifier>& defined_view = {});

// The Iceberg columns that hold the source's values, without ids.
std::vector<Field> infer_columns(Query& query, const RowSource& source, int format_version);

// SQL that gives the source's columns, by position, as `columns`.
SqlText assign(const RowSource& source, std::span<const Field> columns);

// Throws unless `given` values make a row of `columns`.
void check_count(const Token& place, size_t given, std::span<const Field> columns);

// An expression on its way into a column.
struct Cell {
  const Field* column = nullptr;
  Token place;
  SqlText sql;  // Empty for DEFAULT.
  std::optional<EngineType> type;
};

// `sql` is the translation of `expression`.
Cell make_cell(const Field& column, const Tokens& expression, SqlText sql);
// Asks DuckDB for the types that the casts depend on, with the cells in `with SELECT cells from`.
void find_types(Query& query, std::span<Cell> cells, const SqlText& with = {},
                const SqlText& from = {});
SqlText cast_cell(const Cell& cell);

// The expressions of one row of VALUES. An empty one is DEFAULT.
struct ValuesRow {
  Token place;
  std::vector<Tokens> cells;
};

// Nothing unless the query is VALUES and its rows alone.
std::optional<std::vector<ValuesRow>> split_values(const Tokens& tokens);

// Each value is cast by itself, so that no row's type spoils another's.
SqlText assign(Query& query, std::span<const ValuesRow> rows, std::span<const Field> columns);

// Runs what `assign` made.
BatchReader read_assigned(Query& query, const SqlText& sql, std::vector<Field> columns);

// A plain string, whole number or boolean of the column's type does not start DuckDB.
Value evaluate(Query& query, const Tokens& expression, const Field& column);

// A time, or seconds since 1970, as milliseconds.
int64_t evaluate_time_ms(Query& query, const Tokens& expression);

}  // namespace bergy::sql
