#pragma once

#include <string>
#include <vector>

#include "bergy/sql.h"
#include "sql/query.h"
#include "sql/statements.h"

// Runs each kind of statement. A result's stream lives as long as `query`.
namespace bergy::sql {

// execute_query.cc
SqlResult execute(Query& query, const EngineStatement& statement);
SqlResult execute(Query& query, const Explain& statement);
SqlResult execute(Query& query, const Set& statement);
SqlResult execute(Query& query, const Use& statement);

// execute_insert.cc
SqlResult execute(Query& query, const Insert& statement);

// execute_rows.cc
SqlResult execute(Query& query, const ChangeRows& statement);
SqlResult execute(Query& query, const Begin& statement);
SqlResult execute(Query& query, const Commit& statement);
SqlResult execute(Query& query, const Rollback& statement);

// execute_define.cc
SqlResult execute(Query& query, const CreateTable& statement);
SqlResult execute(Query& query, const CreateView& statement);
SqlResult execute(Query& query, const CreateNamespace& statement);
SqlResult execute(Query& query, const Drop& statement);
SqlResult execute(Query& query, const Rename& statement);
SqlResult execute(Query& query, const AlterProperties& statement);
// The value of a DEFAULT clause; null without one.
Value evaluate_default(Query& query, const Tokens& expression, const Field& column);

// execute_alter.cc
SqlResult execute(Query& query, const AlterColumns& statement);
SqlResult execute(Query& query, const DropIdentifierFields& statement);
SqlResult execute(Query& query, const AlterPartitioning& statement);
SqlResult execute(Query& query, const AlterWriteOrder& statement);
SqlResult execute(Query& query, const AlterLocation& statement);
SqlResult execute(Query& query, const CreateRef& statement);
SqlResult execute(Query& query, const DropRef& statement);

// execute_show.cc
SqlResult execute(Query& query, const ShowCurrentNamespace& statement);
SqlResult execute(Query& query, const ShowObjects& statement);
SqlResult execute(Query& query, const ShowProperties& statement);
SqlResult execute(Query& query, const ShowCreate& statement);
SqlResult execute(Query& query, const DescribeRelation& statement);
SqlResult execute(Query& query, const DescribeNamespace& statement);

// execute_call.cc
SqlResult execute(Query& query, const Call& statement);

}  // namespace bergy::sql
