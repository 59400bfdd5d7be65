#include "catalog/sql/sql_catalog.h"

#include <filesystem>
#include <thread>

#include "catalog/catalog_contract.h"
#include "catalog/sql/sqlite.h"
#include "support/errors.h"
#include "support/sample_metadata.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

Properties sqlite_in(const std::string& folder) {
  return {{"uri", "sqlite:" + folder + "/catalog.db"}, {"warehouse", folder}};
}

INSTANTIATE_TEST_SUITE_P(Sqlite, CatalogContract, testing::Values(sqlite_in));
INSTANTIATE_TEST_SUITE_P(Sqlite, PointerContract, testing::Values(sqlite_in));

// Hands each write's commit to `on_commit`.
class UnreliableDatabase final : public Database {
 public:
  UnreliableDatabase(std::unique_ptr<Database> inner, std::function<void(Database&)> on_commit)
      : inner_(std::move(inner)), on_commit_(std::move(on_commit)) {}

  bool begin(Access access) override { return inner_->begin(access); }
  void commit() override { on_commit_(*inner_); }
  void rollback() noexcept override { inner_->rollback(); }
  std::vector<Row> execute(std::string_view sql, Parameters parameters) override {
    return inner_->execute(sql, parameters);
  }
  std::vector<std::string> columns_of(std::string_view table) override {
    return inner_->columns_of(table);
  }

 private:
  std::unique_ptr<Database> inner_;
  std::function<void(Database&)> on_commit_;
};

class SqliteCatalog : public CatalogFixture {
 protected:
  void SetUp() override { start(sqlite_in(folder / "warehouse")); }

  std::unique_ptr<Database> database() {
    return open_sqlite(options.properties.at("uri"), {}, Runtime());
  }

  std::vector<Database::Row> run(std::string_view sql) {
    const auto connection = database();
    connection->begin(Database::Access::Write);
    auto rows = connection->execute(sql, {});
    connection->commit();
    return rows;
  }

  void commit_through(const std::function<void(Database&)>& on_commit) {
    catalog = std::make_shared<SqlCatalog>(options, 1, [=, this] {
      return std::make_unique<UnreliableDatabase>(database(), on_commit);
    });
  }
};

