#include "sql/merge_source.h"

#include <algorithm>

#include "data/arrow_types.h"
#include "sql/assignment.h"

namespace bergy::sql {
namespace {

// Up to this many keys are listed, which also prunes bucket partitions. More give their range.
constexpr size_t kMostListedKeys = 1000;
// DuckDB's join misses the cache for each stored row, and a sieve does not. That pays if it drops
// most rows. It takes about 40 bytes a key.
constexpr int64_t kStoredRowsPerSievedKey = 4;
constexpr int64_t kMemoryPerSievedKey = 80;

using Equality = std::pair<Name, Name>;

// The operands of the outermost ANDs: none, if an OR or a CASE may bind more loosely.
std::vector<Tokens> conjuncts(const Tokens& condition) {
  std::vector<Tokens> found;
  Cursor in(condition);
  size_t start = 0;
  bool in_between = false;
  while (!in.at_end()) {
    if (in.peek().is_any("OR CASE")) return {};
    if (in.peek().opens()) {
      in.bracketed();
      continue;
    }
    if (in.at("AND") && !std::exchange(in_between, false)) {
      found.push_back(in.since(start));
      start = in.position() + 1;
    }
    in_between = in.take().is("BETWEEN") || in_between;
  }
  found.push_back(in.since(start));
  return found;
}

// Each `name = name` that must hold for `condition` to.
std::vector<Equality> equalities(const Tokens& condition) {
  std::vector<Equality> found;
  for (const Tokens& conjunct : conjuncts(condition)) {
    Cursor in(conjunct);
    if (in.at("(") && !in.peek(1).is_any("SELECT WITH FROM")) {
      const Tokens inside = in.bracketed();
      if (in.at_end()) found.append_range(equalities(inside));
    } else if (in.peek().is_name()) {
      const Name left = in.name();
      if (!in.accept("=") || !in.peek().is_name()) continue;
      const Name right = in.name();
      if (in.at_end()) found.emplace_back(left, right);
    }
  }
  return found;
}

// The column's own name, if `name` is bare or qualified by `alias` alone; else empty.
std::string column_of(const Name& name, const std::string& alias) {
  const std::vector<std::string>& parts = name.parts;
  const bool fits =
      parts.size() == 1 || (parts.size() == 2 && equals_ignoring_case(parts[0], alias));
  return fits ? parts.back() : "";
}

// DuckDB takes the first column that matches in any letter case.
template <typename Column>
const Column* first_named(const std::vector<Column>& columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const Column& column) { return equals_ignoring_case(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

// The type to take a key's values in, if DuckDB compares them with `column` as a predicate does.
std::optional<Type> key_type(const EngineField& key, const Type& column) {
  using enum duckdb_type;
  using Kind = TypeKind;
  const auto key_is = [&](std::initializer_list<duckdb_type> ids) {
    return std::ranges::contains(ids, key.type.id);
  };
  if (key_is({TinyInt, SmallInt, Integer, BigInt, UTinyInt, USmallInt, UInteger, Decimal})) {
    if (!std::ranges::contains(std::array{Kind::Int, Kind::Long, Kind::Decimal}, column.kind)) {
      return std::nullopt;
    }
    return to_iceberg(key, kLatestFormatVersion).type;
  }
  if (!key_is({Boolean, Date, Time, Timestamp, TimestampTz, TimestampNs, Varchar, Blob, Uuid})) {
    return std::nullopt;
  }
  const Type type = to_iceberg(key, kLatestFormatVersion).type;
  const bool is_instant = type.kind == Kind::TimestampNs && column.kind == Kind::TimestampTzNs;
  return type.kind == column.kind || is_instant ? std::optional(column) : std::nullopt;
}

std::vector<Literal> read_literals(Query& query, const std::string& sql, const Type& type) {
  const BatchReader rows = read_assigned(query, SqlText(sql), {{.name = "key", .type = type}});
  std::vector<Literal> literals;
  while (const Batch batch = next_batch(*rows)) {
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      literals.push_back({type, value_at(type, *batch->column(0), row)});
    }
  }
  return literals;
}

}  // namespace

MergeSource::MergeSource(Query& query, const SqlText& with, const SqlText& table, std::string alias)
    : query_(query), alias_(std::move(alias)) {
  SqlText rows = with;
  query.store(rows << " SELECT *, row_number() OVER () AS " << kSourceRow << " FROM " << table);
  columns_ = query.engine().describe(SqlText("FROM " + sql()));
  columns_.pop_back();
  if (find(kSourceRow) != nullptr) {
    throw Error(ErrorKind::Unsupported,
                format_text("a source cannot have a column called '{}'", kSourceRow),
                {.hint = "Give the column another name with AS."});
  }
}

std::string MergeSource::sql() const {
  return format_text("{} AS {}", Query::kStoredRows, quote_name(alias_));
}

const EngineField* MergeSource::find(std::string_view column) const {
  return first_named(columns_, column);
}

std::vector<std::string> MergeSource::column_names() const {
  std::vector<std::string> names;
  for (const EngineField& column : columns_) names.push_back(column.name);
  return names;
}

void MergeSource::narrow(TableScan& target, const std::string& target_alias,
                         const Tokens& on) const {
  std::vector<Predicate> tests;
  std::vector<std::pair<const EngineField*, const Field*>> integers;
  const auto add = [&](const Name& of_target, const Name& of_source) {
    const Field* column = first_named(target.schema().fields, column_of(of_target, target_alias));
    const EngineField* key = find(column_of(of_source, alias_));
    if (column == nullptr || key == nullptr) return;
    tests.push_back(values_of(*key, *column));
    const bool is_integer =
        column->type.kind == TypeKind::Int || column->type.kind == TypeKind::Long;
    if (is_integer && key_type(*key, column->type)) integers.emplace_back(key, column);
  };
  for (const auto& [left, right] : equalities(on)) {
    add(left, right);
    add(right, left);
  }
  target.narrow(all_of(std::move(tests)));

  if (integers.empty() || !target.snapshot()) return;
  const int64_t stored = target.snapshot()->summary.count("total-records").value_or(0);
  const int64_t most = std::min(stored / kStoredRowsPerSievedKey,
                                query_.engine().scans().memory_of_one_scan() / kMemoryPerSievedKey);
  if (count("count(*)") > most) return;
  const auto [key, column] = std::ranges::max(integers, {}, [&](const auto& pair) {
    return count(format_text("approx_count_distinct({})", quote_name(pair.first->name)));
  });
  target.sift(sieve_of(*key, *column));
}

int64_t MergeSource::count(const std::string& aggregate) const {
  return std::stoll(query_.engine().execute(
      format_text("SELECT {}::VARCHAR FROM {}", aggregate, Query::kStoredRows)));
}

// A key that the column cannot hold matches no row. One that is rounded only lets more through.
std::shared_ptr<const KeySieve> MergeSource::sieve_of(const EngineField& key,
                                                      const Field& column) const {
  const SqlText sql(format_text("SELECT TRY_CAST({} AS {}) FROM {}", quote_name(key.name),
                                engine_type_name(column.type), Query::kStoredRows));
  const BatchReader rows = read_assigned(query_, sql, {{.name = "key", .type = column.type}});
  std::vector<KeyColumns> keys;
  while (const Batch batch = next_batch(*rows)) keys.push_back(batch->columns());
  return std::make_shared<const KeySieve>(column.name, KeyIndex({column.type}, {&keys, 1}));
}

bool MergeSource::compares_text_by_bytes() const {
  return query_.engine()
      .execute(
          "SELECT sql FROM duckdb_tables() WHERE database_name = 'memory' AND "
          "(sql LIKE '% COLLATE %' OR current_setting('default_collation') <> '')")
      .empty();
}

Predicate MergeSource::values_of(const EngineField& key, const Field& column) const {
  const std::optional<Type> type = key_type(key, column.type);
  if (!type || (type->kind == TypeKind::String && !compares_text_by_bytes())) return {};
  // Neither null nor infinity equals a stored value.
  const std::string type_name = engine_type_name(*type);
  const bool may_be_infinite = type->kind == TypeKind::Date || type_name.starts_with("TIMESTAMP");
  const std::string keys = format_text("(SELECT CAST({} AS {}) AS key FROM {}) WHERE {}",
                                       quote_name(key.name), type_name, Query::kStoredRows,
                                       may_be_infinite ? "isfinite(key)" : "key IS NOT NULL");
  const auto test = [&](Op op, std::vector<Literal> literals) {
    return Predicate(Predicate::Test{{column.name}, op, std::move(literals)});
  };

  std::vector<Literal> listed = read_literals(
      query_,
      format_text("SELECT DISTINCT key FROM {} ORDER BY 1 LIMIT {}", keys, kMostListedKeys + 1),
      *type);
  if (listed.empty()) return Predicate(false);
  if (listed.size() <= kMostListedKeys) return test(Op::In, std::move(listed));
  return all_of({test(Op::GtEq, {listed.front()}),
                 test(Op::LtEq, read_literals(query_, "SELECT max(key) FROM " + keys, *type))});
}

}  // namespace bergy::sql
