#include <filesystem>
#include <thread>

#include "bergy/sql.h"
#include "data/arrow_types.h"
#include "data/delete_writer.h"
#include "sql/rows.h"
#include "support/errors.h"
#include "support/folders.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;

class SqlConnectionTest : public testing::Test {
 protected:
  std::vector<std::string> rows(std::string_view script) { return run_sql(sql_, script).rows; }

  // Asks for a stop once the statement is well under way.
  std::jthread cancel_soon() const {
    return std::jthread([cancellation = catalog_.runtime().cancellation] {
      std::this_thread::sleep_for(std::chrono::milliseconds(150));
      cancellation->request();
    });
  }

  std::vector<std::string> data_files(const char* table) const {
    std::vector<std::string> paths;
    for (const ScanTask& task : catalog_.table(table).scan().plan()) {
      paths.push_back(task.file.path.substr(task.file.path.find('/')));
    }
    return paths;
  }

  TempFolder folder_;
  Catalog catalog_ = connect(folder_ / "warehouse");
  SqlConnection sql_{catalog_};
};

TEST(SqlInput, EndsAStatementOnlyAtASemicolonOutsideQuotesAndComments) {
  EXPECT_EQ(complete_statements_length("SELECT 1; SELECT 2; SEL"), 19U);
  for (const char* open : {"SELECT ';", "SELECT 'it'';", "SELECT \";", "SELECT `;", "SELECT -- ;",
                           "SELECT /* /* */ ;", "SELECT $a$ $$;", "SELECT E'\\';"}) {
    EXPECT_EQ(complete_statements_length(open), 0U) << open;
  }
  EXPECT_EQ(complete_statements_length("SELECT '\\';"), 11U);
}

TEST(SqlInput, IsBlankWithOnlySpaceSemicolonsAndWholeComments) {
  EXPECT_TRUE(is_blank_sql(" ;\n-- a note\n/* another */;"));
  EXPECT_FALSE(is_blank_sql("/* still open"));
  EXPECT_FALSE(is_blank_sql("; SELECT"));
}

TEST_F(SqlConnectionTest, StopsAScriptAtItsFirstErrorAndKeepsWhatCameBefore) {
  EXPECT_THAT(
      [&] { sql_.run("CREATE TABLE a (x INT);\n SELECT 'open; CREATE TABLE b (x INT)", {}, 10); },
      Fails(ErrorKind::InvalidArgument, "at line 11, column 9"));
  EXPECT_THAT(rows("SHOW TABLES"), ElementsAre("default | a | false"));
}

TEST_F(SqlConnectionTest, RunsAQueryToItsEndWithoutAReceiver) {
  EXPECT_THAT([&] { sql_.run("SELECT if(range < 500000, 1, error('late')) FROM range(600000)"); },
              Fails(ErrorKind::InvalidArgument, "late"));
}

TEST_F(SqlConnectionTest, GivesTheReasonWhenAStreamFailsWhileItsReaderIsBusy) {
  sql_.run("CREATE TABLE t AS FROM range(400000)");
  const std::vector<std::string> threads = rows("SELECT current_setting('threads')");
  const auto read_slowly = [](const SqlResult& result) {
    while (next_batch(*result.rows)) std::this_thread::sleep_for(std::chrono::microseconds(200));
  };
  for (int attempt = 0; attempt < 5; ++attempt) {
    EXPECT_THAT(
        [&] { sql_.run("SELECT if(range < 300000, range, error('late')) FROM t", read_slowly); },
        Fails(ErrorKind::InvalidArgument, "late"));
  }
  EXPECT_EQ(rows("SELECT current_setting('threads')"), threads);
}

TEST_F(SqlConnectionTest, GoesOnAfterAStreamThatWasNotReadToItsEnd) {
  sql_.run("CREATE TABLE t AS FROM range(500000)");
  sql_.run("FROM t", [](const SqlResult& result) { EXPECT_TRUE(next_batch(*result.rows)); });
  EXPECT_THAT(rows("SELECT count(*) FROM t"), ElementsAre("500000"));
}

