#include "sql/assignment.h"
#include "sql/execute.h"
#include "sql/results.h"
#include "sql/row_query.h"

namespace bergy::sql {
namespace {

// The stored rows that the statement reads, through its target or through any subquery.
Predicate rows_read(Query& query, const TableScan& target) {
  std::vector<Predicate> read;
  for (const auto& [id, scan] : query.engine().scans().scans()) {
    if (scan->follows_same_branch(target)) read.push_back(scan->needed_rows());
  }
  return any_of(std::move(read));
}

SqlResult report(RowCommand command, const RowsResult& result, const WriteTarget& target) {
  const std::string name = target.describe();
  switch (command) {
    case RowCommand::Delete:
      return {.status = format_text("Deleted {} from {}", count_rows(result.deleted_rows), name)};
    case RowCommand::Update:
      return {.status = format_text("Updated {} in {}", count_rows(result.updated_rows), name)};
    case RowCommand::Merge: break;
  }
  return {.status = format_text("Merged into {}: {} inserted, {} updated, {} deleted", name,
                                result.inserted_rows, result.updated_rows, result.deleted_rows)};
}

SqlResult change_by_query(Query& query, const ChangeRows& statement) {
  WriteTarget target = query.session().write_target(statement.table);
  RowQuery made = make_row_query(query, statement);
  made.changes.rows = read_assigned(query, made.sql, made.result_columns);
  made.changes.where = rows_read(query, *made.target);
  return report(statement.command, target.table.change_rows(made.changes, target.options), target);
}

}  // namespace

SqlResult execute(Query& query, const ChangeRows& statement) {
  Session& session = query.session();
  if (session.is_temporary(statement.table)) {
    return execute(query, EngineStatement{statement.whole});
  }
  WriteTarget target = session.write_target(statement.table);
  if (statement.command == RowCommand::Delete) {
    if (const std::optional<Predicate> where = deleted_rows(query, statement)) {
      return report(statement.command, target.table.delete_rows(*where, target.options), target);
    }
  }
  return query.rerun_on_conflict(target.table, [&] { return change_by_query(query, statement); });
}

SqlResult execute(Query& query, const Begin& statement) {
  query.session().begin(statement.isolation);
  const bool is_serializable = statement.isolation == Isolation::Serializable;
  return {.status =
              format_text("Began a {} transaction", is_serializable ? "serializable" : "snapshot")};
}

SqlResult execute(Query& query, const Commit& /*statement*/) {
  query.session().end_transaction().commit();
  return {.status = "Committed"};
}

SqlResult execute(Query& query, const Rollback& /*statement*/) {
  query.session().end_transaction().rollback();
  return {.status = "Rolled back"};
}

}  // namespace bergy::sql
