#include "sql/row_query.h"

#include <algorithm>

#include "sql/assignment.h"
#include "sql/casts.h"
#include "sql/merge_source.h"
#include "sql/pruning_hints.h"
#include "sql/translation.h"

// The names that the query makes up start with bergy_, since a user's expression can see them.
namespace bergy::sql {
namespace {

// A statement's parts as DuckDB's SQL.
class Parts {
 public:
  // They are translated where they would stand in `WITH ... SELECT expressions FROM tables`.
  Parts(Query& query, const ChangeRows& statement) {
    add(statement.with);
    add_words({"SELECT"});
    add_expression(statement.on);
    for (const WhenClause& clause : statement.clauses) {
      add_expression(clause.condition);
      for (const Tokens& value : clause.values) add_expression(value);
    }
    add_words({"FROM"});
    add(statement.target);
    add_words({","});
    add(statement.source);
    translated_ = translate_pieces(query, pieces_, index_.at(&statement.target));
  }

  // Of one of the statement's own members.
  const TranslatedPiece& operator[](const Tokens& part) const {
    return translated_[index_.at(&part)];
  }

 private:
  void add(const Tokens& part) {
    index_[&part] = pieces_.size();
    pieces_.push_back(part);
  }

  void add_words(std::initializer_list<std::string_view> words) {
    Tokens& piece = pieces_.emplace_back();
    for (const std::string_view word : words) {
      piece.push_back(
          {.kind = word.size() > 1 ? TokenKind::Word : TokenKind::Symbol, .text = word});
    }
  }

  void add_expression(const Tokens& part) {
    add_words({"("});
    add(part);
    add_words({")", ","});
  }

  std::vector<Tokens> pieces_;
  std::map<const Tokens*, size_t> index_;
  std::vector<TranslatedPiece> translated_;
};

const TranslatedPiece& checked_target(const Parts& parts, const ChangeRows& statement) {
  const TranslatedPiece& target = parts[statement.target];
  if (!target.scan) {
    fail_at(statement.table.place, "a WITH query cannot be changed",
            "If this is a table's name and a keyword too, put it in double quotes.");
  }
  for (const char* column : {"_file", "_pos"}) {
    if (std::ranges::contains(target.scan->hidden_columns(), column)) continue;
    fail_at(statement.table.place,
            format_text("the table's column '{}' hides where its rows are stored", column),
            "Rename the column.", ErrorKind::Unsupported);
  }
  return target;
}

class RowQueryMaker {
 public:
  RowQueryMaker(Query& query, const ChangeRows& statement)
      : query_(query),
        statement_(statement),
        parts_(query, statement),
        target_(checked_target(parts_, statement)),
        with_(parts_[statement.with].sql),
        made_{.result_columns = {{.name = "_file", .type = {TypeKind::String}},
                                 {.name = "_pos", .type = {TypeKind::Long}},
                                 {.name = "clause", .type = {TypeKind::Int}}},
              .changes = {.command = statement.command},
              .target = target_.scan} {}

  RowQuery make() && {
    if (statement_.command == RowCommand::Merge) store_source();
    for (const WhenClause& clause : statement_.clauses) bind(clause);
    // A matched row that no clause takes must still have one match at most.
    if (has(Match::Both)) made_.changes.clauses.push_back({.action = RowAction::Keep});

    SqlText& sql = made_.sql;
    sql << with_ << " SELECT bergy_file, bergy_pos, bergy_change.* FROM (";
    sql << (source_ ? merged_rows() : chosen_rows(Match::TargetOnly, place(), target_.sql));
    sql << ") AS changes(bergy_file, bergy_pos, bergy_change)";
    made_.result_columns.append_range(value_columns_);
    return std::move(made_);
  }

 private:
  const Schema& schema() const { return target_.scan->schema(); }

  std::vector<size_t> clauses_for(Match match) const {
    std::vector<size_t> found;
    for (size_t i = 0; i < statement_.clauses.size(); ++i) {
      if (statement_.clauses[i].match == match) found.push_back(i);
    }
    return found;
  }

  bool has(Match match) const { return !clauses_for(match).empty(); }

  std::string place() const {
    return format_text("{0}._file, {0}._pos", quote_name(target_.alias));
  }

  // The tables whose columns a clause may use.
  SqlText tables_for(Match match) const {
    if (match == Match::TargetOnly) return target_.sql;
    if (match == Match::SourceOnly) return SqlText(source_->sql());
    return SqlText(source_->sql())
           << " JOIN " << target_.sql << " ON (" << parts_[statement_.on].sql << ")";
  }

