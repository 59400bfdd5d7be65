#include <cmath>

#include "sql/assignment.h"
#include "sql/casts.h"
#include "sql/execute.h"
#include "sql/results.h"

namespace bergy::sql {
namespace {

// A column that `PARTITION (column = value)` sets for every row.
struct FixedColumn {
  Field field;
  Value value;
};

// The columns that the query gives, and SQL for their values.
struct Assigned {
  std::vector<Field> columns;
  SqlText sql;
};

const Field& find_column(const Schema& schema, const Name& name) {
  if (name.parts.size() > 1) fail_at(name.place, "only a whole column can be given a value");
  return with_place(name.place, [&]() -> const Field& { return schema.field(name.parts); });
}

std::vector<FixedColumn> fixed_columns(Query& query, const Insert& insert,
                                       const TableMetadata& table) {
  std::vector<FixedColumn> fixed;
  for (const PartitionValue& partition : insert.partition) {
    const Field& field = find_column(table.schema(), partition.column);
    const auto is_its_identity = [&](const PartitionField& candidate) {
      return candidate.source_id == field.id && candidate.transform.kind == TransformKind::Identity;
    };
    if (std::ranges::none_of(table.spec().fields, is_its_identity)) {
      fail_at(partition.column.place,
              format_text("the table is not partitioned by the column '{}' itself", field.name));
    }
    if (!partition.value.empty()) fixed.push_back({field, evaluate(query, partition.value, field)});
  }
  return fixed;
}

Predicate rows_in_partition(const std::vector<FixedColumn>& fixed) {
  std::vector<Predicate> tests;
  for (const auto& [field, value] : fixed) {
    Predicate::Test test{.column = {field.name}};
    const double* number = std::get_if<double>(&value);
    if (value.is_null()) {
      test.op = Op::IsNull;
    } else if (number != nullptr && std::isnan(*number)) {
      test.op = Op::IsNan;
    } else {
      test.literals.push_back({field.type, value});
    }
    tests.emplace_back(Predicate(std::move(test)));
  }
  return all_of(std::move(tests));
}

// The column list, or else every column that is not fixed.
std::vector<Field> listed_columns(const Insert& insert, const Schema& schema,
                                  const std::vector<FixedColumn>& fixed) {
  std::vector<Field> columns;
  for (const Name& name : insert.columns) columns.push_back(find_column(schema, name));
  if (!insert.columns.empty()) return columns;
  for (const Field& field : schema.fields) {
    if (!std::ranges::contains(fixed, field, &FixedColumn::field)) columns.push_back(field);
  }
  return columns;
}

// `type` with the fields that only `given` has, and as wide as either.
Type merge_types(Type type, const Type& given, int format_version) {
  if (!type.is_nested() || type.kind != given.kind) {
    const bool widens =
        !type.is_nested() && !given.is_nested() && can_promote(type, given, format_version);
    return widens ? given : type;
  }
  for (const Field& field : given.fields) {
    const auto same = std::ranges::find_if(type.fields, [&](const Field& candidate) {
      return equals_ignoring_case(candidate.name, field.name);
    });
    if (same == type.fields.end()) {
      type.fields.push_back(field);
    } else {
      same->type = merge_types(same->type, field.type, format_version);
    }
  }
  return type;
}

std::vector<Field> merged_columns(Query& query, const Insert& insert, RowSource source,
                                  const TableMetadata& table) {
  source.columns.resize(insert.by_name ? source.columns.size() : insert.columns.size());
  for (size_t i = 0; i < insert.columns.size(); ++i) {
    source.columns[i].name = insert.columns[i].parts.back();
  }
  std::vector<Field> columns = infer_columns(query, source, table.format_version);
  for (Field& column : columns) {
    const Field* existing = table.schema().find(ColumnPath{column.name});
    if (existing == nullptr) continue;
    const Type given = column.type;
    column = *existing;
    column.type = merge_types(existing->type, given, table.format_version);
  }
  return columns;
}

// `[SELECT *] FROM read_csv(...)`, where no option says how to read numbers.
bool is_plain_csv(const Tokens& query) {
  const size_t from = query.size() > 2 && query[0].is("SELECT") && query[1].is("*") ? 2 : 0;
  if (query.size() < from + 4 || !query[from].is("FROM") ||
      !query[from + 1].is_any("read_csv read_csv_auto") || !query[from + 2].is("(")) {
    return false;
  }
  int depth = 0;
  for (size_t i = from + 2; i < query.size(); ++i) {
    if (query[i].is_any("types dtypes column_types columns decimal_separator thousands"))
      return false;
    if (query[i].opens()) ++depth;
    if (query[i].closes() && --depth == 0) return i + 1 == query.size();
  }
  return false;
}

// DuckDB takes whatever looks like a fraction for a DOUBLE, which changes long numbers and the
// spelling of codes. Those that go into exact columns are read as text instead.
RowSource with_exact_numbers(RowSource source, const Tokens& query,
                             std::span<const Field> columns) {
  if (!is_plain_csv(query) || source.columns.size() != columns.size()) return source;
  std::vector<std::string> as_text;
  for (size_t i = 0; i < columns.size(); ++i) {
    EngineField& given = source.columns[i];
    const TypeKind kind = columns[i].type.kind;
    if (given.type.id != duckdb_type::Double ||
        (kind != TypeKind::Decimal && kind != TypeKind::Long && kind != TypeKind::String)) {
      continue;
    }
    given.type = {.id = duckdb_type::Varchar};
    as_text.push_back(quote_string(given.name) + ": 'VARCHAR'");
  }
  if (!as_text.empty()) source.sql.add_argument("types = {" + join(as_text, ", ") + "}");
  return source;
}

Assigned assign_rows(Query& query, const Insert& insert, const WriteTarget& target,
                     const std::vector<FixedColumn>& fixed) {
  const TableMetadataPtr table = target.table.metadata();
  const bool merge = target.options.merge_schema;
  Assigned rows;
  if (!insert.by_name && !merge) {
    rows.columns = listed_columns(insert, table->schema(), fixed);
    const ValuesRow defaults{.cells = std::vector<Tokens>(rows.columns.size())};
    const auto values = insert.query.empty() ? std::vector{defaults} : split_values(insert.query);
    rows.sql = values ? assign(query, *values, rows.columns)
                      : assign(with_exact_numbers(prepare_source(query, insert.query), insert.query,
                                                  rows.columns),
                               rows.columns);
    return rows;
  }
  if (insert.query.empty()) fail(ErrorKind::InvalidArgument, "DEFAULT VALUES has no column names");
  const RowSource source = prepare_source(query, insert.query);
  if (merge) {
    if (!insert.by_name && source.columns.size() != insert.columns.size()) {
      fail_at(source.place, format_text("expected {} values in a row but found {}",
                                        insert.columns.size(), source.columns.size()));
    }
    rows.columns = merged_columns(query, insert, source, *table);
  } else {
    for (const EngineField& column : source.columns) {
      rows.columns.push_back(find_column(table->schema(), {{column.name}, source.place}));
    }
  }
  rows.sql = assign(with_exact_numbers(source, insert.query, rows.columns), rows.columns);
  return rows;
}

void add_fixed_columns(Assigned& rows, const std::vector<FixedColumn>& fixed) {
  if (fixed.empty()) return;
  SqlText sql("SELECT *");
  for (const auto& [field, value] : fixed) {
    sql << ", " << literal_sql(field.type, value);
    rows.columns.push_back(field);
  }
  rows.sql = sql << " FROM (" << rows.sql << ")";
}

void refuse_repeats(const std::vector<Field>& columns) {
  std::set<std::string> seen;
  for (const Field& column : columns) {
    if (!seen.insert(column.name).second) {
      fail(ErrorKind::InvalidArgument, "the column '{}' is given twice", column.name);
    }
  }
}

bool merges_schema(Session& session, const Insert& insert, const Table& table) {
  return (insert.by_name || !insert.columns.empty()) &&
         boolean_property(session.settings(), kMergeSchema, false) &&
         boolean_property(table.metadata()->properties, "write.spark.accept-any-schema", false);
}

bool reads(Query& query, const Table& table) {
  return std::ranges::any_of(query.engine().scans().scans(),
                             [&](const auto& entry) { return entry.second->is_of(table); });
}

SqlResult insert_rows(Query& query, const Insert& insert) {
  Session& session = query.session();
  WriteTarget target = session.write_target(insert.table);
  target.options.merge_schema = merges_schema(session, insert, target.table);
  const std::vector<FixedColumn> fixed = fixed_columns(query, insert, *target.table.metadata());
  Assigned assigned = assign_rows(query, insert, target, fixed);
  add_fixed_columns(assigned, fixed);
  refuse_repeats(assigned.columns);

  const BatchReader rows = read_assigned(query, assigned.sql, assigned.columns);
  const auto report = [&](std::format_string<const std::string&, const std::string&> pattern,
                          const WriteResult& result) {
    return SqlResult{.status =
                         format_text(pattern, count_rows(result.added_rows), target.describe())};
  };
  if (!insert.overwrite) {
    target.options.read_tables = !query.engine().scans().scans().empty();
    return report("Inserted {} into {}", target.table.append(rows, target.options));
  }
  if (!equals_ignoring_case(text_property(session.settings(), kOverwriteMode), "dynamic")) {
    return report("Overwrote {1} with {0}",
                  target.table.overwrite(rows, rows_in_partition(fixed), target.options));
  }
  const PartitionOverwriteOptions options{.rows_depend_on_table = reads(query, target.table),
                                          .write = target.options};
  return report("Overwrote partitions of {1} with {0}",
                target.table.overwrite_partitions(rows, options));
}

}  // namespace

SqlResult execute(Query& query, const Insert& statement) {
  Session& session = query.session();
  if (session.is_temporary(statement.table)) {
    return execute(query, EngineStatement{statement.whole});
  }
  if (!statement.overwrite) return insert_rows(query, statement);
  return query.rerun_on_conflict(session.write_target(statement.table).table,
                                 [&] { return insert_rows(query, statement); });
}

}  // namespace bergy::sql