TEST_F(SqliteCatalog, AMissingWarehouseReadsAsEmptyAndStaysMissing) {
  std::filesystem::remove_all(folder / "warehouse");
  for (const auto& client : {catalog, connect()}) {
    EXPECT_THAT(client->list_namespaces({}), IsEmpty());
    EXPECT_FALSE(client->load_table("db.t"));
    EXPECT_THAT([&] { client->drop_table("db.t"); }, Fails(ErrorKind::NotFound));
  }
  EXPECT_THAT([&] { create("db.t"); }, Fails(ErrorKind::NotFound));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(SqliteCatalog, RowsAreThoseOfTheJdbcCatalog) {
  const std::string first = create("db.t").metadata_location;
  const std::string second = commit(append("db.t", 1)).metadata_location;
  EXPECT_THAT(run("SELECT * FROM iceberg_tables"),
              ElementsAre(ElementsAre("default", "db", "t", second, first, "TABLE")));
  EXPECT_THAT(run("SELECT * FROM iceberg_namespace_properties"),
              ElementsAre(ElementsAre("default", "db", "exists", "true")));
  options.name = "another";
  EXPECT_THAT(connect()->list_namespaces({}), IsEmpty());
}

TEST_F(SqliteCatalog, SchemaV0WorksAndIsAlteredOnlyOnRequest) {
  run("ALTER TABLE iceberg_tables DROP COLUMN iceberg_type");
  create("db.t");
  commit(append("db.t", 1));
  const ViewDefinition view{.schema = sample_definition().schema,
                            .representations = {{.sql = "x"}}};
  EXPECT_THAT([&] { catalog->define_view("db.v", view, false); },
              Fails(ErrorKind::Unsupported, "jdbc.schema-version"));
  EXPECT_THAT(run("SELECT * FROM iceberg_tables"), ElementsAre(SizeIs(5)));

  options.properties["jdbc.schema-version"] = "V1";
  connect()->define_view("db.v", view, false);
  commit(append("db.t", 2));
  EXPECT_THAT(catalog->list_tables({"db"}), ElementsAre(Identifier("db.t")));
  EXPECT_THAT(catalog->list_views({"db"}), ElementsAre(Identifier("db.v")));
}

TEST_F(SqliteCatalog, EverySpellingOfTheUriReachesTheSameDatabase) {
  const std::string path = folder / "warehouse/catalog.db";
  for (const std::string& uri : {"sqlite:///" + path, "jdbc:sqlite:" + path,
                                 "jdbc:sqlite:file:" + path + "?foreign_keys=on"}) {
    options.properties["uri"] = uri;
    EXPECT_TRUE(connect()->namespace_exists({"db"})) << uri;
  }
}

TEST_F(SqliteCatalog, OtherKindsOfCatalogAreRefusedByNameAlone) {
  options.properties["uri"] = "jdbc:abacus://user:secret@/db";
  EXPECT_THAT([&] { connect(); }, Fails(ErrorKind::Unsupported, "'abacus' catalogs"));
}

TEST_F(SqliteCatalog, NamesThatTheLayoutCannotHoldAreRefused) {
  for (const char* level : {"a.b", "..", "", "\xff"}) {
    EXPECT_THAT([&] { catalog->create_namespace({level}, {}); }, Fails(ErrorKind::InvalidArgument));
  }
}

TEST_F(SqliteCatalog, AFileThatIsNoDatabaseIsNamedAndLeftAlone) {
  const std::string text(200, 'x');
  write_file(folder / "other/catalog.db", text);
  EXPECT_THAT([&] { start(sqlite_in(folder / "other")); },
              Fails(ErrorKind::Io, "other/catalog.db"));
  EXPECT_EQ(read_file(folder / "other/catalog.db"), text);
}

TEST_F(SqliteCatalog, ASteadyWriterKeepsItsJournalAndSharesTheDatabase) {
  const std::string journal = folder / "warehouse/catalog.db-journal";
  create("db.t");
  for (int64_t id = 1; id <= 20; ++id) commit(append("db.t", id));
  EXPECT_TRUE(std::filesystem::exists(journal));

  const auto steady = std::exchange(catalog, connect());
  commit(append("db.t", 21));
  catalog = steady;
  EXPECT_EQ(commit(append("db.t", 22)).metadata->head()->parent_id, 21);
}

TEST_F(SqliteCatalog, ASteadyWriterLeavesNoJournal) {
  create("db.t");
  for (int64_t id = 1; id <= 20; ++id) commit(append("db.t", id));
  catalog.reset();
  EXPECT_FALSE(std::filesystem::exists(folder / "warehouse/catalog.db-journal"));
}

TEST_F(SqliteCatalog, ASteadyWriterLeavesAWriteAheadLogInUse) {
  create("db.t");
  const auto other = database();
  other->begin(Database::Access::Read);
  other->rollback();
  other->execute("PRAGMA journal_mode = WAL", {});
  for (int64_t id = 1; id <= 20; ++id) commit(append("db.t", id));
  catalog.reset();
  EXPECT_EQ(run("PRAGMA journal_mode").at(0).at(0), "wal");
}

TEST_F(SqliteCatalog, AWaitForTheLockEndsOnCancellationOrTimeout) {
  create("db.t");
  const TableCommit entry = append("db.t", 1);
  const auto holder = database();
  holder->begin(Database::Access::Write);
  {
    const std::jthread user([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      options.runtime.cancellation->request();
    });
    EXPECT_THAT([&] { commit(entry); }, Fails(ErrorKind::Cancelled));
  }
  options.runtime.cancellation->reset();
  options.properties["jdbc.busy_timeout"] = "10";
  catalog = connect();
  EXPECT_THAT([&] { commit(entry); }, Fails(ErrorKind::Io, "jdbc.busy_timeout"));
  EXPECT_THAT(metadata_files(), SizeIs(1));
  holder->rollback();
  EXPECT_EQ(commit(entry).metadata->head()->id, 1);
}

TEST_F(SqliteCatalog, AnUnknownOutcomeRemovesNothing) {
  create("db.t");
  commit_through([](Database&) { fail(ErrorKind::CommitUnknown, "no answer"); });
  EXPECT_THAT([&] { commit(append("db.t", 1)); }, Fails(ErrorKind::CommitUnknown, "no answer"));
  commit_through([](Database&) { throw std::bad_alloc(); });
  EXPECT_THAT([&] { commit(append("db.t", 1)); }, Fails(ErrorKind::CommitUnknown));
  EXPECT_THAT(io->locations("remove"), IsEmpty());
  EXPECT_THAT(metadata_files(), SizeIs(3));
}

TEST_F(SqliteCatalog, ACommitWhoseAnswerWasLostIsFoundEvenUnderALaterOne) {
  create("db.t");
  commit_through([&](Database& real) {
    real.commit();
    connect()->commit(std::vector{append("db.t", 2)});
    fail(ErrorKind::CommitUnknown, "no answer");
  });
  EXPECT_EQ(commit(append("db.t", 1)).metadata->head()->id, 1);
  EXPECT_EQ(load("db.t")->head()->parent_id, 1);
}

}  // namespace
}  // namespace bergy::test