  void store_source() {
    const TranslatedPiece& given = parts_[statement_.source];
    source_.emplace(query_, with_, given.sql,
                    given.alias.empty() ? statement_.source_name : given.alias);
    if (equals_ignoring_case(source_->alias(), target_.alias)) {
      fail_at(statement_.source[0],
              format_text("the source and the target are both called '{}'", target_.alias),
              "Give one of them an alias.");
    }
    if (has(Match::TargetOnly)) return;
    source_->narrow(*target_.scan, target_.alias, statement_.on);
  }

  const Field& assigned_field(const Name& name) const {
    ColumnPath path = name.parts;
    const std::vector<std::string>& table = statement_.table.parts;
    for (const ColumnPath& qualifier : {table, ColumnPath{target_.alias}}) {
      if (path.size() <= qualifier.size()) continue;
      const auto rest = path.begin() + std::ssize(qualifier);
      if (!std::equal(path.begin(), rest, qualifier.begin(), equals_ignoring_case)) continue;
      if (schema().find(path) == nullptr || schema().find({rest, path.end()}) != nullptr) {
        path.erase(path.begin(), rest);
        break;
      }
    }
    return with_place(name.place, [&]() -> const Field& { return schema().field(path); });
  }

  // The place of `field` among the values that the query gives.
  size_t value_number(const Field& field) {
    const auto found = std::ranges::find(value_columns_, field.id, &Field::id);
    if (found != value_columns_.end()) return static_cast<size_t>(found - value_columns_.begin());
    ColumnPath& path = made_.changes.columns.emplace_back();
    for (const Field* step : schema().ancestry(field.id)) path.push_back(step->name);
    Field& column = value_columns_.emplace_back(field);
    column.name = schema().name_of(field.id);
    column.required = false;
    return value_columns_.size() - 1;
  }

  Cell copied_cell(const WhenClause& clause, const Field& column) const {
    const EngineField* given = source_->find(column.name);
    if (given == nullptr) {
      const std::string nearest = suggest_nearest(column.name, source_->column_names());
      fail_at(
          clause.place,
          format_text("* needs every column of the table, and the source has no '{}'", column.name),
          nearest.empty() ? "Name the columns to set." : nearest, ErrorKind::NotFound);
    }
    return {.column = &column,
            .place = clause.place,
            .sql = SqlText(quote_name(source_->alias()) + "." + quote_name(given->name)),
            .type = given->type};
  }

  std::vector<Cell> cells_of(const WhenClause& clause) const {
    std::vector<Cell> cells;
    if (clause.action == RowAction::Delete) return cells;
    std::vector<const Field*> columns;
    for (const Name& name : clause.columns) columns.push_back(&assigned_field(name));
    if (columns.empty()) {
      for (const Field& column : schema().fields) columns.push_back(&column);
    }
    if (!clause.copies_source) {
      std::vector<Field> listed;
      for (const Field* column : columns) listed.push_back(*column);
      check_count(clause.place, clause.values.size(), listed);
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      cells.push_back(clause.copies_source
                          ? copied_cell(clause, *columns[i])
                          : make_cell(*columns[i], clause.values[i], parts_[clause.values[i]].sql));
    }
    find_types(query_, cells, with_, SqlText(" FROM ") << tables_for(clause.match));
    return cells;
  }

  void bind(const WhenClause& clause) {
    RowClause& bound = made_.changes.clauses.emplace_back(clause.action);
    std::map<size_t, SqlText>& values = values_.emplace_back();
    for (Cell cell : cells_of(clause)) {
      bound.assigns.push_back(value_number(*cell.column));
      cell.column = &value_columns_[bound.assigns.back()];
      values[bound.assigns.back()] = cast_cell(cell);
    }
  }

  // A struct of the clause's number and a value for each column.
  SqlText change_by(size_t clause) const {
    SqlText sql(format_text("struct_pack(clause := {}", clause));
    for (size_t i = 0; i < value_columns_.size(); ++i) {
      sql << format_text(", v{} := ", i);
      if (clause < values_.size() && values_[clause].contains(i)) {
        sql << values_[clause].at(i);
      } else {
        sql << literal_sql(value_columns_[i].type, {});
      }
    }
    return sql << ")";
  }

  const SqlText& condition_of(size_t clause) const {
    return parts_[statement_.clauses[clause].condition].sql;
  }

