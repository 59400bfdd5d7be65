// A query's rows must not depend on who reads the files, or on whether metadata stands in for them.

#include <filesystem>

#include "bergy/sql.h"
#include "sql/rows.h"
#include "support/errors.h"
#include "support/folders.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using Texts = std::vector<std::string>;

class SqlReaders : public testing::Test {
 protected:
  Texts rows(std::string_view script) { return run_sql(sql_, script).rows; }
  void choose(std::string_view reader) {
    rows(format_text("SET bergy.parquet_reader = {}", reader));
  }
  bool duckdb_reads(const std::string& query) {
    return std::ranges::contains(rows("EXPLAIN " + query), "  reader: DuckDB's");
  }

  Texts data_files(const std::string& predicate = "") const {
    Texts paths;
    for (const ScanTask& task : catalog_.table("t").scan({.where = predicate}).plan())
      paths.push_back(task.file.path.substr(task.file.path.find('/')));
    return paths;
  }
  void remove_data_files(const std::string& predicate = "") const {
    for (const std::string& path : data_files(predicate)) std::filesystem::remove(path);
  }
  void expect_a_file_to_be_read(const std::string& query) {
    EXPECT_THAT([&] { rows(query); }, Fails(ErrorKind::NotFound, ".parquet")) << query;
  }

  TempFolder folder_;
  Catalog catalog_ = connect(folder_ / "warehouse");
  SqlConnection sql_{catalog_};
};

TEST_F(SqlReaders, DuckDbReadsLargeScansButNotLookupsLimitsOrSmallTables) {
  rows("CREATE TABLE t AS SELECT range AS id, range % 7 AS n FROM range(600000)");
  rows("CREATE TABLE small AS FROM range(10)");
  EXPECT_TRUE(duckdb_reads("SELECT sum(n) FROM t WHERE id > 5"));
  for (const char* query : {"SELECT n FROM t WHERE id = 5", "FROM t LIMIT 5",
                            "SELECT max(id) FROM t", "SELECT _pos, n FROM t", "FROM small"}) {
    EXPECT_FALSE(duckdb_reads(query)) << query;
  }
  const Outcome nested = run_sql(sql_, "SELECT (SELECT sum(n) FROM t)");
  EXPECT_THAT(nested.rows, ElementsAre("1799995"));
  EXPECT_THAT(rows("SELECT current_setting('disabled_optimizers')"), ElementsAre(""));
  choose("bergy");
  EXPECT_EQ(run_sql(sql_, "SELECT (SELECT sum(n) FROM t)").columns, nested.columns);
  EXPECT_THAT([&] { choose("spark"); }, Fails(ErrorKind::InvalidArgument, "auto, bergy or duckdb"));
}

TEST_F(SqlReaders, DuckDbReadsOnlyFilesThatLeaveNothingToInterpret) {
  choose("duckdb");
  const auto reads_after = [&](std::string_view change) {
    rows(R"(DROP TABLE IF EXISTS t; CREATE TABLE t (a INT, x DOUBLE) TBLPROPERTIES (
              'format-version' = '3', 'write.delete.mode' = 'merge-on-read');
            INSERT INTO t VALUES (1, 1), (2, 2))");
    rows(change);
    return duckdb_reads("FROM t");
  };
  EXPECT_TRUE(reads_after("ALTER TABLE t RENAME COLUMN a TO b"));
  EXPECT_TRUE(reads_after("ALTER TABLE t DROP COLUMN a"));
  for (const char* change :
       {"ALTER TABLE t ALTER COLUMN a TYPE BIGINT", "ALTER TABLE t ADD COLUMN c INT DEFAULT 1",
        "DELETE FROM t WHERE a = 1", "INSERT INTO t VALUES (3, 'NaN')",
        "ALTER TABLE t ADD COLUMN p STRUCT<q: INT>", "SET enable_external_access = false"}) {
    EXPECT_FALSE(reads_after(change)) << change;
  }
}

TEST_F(SqlReaders, DamageIsFoundWhoeverWasToRead) {
  choose("duckdb");
  rows("CREATE TABLE t AS SELECT hash(range) % 100000 AS n FROM range(1000)");
  ASSERT_TRUE(duckdb_reads("FROM t"));
  const std::string path = data_files()[0];
  std::string bytes = read_file(path);
  bytes[500] ^= 1;
  const auto written = std::filesystem::last_write_time(path);
  write_file(path, bytes);
  std::filesystem::last_write_time(path, written + std::chrono::seconds(1));
  EXPECT_THAT([&] { rows("FROM t"); }, Fails(ErrorKind::Corrupt, path));
}

