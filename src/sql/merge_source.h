#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/query.h"

namespace bergy::sql {

// The column that numbers the rows of a stored source.
inline constexpr std::string_view kSourceRow = "bergy_row";

// The rows that a MERGE takes from its USING clause. They are computed once and kept in DuckDB, so
// that their keys can be looked at before the target is read.
class MergeSource {
 public:
  // `table` is what follows USING, and `with` the WITH clause that it may need.
  MergeSource(Query& query, const SqlText& with, const SqlText& table, std::string alias);

  const std::string& alias() const { return alias_; }
  // For a FROM clause.
  std::string sql() const;
  // In any letter case; null when there is none.
  const EngineField* find(std::string_view column) const;
  std::vector<std::string> column_names() const;

  // Has `target` leave out files and rows that the condition `on` cannot join to a source row.
  void narrow(TableScan& target, const std::string& target_alias, const Tokens& on) const;

 private:
  int64_t count(const std::string& aggregate) const;
  std::shared_ptr<const KeySieve> sieve_of(const EngineField& key, const Field& column) const;
  Predicate values_of(const EngineField& key, const Field& column) const;
  bool compares_text_by_bytes() const;

  Query& query_;
  std::string alias_;
  std::vector<EngineField> columns_;
};

}  // namespace bergy::sql
