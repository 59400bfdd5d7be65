// Seeded random statements, run on an Iceberg table and on one of DuckDB's own.

#include "bergy/sql.h"
#include "sql/rows.h"
#include "support/errors.h"
#include "support/folders.h"

namespace bergy::test {
namespace {

using Texts = std::vector<std::string>;

constexpr int kStatements = 36;
constexpr std::string_view kColumns =
    "(id BIGINT, tag VARCHAR, n INT, x DOUBLE, day DATE, p STRUCT(a INT, b VARCHAR[]))";

// Each random choice is made in a statement of its own or in a braced list, so that the order of
// evaluation is fixed and a seed gives the same statements under any compiler.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seeded_random(seed)) {}

  size_t below(size_t limit) { return random_->next() % limit; }
  std::string pick(const Texts& choices) { return choices[below(choices.size())]; }

  // With different ids, of which one may be null.
  std::string rows() {
    Texts rows;
    size_t id = below(20);
    for (size_t left = 3 + below(8); left > 0; --left) {
      id += 1 + below(4);
      const Texts cells{left == 1 && below(3) == 0 ? "NULL" : std::to_string(id),
                        value("tag"),
                        value("n"),
                        value("x"),
                        value("day"),
                        value("p")};
      rows.push_back("(" + join(cells, ", ") + ")");
    }
    return "VALUES " + join(rows, ", ");
  }

  std::string statement() {
    switch (below(6)) {
      case 0: return "INSERT INTO t " + rows();
      case 1: return "DELETE FROM t WHERE " + condition("t", 2);
      case 2: return join(Texts{"UPDATE t SET", assignments("t"), "WHERE", condition("t", 2)}, " ");
      default: return merge();
    }
  }

 private:
  std::string value(const std::string& column) {
    if (below(6) == 0) return "NULL";
    if (column == "tag") return pick({"'a'", "'ab'", "'b'", "''"});
    if (column == "x") return pick({"0.0", "-1.5", "2.5", "'NaN'::DOUBLE"});
    if (column == "day") return format_text("DATE '2026-0{}-01'", 1 + below(3));
    if (column == "p") return format_text("{{'a': {}, 'b': ['z', NULL]}}", below(4));
    return std::to_string(below(column == "id" ? 40 : 5));
  }

  std::string test(const std::string& table) {
    return below(12) == 0 ? table + ".n < (SELECT avg(n) FROM s)" : plain_test(table);
  }

  // DuckDB's own MERGE takes no subquery in ON, and no `t.p.a` in a condition.
  std::string plain_test(const std::string& table) {
    const std::string column = pick({"id", "id", "tag", "n", "x", "day", "p['a']"});
    const std::string left = table + "." + column + " ";
    const Texts values{value(column), value(column)};
    switch (below(7)) {
      case 0: return left + pick({"IS NULL", "IS NOT NULL"});
      case 1: return left + pick({"IN (", "NOT IN ("}) + join(values, ", ") + ")";
      case 2: return left + pick({"BETWEEN ", "NOT BETWEEN "}) + join(values, " AND ");
      case 3: return table + pick({".tag LIKE 'a%'", ".id % 3 = 0"});
      default: return left + pick({"= ", "<> ", "< ", ">= ", "IS DISTINCT FROM "}) + values[0];
    }
  }

  std::string condition(const std::string& table, int depth) {
    if (depth == 0 || below(3) == 0) return test(table);
    const Texts parts{pick({"(", "(", "NOT ("}), condition(table, depth - 1),
                      pick({" AND ", " AND ", " OR "}), condition(table, depth - 1), ")"};
    return join(parts, "");
  }

  std::string assignments(const std::string& from) {
    const Texts sets{
        pick({"n = " + from + ".n + 1", "n = NULL", "id = t.id + 7", "x = " + from + ".n"}),
        pick({"tag = " + value("tag"), "day = " + from + ".day + 31", "p = " + from + ".p",
              "tag = CASE WHEN t.n > 2 THEN 'b' ELSE " + from + ".tag END"})};
    return below(2) == 0 ? join(sets, ", ") : pick(sets);
  }