TEST_F(SqlReaders, FolderNamesAndPatternsMeanNothingToDuckDb) {
  choose("duckdb");
  for (const char* name : {"c1=5", "it's", "a*", "a[b]"}) {
    rows(format_text("DROP TABLE IF EXISTS t; CREATE TABLE t (a INT) LOCATION $${}$$",
                     folder_ / name));
    EXPECT_THAT(rows("INSERT INTO t VALUES (1); FROM t"), ElementsAre("1")) << name;
  }
}

TEST_F(SqlReaders, AJoinDoesNotFilterBelowALimit) {
  choose("duckdb");
  rows("CREATE TABLE t AS SELECT range AS id FROM range(5000)");
  const std::string query =
      "SELECT id FROM (FROM t ORDER BY id LIMIT 3000) JOIN (VALUES (1), (4000)) v(id) USING (id)";
  ASSERT_TRUE(duckdb_reads(query));
  EXPECT_THAT(rows(query), ElementsAre("1"));
}

// DuckDB merges equal subplans, and these two differ only in the id that `c1` stands for.
TEST_F(SqlReaders, OneFileIsReadUnderTwoSchemasInOneQuery) {
  choose("duckdb");
  rows(R"(CREATE TABLE t AS SELECT range AS c2, 10 * range AS c1 FROM range(5);
          ALTER TABLE t CREATE TAG before; ALTER TABLE t ALTER COLUMN c1 FIRST)");
  const std::string query =
      "SELECT (SELECT sum(c1) FROM t), (SELECT sum(c2) FROM t VERSION AS OF 'before')";
  ASSERT_EQ(std::ranges::count(rows("EXPLAIN " + query), "  reader: DuckDB's"), 2);
  EXPECT_THAT(rows(query), ElementsAre("100 | 10"));
}

TEST_F(SqlReaders, DuckDbReadsWhatATransactionHasWrittenUntilItIsRolledBack) {
  choose("duckdb");
  rows("CREATE TABLE t AS SELECT range AS id FROM range(3)");
  rows("BEGIN; INSERT INTO t VALUES (7); DELETE FROM t WHERE id = 1");
  ASSERT_TRUE(duckdb_reads("FROM t"));
  EXPECT_THAT(rows("FROM t ORDER BY id"), ElementsAre("0", "2", "7"));
  EXPECT_THAT(rows("ROLLBACK; FROM t ORDER BY id"), ElementsAre("0", "1", "2"));
}

