#include "sql/assignment.h"

#include <arrow/array.h>

#include "base/plural.h"
#include "data/arrow_types.h"
#include "sql/casts.h"
#include "sql/result_arrays.h"
#include "sql/translation.h"

namespace bergy::sql {
namespace {

// A query shows these types as others, so a column that it only passes on gets its own back.
void restore_scanned_type(Field& field, const Field& scanned) {
  using enum TypeKind;
  const TypeKind kind = scanned.type.kind;
  const bool shows_as_binary = kind == Geometry || kind == Geography;
  if ((field.type.kind == TimestampNs && kind == TimestampTzNs) ||
      (field.type.kind == Binary && shows_as_binary)) {
    field.type = scanned.type;
  }
  if (field.type.kind != kind) return;
  for (Field& child : field.type.fields) {
    const auto same = std::ranges::find(scanned.type.fields, child.name, &Field::name);
    if (same != scanned.type.fields.end()) restore_scanned_type(child, *same);
  }
}

// The type of the commonest expressions, which spares asking DuckDB about each of many rows.
std::optional<EngineType> obvious_type(const Tokens& cell) {
  if (cell.size() == 1 && cell[0].is("NULL")) return EngineType{.id = duckdb_type::Null};
  if (cell.size() > 2 || cell.back().kind != TokenKind::String) return std::nullopt;
  if (cell.size() == 1) return EngineType{.id = duckdb_type::Varchar};
  if (cell[0].is("TIMESTAMP")) return EngineType{.id = duckdb_type::Timestamp};
  if (cell[0].is("TIMESTAMPTZ")) return EngineType{.id = duckdb_type::TimestampTz};
  return std::nullopt;
}

std::optional<Value> plain_constant(const Tokens& expression, TypeKind kind) {
  const Token& first = expression[0];
  const bool is_alone = expression.size() == 1;
  if (kind == TypeKind::Long) return parse_integer(text_of(expression));
  if (kind == TypeKind::Boolean && is_alone && first.is_any("TRUE FALSE")) return first.is("TRUE");
  if (kind == TypeKind::String && is_alone && first.text.starts_with('\'')) return first.value();
  return std::nullopt;
}

}  // namespace

void check_count(const Token& place, size_t given, std::span<const Field> columns) {
  if (given == columns.size()) return;
  std::vector<std::string> names;
  for (const Field& column : columns) names.push_back(column.name);
  fail_at(
      place,
      format_text("expected {} in a row but found {}", count_of(columns.size(), "value"), given),
      format_text("The columns are {}.", join(names, ", ")));
}

Cell make_cell(const Field& column, const Tokens& expression, SqlText sql) {
  if (expression.empty()) return {.column = &column};
  return {&column, expression[0], std::move(sql), obvious_type(expression)};
}

void find_types(Query& query, std::span<Cell> cells, const SqlText& with, const SqlText& from) {
  std::vector<Cell*> asked;
  SqlText question = SqlText() << with << " SELECT ";
  for (Cell& cell : cells) {
    if (cell.type || cell.sql.empty() || is_plain_cast(cell.column->type)) continue;
    question << "(" << cell.sql << "), ";
    asked.push_back(&cell);
  }
  if (asked.empty()) return;
  const std::vector<EngineField> answers = query.engine().describe(question << from);
  for (size_t i = 0; i < std::min(asked.size(), answers.size()); ++i) {
    asked[i]->type = answers[i].type;
  }
}

SqlText cast_cell(const Cell& cell) {
  const Field& column = *cell.column;
  if (cell.sql.empty()) return SqlText(literal_sql(column.type, column.write_default));
  SqlText sql;
  const EngineType type = cell.type.value_or({});
  if (is_plain_cast(type, column.type)) {
    sql.from(cell.place, column.name) << "CAST((" << cell.sql;
    return sql << ") AS " << engine_type_name(column.type) << ")";
  }
  const std::string cast = with_place(cell.place, [&] { return cast_sql("given", type, column); });
  // The lambda gives the value a name, so that it is computed once.
  sql << "list_transform([(" << cell.sql;
  return sql.from(cell.place, column.name) << ")], lambda given: " << cast << ")[1]";
}

RowSource prepare_source(Query& query, const Tokens& tokens,
                         const std::optional<Identifier>& defined_view) {
  const Token& first = tokens[0];
  if (!first.is_any("( SELECT WITH FROM VALUES TABLE PIVOT UNPIVOT SUMMARIZE DESCRIBE")) {
    Cursor(tokens).fail_expected("a query");
  }
  RowSource source{.sql = translate(query, tokens, defined_view), .place = first};
  source.columns = query.engine().describe(source.sql);
  return source;
}

std::vector<Field> infer_columns(Query& query, const RowSource& source, int format_version) {
  std::vector<Field> columns;
  for (const EngineField& column : source.columns) {
    columns.push_back(to_iceberg(column, format_version));
    if (format_version < first_format_version(TypeKind::Geometry)) continue;
    for (const auto& [id, scan] : query.engine().scans().scans()) {
      const Field* scanned = scan->schema().find(ColumnPath{column.name});
      if (scanned != nullptr) restore_scanned_type(columns.back(), *scanned);
    }
  }
  return columns;
}

SqlText assign(const RowSource& source, std::span<const Field> columns) {
  check_count(source.place, source.columns.size(), columns);
  SqlText sql("SELECT ");
  std::vector<std::string> names;
  for (size_t i = 0; i < columns.size(); ++i) {
    names.push_back(format_text("given{}", i));
    sql.from(source.place, columns[i].name)
        << cast_sql(names.back(), source.columns[i].type, columns[i]) << " AS assigned, ";
  }
  sql.from(source.place) << "FROM (" << source.sql << ") AS source(" << join(names, ", ") << ")";
  return sql;
}

std::optional<std::vector<ValuesRow>> split_values(const Tokens& tokens) {
  Cursor in(tokens);
  if (!in.accept("VALUES")) return std::nullopt;
  std::vector<ValuesRow> rows;
  do {
    ValuesRow& row = rows.emplace_back(in.peek());
    in.expect("(");
    do {
      row.cells.push_back(in.value());
    } while (in.accept(",") && !in.at(")"));
    in.expect(")");
  } while (in.accept(",") && !in.at_end());
  if (!in.at_end()) return std::nullopt;
  return rows;
}

SqlText assign(Query& query, std::span<const ValuesRow> rows, std::span<const Field> columns) {
  std::vector<Cell> cells;
  for (const ValuesRow& row : rows) {
    check_count(row.place, row.cells.size(), columns);
    for (size_t i = 0; i < columns.size(); ++i) {
      cells.push_back(make_cell(columns[i], row.cells[i], translate(query, row.cells[i])));
    }
  }
  find_types(query, cells);
  SqlText sql("VALUES (");
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i > 0) sql << (i % columns.size() == 0 ? "), (" : ", ");
    sql << cast_cell(cells[i]);
  }
  sql << ")";
  return sql;
}

