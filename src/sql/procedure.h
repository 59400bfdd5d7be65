#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/query.h"
#include "sql/results.h"
#include "sql/statements.h"

namespace bergy::sql {

struct Parameter {
  std::string_view name;
  bool required = true;
};

// For `Parameter::required`.
inline constexpr bool kOptional = false;

// The arguments of one call, evaluated when asked for. One that is absent or NULL gives nothing;
// for a required one that throws, so its value may be taken unchecked.
class Arguments {
 public:
  Arguments(Query& query, const Call& call, const std::vector<Parameter>& parameters);

  Session& session() const { return query_.session(); }
  Query& query() const { return query_; }

  std::optional<std::string> text(std::string_view parameter) const;
  std::optional<int64_t> integer(std::string_view parameter) const;
  std::optional<bool> boolean(std::string_view parameter) const;
  std::optional<int64_t> time_ms(std::string_view parameter) const;
  // From Spark's map('key', 'value', ...) or one of DuckDB's.
  Properties map(std::string_view parameter) const;
  // From Spark's array('a', ...) or one of DuckDB's lists.
  std::vector<std::string> texts(std::string_view parameter) const;
  // Of a parameter that holds a dotted name. It must be required, or known to have a value.
  Name name(std::string_view parameter) const;
  Table table() const { return session().table(name("table")); }

 private:
  struct Given {
    const Tokens* expression;
    bool required;
  };

  const Given* find(std::string_view parameter) const;
  Value value(std::string_view parameter, Type type) const;

  Query& query_;
  std::map<std::string_view, Given> given_;
};

struct Procedure {
  std::string_view name;
  std::vector<Parameter> parameters;
  std::vector<ResultColumn> columns;
  Rows (*run)(const Arguments&);
};

// Between them, everything that `CALL system.NAME(...)` can run.
const std::vector<Procedure>& procedures();
const std::vector<Procedure>& maintenance_procedures();
const std::vector<Procedure>& catalog_procedures();

}  // namespace bergy::sql