  // Only the first clause that applies is computed, so a condition can guard against an error.
  SqlText first_change(std::span<const size_t> clauses, const SqlText& otherwise) const {
    if (condition_of(clauses[0]).empty()) return change_by(clauses[0]);
    SqlText sql("CASE");
    for (const size_t clause : clauses) {
      if (condition_of(clause).empty()) return sql << " ELSE " << change_by(clause) << " END";
      sql << " WHEN (" << condition_of(clause) << ") THEN " << change_by(clause);
    }
    return sql << " ELSE " << otherwise << " END";
  }

  // A lone condition goes into WHERE, where it prunes.
  SqlText chosen_rows(Match match, const std::string& place, const SqlText& from) const {
    const std::vector<size_t> clauses = clauses_for(match);
    if (clauses.size() > 1) {
      return SqlText("FROM (SELECT " + place + ", ")
             << first_change(clauses, SqlText("NULL")) << " AS bergy_change FROM " << from
             << ") WHERE bergy_change IS NOT NULL";
    }
    SqlText sql = SqlText("SELECT " + place + ", ") << change_by(clauses[0]) << " FROM " << from;
    if (!condition_of(clauses[0]).empty()) sql << " WHERE (" << condition_of(clauses[0]) << ")";
    return sql;
  }

  SqlText matched_pairs() const {
    const std::string target = quote_name(target_.alias);
    SqlText sql(format_text("SELECT {}.{}", quote_name(source_->alias()), kSourceRow));
    if (has(Match::Both) || has(Match::TargetOnly)) {
      sql << format_text(", {0}._file AS bergy_file, {0}._pos AS bergy_pos", target);
    }
    if (has(Match::Both)) {
      sql << ", " << first_change(clauses_for(Match::Both), change_by(values_.size()))
          << " AS bergy_change";
    }
    return sql << " FROM " << tables_for(Match::Both);
  }

  // ON is evaluated once, in an inner join: DuckDB runs many outer joins as nested loops. Each
  // other kind of clause then sees only the columns of its own side.
  SqlText merged_rows() const {
    std::vector<SqlText> kinds;
    if (has(Match::Both)) {
      // As in Spark, a row may be matched twice if all that a match can do is delete it.
      const WhenClause& first = statement_.clauses[clauses_for(Match::Both)[0]];
      const bool always_deletes = first.action == RowAction::Delete && first.condition.empty();
      kinds.emplace_back(
          format_text("SELECT {}bergy_file, bergy_pos, bergy_change FROM bergy_pairs",
                      always_deletes ? "DISTINCT " : ""));
    }
    if (has(Match::SourceOnly)) {
      const SqlText from(
          format_text("{} ANTI JOIN bergy_pairs USING ({})", source_->sql(), kSourceRow));
      kinds.push_back(chosen_rows(Match::SourceOnly, "NULL::VARCHAR, NULL::BIGINT", from));
    }
    if (has(Match::TargetOnly)) {
      SqlText from = target_.sql;
      from << format_text(
          " ANTI JOIN bergy_pairs ON {0}._pos = bergy_pos AND {0}._file = bergy_file",
          quote_name(target_.alias));
      kinds.push_back(chosen_rows(Match::TargetOnly, place(), from));
    }
    SqlText sql(kinds.size() > 1 ? "WITH bergy_pairs AS MATERIALIZED (" : "WITH bergy_pairs AS (");
    sql << matched_pairs() << ") ";
    for (size_t i = 0; i < kinds.size(); ++i) sql << (i > 0 ? " UNION ALL " : "") << kinds[i];
    return sql;
  }

  Query& query_;
  const ChangeRows& statement_;
  Parts parts_;
  const TranslatedPiece& target_;
  const SqlText& with_;
  std::optional<MergeSource> source_;
  std::vector<Field> value_columns_;
  // For each clause, the SQL of the values that it assigns, by their number.
  std::vector<std::map<size_t, SqlText>> values_;
  RowQuery made_;
};

}  // namespace

RowQuery make_row_query(Query& query, const ChangeRows& statement) {
  return RowQueryMaker(query, statement).make();
}

std::optional<Predicate> deleted_rows(Query& query, const ChangeRows& statement) {
  if (!statement.with.empty()) return std::nullopt;
  const Tokens& condition = statement.clauses[0].condition;
  if (condition.empty()) return Predicate();
  const Parts parts(query, statement);
  const TranslatedPiece& target = parts[statement.target];
  if (!target.scan) return std::nullopt;
  return exact_filter(query.engine(), *target.scan,
                      SqlText("SELECT 1 FROM ")
                          << target.sql << " WHERE (" << parts[condition].sql << ")");
}

}  // namespace bergy::sql