TEST_F(SqlConnectionTest, PointsAtTheRightPlaceAfterUnicodeSpaces) {
  sql_.run("\uFEFFCREATE\u00A0TABLE t (x INT)");
  EXPECT_THAT([&] { sql_.run("SELECT\u00A0x,\u00A0y\u00A0FROM\u00A0t"); },
              Fails(ErrorKind::NotFound, "column 11"));
}

TEST_F(SqlConnectionTest, RefusesAZeroByteRatherThanCutTheStatementShort) {
  using namespace std::string_view_literals;
  EXPECT_THAT([&] { sql_.run("SELECT 1\0 WHERE false"sv); },
              Fails(ErrorKind::InvalidArgument, "zero byte"));
}

TEST_F(SqlConnectionTest, ThrowsOnlyErrorsForStatementsThatAreCutShort) {
  sql_.run("CREATE TABLE t (a INT, b STRING)");
  for (const std::string_view whole :
       {"CREATE TABLE u (a DECIMAL(9, 2) DEFAULT 1, b MAP<INT, STRUCT<c: INT[]>>) TBLPROPERTIES (",
        "WITH w(a) AS (FROM x: t) INSERT INTO t (a) SELECT t.* FROM t VERSION AS OF - (",
        "MERGE INTO t USING t s ON t.a = s.a WHEN MATCHED AND s.a > 0 THEN UPDATE SET t.a = 1 (",
        "ALTER TABLE t CREATE OR REPLACE BRANCH b AS OF VERSION 1 WITH SNAPSHOT RETENTION 1 x",
        "CALL system.add_files(table => 't', source_table => 'x', partition_filter => map(1, "}) {
    for (size_t length = 1; length <= whole.size(); ++length) {
      try {
        sql_.run(whole.substr(0, length));
      } catch (const Error& error) {
        EXPECT_NE(error.kind(), ErrorKind::Internal) << whole.substr(0, length);
      }
    }
  }
}

TEST_F(SqlConnectionTest, CancellationInterruptsDuckDbAndCommitsNothing) {
  sql_.run("CREATE TABLE t (n DOUBLE); SELECT 1");
  {
    const std::jthread canceller = cancel_soon();
    EXPECT_THAT([&] { sql_.run("INSERT INTO t SELECT sum(sin(range)) FROM range(5000000000)"); },
                Fails(ErrorKind::Cancelled));
  }
  catalog_.runtime().cancellation->reset();
  EXPECT_THAT(rows("SELECT count(*) FROM t.snapshots"), ElementsAre("0"));
}

TEST_F(SqlConnectionTest, NamesACorruptFileWithItsOwnKindOfError) {
  sql_.run("CREATE TABLE t AS FROM range(10)");
  const std::string file = data_files("t")[0];
  write_file(file, "not Parquet");
  EXPECT_THAT([&] { sql_.run("INSERT INTO t FROM t"); },
              Fails(ErrorKind::Corrupt, std::filesystem::path(file).filename()));
  EXPECT_THAT(rows("SELECT count(*) FROM t.snapshots"), ElementsAre("1"));
}

TEST_F(SqlConnectionTest, OpensOnlyTheFilesThatAQueryNeeds) {
  sql_.run("CREATE TABLE t AS SELECT 1 AS id");
  std::filesystem::remove(data_files("t")[0]);
  sql_.run("INSERT INTO t VALUES (2)");
  EXPECT_THAT(rows("SELECT id FROM t WHERE id > 1"), ElementsAre("2"));
  EXPECT_THAT(rows("SELECT count(*) FROM t"), ElementsAre("2"));
}

TEST_F(SqlConnectionTest, ReadsOneVersionOfATableThroughoutAStatement) {
  sql_.run("CREATE TABLE t AS FROM range(400000)");
  SqlConnection rival(catalog_);
  int64_t count = 0;
  sql_.run("FROM t UNION ALL FROM t", [&](const SqlResult& result) {
    rival.run("INSERT OVERWRITE t VALUES (1)");
    while (const Batch batch = next_batch(*result.rows)) count += batch->num_rows();
  });
  EXPECT_EQ(count, 800000);
}

