// Statements outside a transaction, with a rival that commits while they run.

#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "bergy/sql.h"
#include "sql/rows.h"
#include "support/errors.h"
#include "support/folders.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;

class SqlRace : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(mkfifo(pipe_.c_str(), 0600), 0);
    sql_.run(
        "CREATE TABLE t (id INT, n INT) PARTITIONED BY (id);"
        "INSERT INTO t VALUES (1, 10), (2, 20)");
  }

  // `{}` in the statement reads the rows (1, 5) and (3, 7) from a pipe. The statement has found its
  // target when it opens the pipe, and the rival commits before the rows arrive.
  void race(std::string statement, const std::string& rival) {
    const std::jthread writer([&] {
      std::ofstream out(pipe_);
      SqlConnection(connect(folder_ / "warehouse")).run(rival);
      out << "id,n\n1,5\n3,7\n";
    });
    sql_.run(statement.replace(statement.find("{}"), 2, "read_csv('" + pipe_ + "')"));
  }

  std::vector<std::string> rows(const std::string& table = "t") {
    return run_sql(sql_, "FROM " + table + " ORDER BY ALL").rows;
  }

  static constexpr const char* kUpsert =
      "MERGE INTO t USING {} s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = t.n + s.n "
      "WHEN NOT MATCHED THEN INSERT *";

  TempFolder folder_;
  std::string pipe_ = folder_ / "pipe";
  SqlConnection sql_{connect(folder_ / "warehouse")};
};

TEST_F(SqlRace, AMergeThatLosesRunsAgainWithTheRowsThatItTookFromAPipe) {
  race(kUpsert, "UPDATE t SET n = 100 WHERE id = 1; INSERT INTO t VALUES (3, 300)");
  EXPECT_THAT(rows(), ElementsAre("1 | 105", "2 | 20", "3 | 307"));
}

TEST_F(SqlRace, ADeleteRunsAgainWhenItsFileWasRewritten) {
  sql_.run("ALTER TABLE t SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')");
  race("DELETE FROM t WHERE id IN (SELECT id FROM {})", "INSERT OVERWRITE t FROM t");
  EXPECT_THAT(rows(), ElementsAre("2 | 20"));
}

TEST_F(SqlRace, AnUpdateRunsAgainWhenRowsThatOnlyItsSubqueryReadHaveChanged) {
  race("UPDATE t SET n = (SELECT n FROM t WHERE id = 2) + (SELECT min(n) FROM {}) WHERE id = 1",
       "UPDATE t SET n = 200 WHERE id = 2");
  EXPECT_THAT(rows(), ElementsAre("1 | 205", "2 | 200"));
}

TEST_F(SqlRace, AnOverwriteThatReadsItsTableRunsAgainInEitherMode) {
  const std::string overwrite =
      "INSERT OVERWRITE t SELECT id, t.n + s.n FROM t JOIN {} s USING (id)";
  sql_.run("SET spark.sql.sources.partitionOverwriteMode = dynamic");
  race(overwrite, "UPDATE t SET n = 100 WHERE id = 1");
  EXPECT_THAT(rows(), ElementsAre("1 | 105", "2 | 20"));
  sql_.run("SET spark.sql.sources.partitionOverwriteMode = static");
  race(overwrite, "INSERT INTO t VALUES (3, 300)");
  EXPECT_THAT(rows(), ElementsAre("1 | 110", "3 | 307"));
}

TEST_F(SqlRace, AMergeWithoutRetriesNamesTheRivalAndCommitsNothing) {
  sql_.run("ALTER TABLE t SET TBLPROPERTIES ('commit.retry.num-retries' = '0')");
  EXPECT_THAT([&] { race(kUpsert, "INSERT INTO t VALUES (3, 300)"); },
              Fails(ErrorKind::Conflict, "(append) was committed meanwhile"));
  EXPECT_THAT(rows(), ElementsAre("1 | 10", "2 | 20", "3 | 300"));
}

TEST_F(SqlRace, AMergeAtSnapshotIsolationOverlooksARivalsNewKey) {
  sql_.run("ALTER TABLE t SET TBLPROPERTIES ('write.merge.isolation-level' = 'snapshot')");
  race(kUpsert, "INSERT INTO t VALUES (3, 300)");
  EXPECT_THAT(rows(), ElementsAre("1 | 15", "2 | 20", "3 | 7", "3 | 300"));
}

TEST_F(SqlRace, ALoneStatementSeesAllOfATransactionOrNone) {
  sql_.run("CREATE TABLE u AS SELECT 70 AS n; CREATE TABLE seen (t INT, count INT, u INT)");
  race("INSERT INTO seen VALUES ((SELECT sum(n) FROM t), (SELECT count(*) FROM {}), (FROM u))",
       "BEGIN; INSERT INTO t VALUES (4, 40); UPDATE u SET n = n - 40; COMMIT");
  EXPECT_THAT(rows("seen"), ElementsAre("70 | 2 | 30"));
}

TEST_F(SqlRace, WaitingForAPipeCanBeCancelled) {
  const Catalog catalog = connect(folder_ / "warehouse");
  const std::jthread writer([&] {
    const std::ofstream out(pipe_);
    catalog.runtime().cancellation->request();
  });
  EXPECT_THAT([&] { SqlConnection(catalog).run("INSERT INTO t FROM read_csv('" + pipe_ + "')"); },
              Fails(ErrorKind::Cancelled));
}

TEST_F(SqlRace, IncrementsFromSeveralConnectionsAreAllKept) {
  {
    std::vector<std::jthread> writers;
    for (int i = 0; i < 3; ++i) {
      writers.emplace_back([&] {
        SqlConnection connection(connect(folder_ / "warehouse"));
        for (int round = 0; round < 4; ++round) connection.run("UPDATE t SET n = n + 1");
      });
    }
  }
  EXPECT_THAT(rows(), ElementsAre("1 | 22", "2 | 32"));
}

TEST_F(SqlRace, AConnectionsEndRollsItsTransactionBack) {
  {
    SqlConnection leaving(connect(folder_ / "warehouse"));
    leaving.run("BEGIN; TRUNCATE t");
    EXPECT_TRUE(leaving.in_transaction());
  }
  EXPECT_THAT(rows(), ElementsAre("1 | 10", "2 | 20"));
}

}  // namespace
}  // namespace bergy::test