BatchReader read_assigned(Query& query, const SqlText& sql, std::vector<Field> columns) {
  const std::shared_ptr<arrow::Schema> schema = to_arrow(Schema{.fields = std::move(columns)});
  return make_reader(schema, [rows = query.run(sql), schema]() -> Batch {
    const Batch given = next_batch(*rows);
    if (!given) return nullptr;
    Batch batch = retype(*given, schema);
    refuse_infinite_times(*batch);
    return batch;
  });
}

Value evaluate(Query& query, const Tokens& expression, const Field& column) {
  if (auto value = plain_constant(expression, column.type.kind)) return *std::move(value);
  return with_place(expression[0], [&] {
    const std::vector<ValuesRow> rows{{.place = expression[0], .cells = {expression}}};
    const std::vector<Field> columns{column};
    const BatchReader reader = read_assigned(query, assign(query, rows, columns), columns);
    return value_at(column.type, *next_batch(*reader)->column(0), 0);
  });
}

int64_t evaluate_time_ms(Query& query, const Tokens& expression) {
  using enum duckdb_type;
  const SqlText moment = translate(query, expression);
  const duckdb_type type = query.engine().describe(SqlText("SELECT ") << moment)[0].type.id;
  const bool is_seconds = std::ranges::contains(std::array{Integer, BigInt, Decimal, Double}, type);
  // Milliseconds are rounded down, so that a moment never comes after the one that was given.
  SqlText sql("SELECT epoch_us(");
  sql.from(expression[0]) << (is_seconds ? "to_timestamp(" : "CAST(") << moment
                          << (is_seconds ? "))" : " AS TIMESTAMPTZ))");
  const Value microseconds =
      value_at({.kind = TypeKind::Long}, *next_batch(*query.run(sql))->column(0), 0);
  if (microseconds.is_null()) fail_at(expression[0], "this time is null or infinite");
  const int64_t count = std::get<int64_t>(microseconds);
  return (count / 1000) - (count % 1000 < 0 ? 1 : 0);
}

}  // namespace bergy::sql