TEST_F(SqlConnectionTest, GivesUuidsAndVariantsTheirArrowTypes) {
  sql_.run("SELECT [uuid()], parse_json('1')", [](const SqlResult& result) {
    const arrow::Schema& schema = *result.rows->schema();
    EXPECT_TRUE(schema.field(0)->type()->field(0)->type()->Equals(to_arrow(Type{TypeKind::Uuid})));
    EXPECT_TRUE(schema.field(1)->type()->Equals(to_arrow(Type{TypeKind::Variant})));
  });
}

TEST_F(SqlConnectionTest, TakesThreadsAndMemoryFromTheRuntimeAndSpillsToTheTemporaryFolder) {
  const Runtime runtime{.executor = make_thread_pool(3), .memory_bytes = int64_t{600} << 20};
  SqlConnection limited(connect(folder_ / "other", {.runtime = runtime}));
  const auto setting = [&](const std::string& name) {
    return run_sql(limited, "SELECT current_setting('" + name + "')").rows[0];
  };
  EXPECT_EQ(setting("threads"), "3");
  EXPECT_EQ(setting("memory_limit"), "300.0 MiB");
  EXPECT_THAT(setting("temp_directory"),
              testing::StartsWith(std::filesystem::temp_directory_path().string()));
}

TEST_F(SqlConnectionTest, TriesAnotherDialectsViewAndKeepsItsSql) {
  const auto define = [&](const char* name, const std::string& query) {
    catalog_.create_view(name, {.schema = {.fields = {{1, "n", {TypeKind::Long}}}},
                                .representations = {{.sql = query, .dialect = "spark"}},
                                .default_namespace = {"default"}});
  };
  sql_.run("CREATE TABLE t AS FROM range(3)");
  define("plain", "SELECT count(1) FROM `default`.`t`");
  define("sparkish", "SELECT x FROM t LATERAL VIEW explode(array(1)) AS x");
  define("unbalanced", "SELECT 1)) AS a, ((SELECT 2");
  EXPECT_THAT(rows("SELECT n FROM plain"), ElementsAre("3"));
  EXPECT_THAT([&] { sql_.run("FROM sparkish"); }, Fails(ErrorKind::InvalidArgument, "'spark'"));
  EXPECT_THAT([&] { sql_.run("FROM unbalanced"); }, Fails(ErrorKind::InvalidArgument, "view"));

  EXPECT_THAT(rows("CREATE OR REPLACE VIEW sparkish AS SELECT 7 AS n; FROM sparkish"),
              ElementsAre("7"));
  EXPECT_EQ(catalog_.view("sparkish")->version().representations.size(), 2U);
}

TEST_F(SqlConnectionTest, CountsRowsLessThoseThatAnEqualityDeleteRemoved) {
  sql_.run("CREATE TABLE t AS FROM range(5)");
  Table table = catalog_.table("t");
  const std::vector<std::vector<Value>> keys{{int64_t{1}}, {int64_t{3}}};
  table.change_files({.added = write_equality_deletes({table.metadata(), make_file_io()}, {1},
                                                      make_batch(table.schema(), keys), 0, {})});
  EXPECT_THAT(rows("SELECT count(*) FROM t"), ElementsAre("3"));
  EXPECT_THAT(rows("SELECT record_count FROM t.partitions"), ElementsAre("5"));
  EXPECT_THAT(rows("EXPLAIN FROM t"), testing::Contains("  delete files: 1"));
}

TEST_F(SqlConnectionTest, RunsTheOrdersExampleTwiceInOneWarehouse) {
  const std::string example = read_file("examples/orders.sql");
  const std::vector<std::string> first = rows(example);
  EXPECT_FALSE(first.empty());
  EXPECT_EQ(rows(example), first);
}

}  // namespace
}  // namespace bergy::test