class SqlFromMetadata : public SqlReaders {
 protected:
  SqlFromMetadata() {
    rows(R"(CREATE TABLE t (id BIGINT, part STRING, n INT, x DOUBLE, note STRING, seen TIMESTAMP)
            PARTITIONED BY (part, days(seen))
            TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read');
            INSERT INTO t SELECT range, ['a', 'b'][1 + range // 10], nullif(range % 5, 0), range + 1,
              repeat('z', 20) || range, TIMESTAMP '2026-01-01' + INTERVAL (range // 5) DAY
            FROM range(20))");
  }
};

TEST_F(SqlFromMetadata, CountsAndExtremesOpenNoDataFile) {
  remove_data_files();
  EXPECT_THAT(rows("SELECT count(*), count(n), min(id), max(id), max(x), min(part) FROM t"),
              ElementsAre("20 | 16 | 0 | 19 | 20.0 | a"));
  EXPECT_THAT(rows("SELECT count(*), min(id) FROM t WHERE seen >= '2026-01-02'"),
              ElementsAre("15 | 5"));
  EXPECT_THAT(rows("SELECT part, count(*), max(id) FROM t GROUP BY part ORDER BY part"),
              ElementsAre("a | 10 | 9", "b | 10 | 19"));
}

TEST_F(SqlFromMetadata, OnlyFilesThatAFilterCutsThroughAreRead) {
  remove_data_files("id >= 5");
  EXPECT_THAT(rows("SELECT count(*), min(id), max(id) FROM t WHERE id > 2"),
              ElementsAre("17 | 3 | 19"));
}

TEST_F(SqlFromMetadata, ALimitReadsOnlyTheFilesThatItNeeds) {
  const Texts paths = data_files();
  for (const std::string& path : std::span(paths).subspan(2)) std::filesystem::remove(path);
  EXPECT_EQ(rows("FROM t LIMIT 7 OFFSET 3").size(), 7);
  expect_a_file_to_be_read("FROM t LIMIT 11");
}

TEST_F(SqlFromMetadata, ADeletionVectorLeavesCountsKnownButNotExtremes) {
  rows("DELETE FROM t WHERE id IN (0, 19)");
  EXPECT_THAT(rows("SELECT min(id), max(id), count(n) FROM t"), ElementsAre("1 | 18 | 15"));
  remove_data_files();
  EXPECT_THAT(rows("SELECT count(*), count(id) FROM t"), ElementsAre("18 | 18"));
  expect_a_file_to_be_read("SELECT max(id) FROM t");
}

TEST_F(SqlFromMetadata, CutBoundsNanAndMissingMetricsAreNotTrusted) {
  rows("INSERT INTO t (id, x) VALUES (1, 5), (2, 'NaN')");
  rows("ALTER TABLE t SET TBLPROPERTIES ('write.metadata.metrics.column.n' = 'none')");
  rows("INSERT INTO t (n) VALUES (99), (NULL)");
  EXPECT_THAT(rows("SELECT max(note), max(x), max(n), count(n) FROM t"),
              ElementsAre("zzzzzzzzzzzzzzzzzzzz9 | NaN | 99 | 17"));
  remove_data_files();
  for (const char* asked : {"max(note)", "max(x)", "max(n)", "count(n)", "sum(id)", "max(id + 1)",
                            "count(DISTINCT id)", "count(*) FILTER (id > 3)"}) {
    expect_a_file_to_be_read(format_text("SELECT {} FROM t", asked));
  }
}

struct Kind {
  std::string type;
  std::string wider;
  Texts values;
};

const std::vector<Kind>& kinds() {
  static const std::vector<Kind> all{
      {"INT", "BIGINT", {"-2147483648", "-1", "0", "7", "2147483647"}},
      {"BIGINT", "", {"-9223372036854775807", "0", "3", "9223372036854775807"}},
      {"FLOAT", "DOUBLE", {"'-inf'", "'-0.0'", "0", "0.1", "2.5", "'NaN'"}},
      {"DOUBLE", "", {"-1.5", "'-0.0'", "0", "1e300", "'inf'", "'NaN'"}},
      {"DECIMAL(9, 2)", "DECIMAL(20, 2)", {"-9999999.99", "-0.01", "0", "1.28"}},
      {"DECIMAL(30, 4)", "", {"-99999999999999999999999999.9999", "-1", "0.0001", "128"}},
      {"VARCHAR", "", {"''", "'a'", "'A'", "'é'", "'seventeen letters'", "'seventeen letterz'"}},
      {"BOOLEAN", "", {"true", "false"}},
      {"DATE", "", {"'0001-01-01'", "'1969-12-31'", "'2026-03-08'", "'9999-12-31'"}},
      {"TIMESTAMP", "", {"'1500-01-01'", "'1969-12-31 23:59:59.999999'", "'2026-03-08 02:30:00'"}},
      {"TIMESTAMPTZ", "", {"'1969-12-31 23:00:00+00'", "'2026-03-08 03:00:00+00'", "'2026-03-08'"}},
      {"TIMESTAMP_NS", "", {"'1969-12-31 23:59:59.999999999'", "'2026-03-08 00:00:00.000000001'"}},
      {"TIME", "", {"'00:00:00'", "'23:59:59.999999'"}},
      {"BLOB", "", {"''", "'\\x00'", "'\\xFF'"}},
      {"UUID",
       "",
       {"'00000000-0000-0000-8000-000000000000'", "'f0000000-0000-0000-0000-000000000001'"}}};
  return all;
}

// A table with a random history, and random queries of it.
class SqlReadersModel : public SqlReaders, public testing::WithParamInterface<int> {
 protected:
  struct Column {
    std::string name;
    const Kind* kind;
    bool is_promoted = false;
  };

  size_t below(size_t limit) { return random_->next() % limit; }
  template <typename T>
  T& pick(std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  std::string pick(const Texts& choices) { return choices[below(choices.size())]; }

  std::string value(const Column& column) {
    return format_text("CAST({} AS {})", pick(column.kind->values), column.kind->type);
  }
  const Column& add_column(size_t kind) {
    return columns_.emplace_back(format_text("k{}", ++names_), &kinds()[kind % kinds().size()]);
  }

  // Each column is null, constant or mixed, as those are what metadata tells apart.
  std::string some_rows() {
    std::vector<Texts> rows(1 + below(6));
    Texts names{"id"};
    for (Texts& row : rows) row.push_back(std::to_string(++ids_));
    for (const Column& column : columns_) {
      names.push_back(column.name);
      const std::string null = format_text("NULL::{}", column.kind->type);
      const std::string constant = below(3) == 0 ? null : value(column);
      const size_t mixing = below(3);
      for (Texts& row : rows)
        row.push_back(mixing == 0 ? constant : mixing == 1 && below(3) == 0 ? null : value(column));
    }
    Texts tuples;
    for (const Texts& row : rows) tuples.push_back("(" + join(row, ", ") + ")");
    return format_text("FROM (VALUES {}) v({})", join(tuples, ", "), join(names, ", "));
  }

  void create() {
    Texts definitions{"id BIGINT"};
    for (int i = 0; i < 5; ++i) {
      const Column& column = add_column(GetParam() + (3 * i));
      definitions.push_back(column.name + " " + column.kind->type);
    }
    rows(format_text(
        "CREATE TABLE t ({}) {} TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = "
        "'merge-on-read')",
        join(definitions, ", "), GetParam() % 2 == 0 ? "" : "PARTITIONED BY (k1)"));
    rows("INSERT INTO t BY NAME " + some_rows());
  }

  // Files that DuckDB writes have no field ids, so the table gets a name mapping.
  std::string adoption() {
    const std::string path = folder_ / format_text("adopted-{}", ++names_);
    std::filesystem::create_directory(path);
    return format_text(
        "COPY (SELECT {0}::BIGINT AS id) TO '{1}/0.parquet'; "
        "CALL system.add_files('t', '`parquet`.`{1}`')",
        ++ids_, path);
  }

  std::string change() {
    Column& column = columns_[1 + below(columns_.size() - 1)];
    const std::string alter = "ALTER TABLE t ";
    switch (below(12)) {
      case 0: {
        Column& other = columns_[1];
        if (&other == &column) break;
        std::swap(column.name, other.name);
        return format_text(
            "{0}RENAME COLUMN {1} TO spare; {0}RENAME COLUMN {2} TO {1}; "
            "{0}RENAME COLUMN spare TO {2}",
            alter, column.name, other.name);
      }
      case 1:
        if (column.kind->wider.empty() || std::exchange(column.is_promoted, true)) break;
        return format_text("{}ALTER COLUMN {} TYPE {}", alter, column.name, column.kind->wider);
      case 2: {
        const Column& added = add_column(below(kinds().size()));
        return format_text("{}ADD COLUMN {} {} DEFAULT {}", alter, added.name, added.kind->type,
                           value(added));
      }
      case 3:
        column.is_promoted = false;
        return format_text("{0}DROP COLUMN {1}; {0}ADD COLUMN {1} {2}", alter, column.name,
                           column.kind->type);
      case 4: return format_text("DELETE FROM t WHERE id % 4 = {}", below(4));
      case 5:
        return alter + "SET TBLPROPERTIES " +
               pick({"('write.metadata.metrics.default' = 'counts')",
                     "('write.metadata.metrics.default' = 'none')",
                     "('write.parquet.compression-codec' = 'snappy')",
                     "('write.parquet.bloom-filter-enabled.column.id' = 'true')"});
      case 6: return "SET TimeZone = " + pick({"'America/New_York'", "'Asia/Kolkata'", "'UTC'"});
      case 7: return "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))";
      case 8:
        if (GetParam() % 2 != 0) break;
        return adoption();
      case 9:
        if (GetParam() % 3 != 0) break;
        return format_text(
            "{0}ADD COLUMN p{1} STRUCT<a: INT, b: ARRAY<INT>>; "
            "UPDATE t SET p{1} = {{'a': 1, 'b': [2]}} WHERE id % 2 = 0; "
            "{0}RENAME COLUMN p{1}.a TO c",
            alter, ++names_);
      default: break;
    }
    return "INSERT INTO t BY NAME " + some_rows();
  }

  std::string condition() {
    const Column& column = pick(columns_);
    const Texts values{value(column), value(column)};
    const bool is_time = column.kind->type == "DATE" || column.kind->type == "TIMESTAMPTZ";
    switch (below(7)) {
      case 0: return "true";
      case 1: return format_text("id > {}", below(ids_));
      case 2: return column.name + pick({" IS NULL", " IS NOT NULL"});
      case 3: return column.name + pick({" IN (", " NOT IN ("}) + join(values, ", ") + ")";
      case 4:
        if (is_time) return column.name + pick({"::DATE = ", "::TIMESTAMPTZ >= "}) + "'2026-03-08'";
        [[fallthrough]];
      default: return join(Texts{column.name, pick({"=", "<>", "<", ">="}), values[0]}, " ");
    }
  }

  // `@` is the table. Which of two equal zeros an aggregate gives is not settled.
  std::string query() {
    const auto column = [&] {
      const Column& chosen = pick(columns_);
      return std::pair(chosen.name, chosen.kind->values.back() == "'NaN'" ? " + 0.0" : "");
    };
    const auto [a, plus_a] = column();
    const auto [b, plus_b] = column();
    const std::string from = " FROM @ WHERE " + condition();
    return pick(
               {"SELECT *" + from, format_text("SELECT id, {}, {}::VARCHAR{}", a, b, from),
                "SELECT count(*)" + from,
                format_text("SELECT min({0}){1}, max({2}){3}{4}", a, plus_a, b, plus_b, from),
                format_text("SELECT count({0}), max({0}){1}, count(*){2}", a, plus_a, from),
                format_text("SELECT {0}{1}, count({2}), min(id){3} GROUP BY {0}", a, plus_a, b,
                            from),
                format_text("SELECT {0}{1}, count(*), max(id){2} GROUP BY ROLLUP ({0})", a, plus_a,
                            from),
                format_text("SELECT count(DISTINCT {}), max(id) FILTER ({} IS NULL){}", a, b, from),
                format_text("SELECT count(*) FROM (SELECT {}{} LIMIT 4 OFFSET 1)", a, from),
                format_text("SELECT id FROM (SELECT id{} ORDER BY {} DESC, id LIMIT 3)", from, a),
                format_text("SELECT id FROM @ WHERE {0} IN (SELECT {0}{1})", a, from)}) +
           " ORDER BY ALL";
  }

  static std::string of(std::string_view table, const std::string& query) {
    return join(split(query, '@'), table);
  }

  // `--gtest_shuffle --gtest_repeat=N` tries other seeds.
  std::shared_ptr<Random> random_ = seeded_random(
      GetParam() +
      (GTEST_FLAG_GET(shuffle) ? 100 * testing::UnitTest::GetInstance()->random_seed() : 0));
  std::vector<Column> columns_;
  int names_ = 0;
  int ids_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Seed, SqlReadersModel, testing::Range(0, 6));

TEST_P(SqlReadersModel, BothReadersGiveWhatACopyInDuckDbGives) {
  create();
  choose("duckdb");
  ASSERT_TRUE(duckdb_reads("SELECT id FROM t"));
  std::string history;
  for (int step = 0; step < 12; ++step) {
    const std::string statement = change();
    history += statement + ";\n";
    SCOPED_TRACE(history);
    ASSERT_NO_THROW(rows(statement));
    choose("bergy");
    rows("CREATE OR REPLACE TEMPORARY TABLE model AS FROM t");
    for (int round = 0; round < 6; ++round) {
      const std::string asked = query();
      const Texts wanted = rows(of("model", asked));
      for (const char* reader : {"bergy", "duckdb"}) {
        choose(reader);
        ASSERT_EQ(rows(of("t", asked)), wanted) << reader << ": " << asked;
      }
    }
    rows(format_text("ALTER TABLE t CREATE TAG step{}", step));
    const std::string past = format_text("FROM t VERSION AS OF 'step{}' ORDER BY id", step / 2);
    choose("duckdb");
    const Texts by_duckdb = rows(past);
    choose("bergy");
    ASSERT_EQ(by_duckdb, rows(past)) << past;
  }
}

}  // namespace
}  // namespace bergy::test