  // Up to two clauses, of which only the last may lack a condition.
  void add_clauses(Texts& words, const std::string& when, const Texts& tables, const Texts& actions,
                   size_t count) {
    for (; count > 0; --count) {
      words.push_back(when);
      const bool may_take_all = count == 1 && !when.ends_with("SOURCE");
      if (!may_take_all || below(2) == 0) words.push_back("AND " + condition(pick(tables), 1));
      words.push_back("THEN " + pick(actions));
    }
  }

  std::string merge() {
    Texts words{
        "MERGE INTO t USING s ON t.id = s.id",
        pick({"", "", "AND t.tag = s.tag", "AND " + plain_test("t"), "AND " + plain_test("s")})};
    const size_t kinds = 1 + below(7);
    if ((kinds & 1U) != 0) {
      const Texts actions{"DELETE", "UPDATE SET *", "UPDATE SET " + assignments("s")};
      add_clauses(words, "WHEN MATCHED", {"t", "s"}, actions, 1 + below(2));
    }
    if ((kinds & 2U) != 0) {
      const Texts actions{"INSERT *", "INSERT (n, id) VALUES (s.n * 2, s.id)"};
      add_clauses(words, "WHEN NOT MATCHED", {"s"}, actions, 1 + below(2));
    }
    if ((kinds & 4U) != 0) {
      const Texts actions{"DELETE", "UPDATE SET " + assignments("t")};
      add_clauses(words, "WHEN NOT MATCHED BY SOURCE", {"t"}, actions, 1 + below(2));
    }
    return join(words, " ");
  }

  std::shared_ptr<Random> random_;
};

struct Mode {
  int version;
  const char* mode;
  const char* name;
};

class SqlRowModel : public testing::TestWithParam<Mode> {
 protected:
  void create_tables(const std::string& partitioning) {
    const Mode& mode = GetParam();
    ours_.run(format_text(
        "CREATE TABLE t {0} {1} TBLPROPERTIES ('format-version' = '{2}', 'write.delete.mode' = "
        "'{3}', 'write.update.mode' = '{3}', 'write.merge.mode' = '{3}')",
        kColumns, partitioning, mode.version, mode.mode));
    model_.run(format_text("CREATE TEMPORARY TABLE t {}", kColumns));
  }

  void run_on_both(const std::string& sql) {
    model_.run(sql);
    ours_.run(sql);
  }

  static Texts rows(SqlConnection& connection) {
    return run_sql(connection, "FROM t ORDER BY ALL").rows;
  }

  TempFolder folder_;
  SqlConnection ours_{connect(folder_ / "ours")};
  SqlConnection model_{connect(folder_ / "model")};
};

INSTANTIATE_TEST_SUITE_P(In, SqlRowModel,
                         testing::Values(Mode{1, "copy-on-write", "V1"},
                                         Mode{2, "copy-on-write", "V2CopyOnWrite"},
                                         Mode{2, "merge-on-read", "V2MergeOnRead"},
                                         Mode{3, "copy-on-write", "V3CopyOnWrite"},
                                         Mode{3, "merge-on-read", "V3MergeOnRead"}),
                         [](const auto& info) { return info.param.name; });

// `--gtest_shuffle --gtest_repeat=N` tries other seeds, and prints each for `--gtest_random_seed`.
TEST_P(SqlRowModel, RandomStatementsLeaveTheRowsThatDuckDbsOwnTableHas) {
  const int shuffled =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  Generator generator((shuffled * 100) + (GetParam().version * 10) + GetParam().mode[0]);
  create_tables(generator.pick({"", "PARTITIONED BY (tag)", "PARTITIONED BY (month(day))",
                                "PARTITIONED BY (bucket(3, id))"}));
  for (int step = 0; step < kStatements; ++step) {
    if (step % 4 == 0) {
      run_on_both(format_text("CREATE OR REPLACE TEMPORARY TABLE s {}; INSERT INTO s {}", kColumns,
                              generator.rows()));
      run_on_both("INSERT INTO t " + generator.rows());
    }
    if (step % 12 == 5) ours_.run("BEGIN");
    const std::string statement = generator.statement();
    SCOPED_TRACE(statement);
    ASSERT_NO_THROW(model_.run(statement));
    ASSERT_NO_THROW(ours_.run(statement));
    if (step % 12 == 9) ours_.run("COMMIT");
    ASSERT_EQ(rows(ours_), rows(model_));
  }
}

}  // namespace
}  // namespace bergy::test
