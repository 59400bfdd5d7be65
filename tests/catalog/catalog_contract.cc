#include "catalog/catalog_contract.h"

#include <thread>

#include "base/uuid.h"
#include "catalog/catalog_refs.h"
#include "io/location.h"
#include "support/errors.h"
#include "support/sample_metadata.h"

namespace bergy::test {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

const Properties kKeepOneOldFile = {{"write.metadata.previous-versions-max", "1"},
                                    {"write.metadata.delete-after-commit.enabled", "true"}};

void CatalogFixture::start(const Properties& properties) {
  options = {.properties = properties, .io = io};
  catalog = connect();
  catalog->create_namespace({"db"}, {});
}

Properties CatalogFixture::eager_cleanup() {
  // Nessie deletes nothing.
  return dynamic_cast<CatalogRefs*>(catalog.get()) != nullptr ? Properties() : kKeepOneOldFile;
}

TableCommit CatalogFixture::creation(const Identifier& name, const Properties& properties) {
  const std::string uuid = random_uuid(*options.runtime.random);
  TableDefinition definition = sample_definition(properties);
  definition.location = catalog->default_location(name, uuid);
  return {name, {require::Absent{}}, updates_to_create(definition, uuid)};
}

LoadedTable CatalogFixture::create(const Identifier& name, const Properties& properties) {
  return commit(creation(name, properties));
}

TableCommit CatalogFixture::change(const Identifier& name, const TableUpdates& updates) {
  return {name, requirements_for(load(name).get(), updates), updates};
}

TableCommit CatalogFixture::append(const Identifier& name, int64_t snapshot_id) {
  return change(name, append_updates(*load(name), snapshot_id));
}

std::vector<std::string> CatalogFixture::metadata_files() {
  std::vector<std::string> files;
  io->list(absolute_location(folder.path()), [&](const FileInfo& file) {
    if (file.location.ends_with(".metadata.json")) files.push_back(file.location);
  });
  std::ranges::sort(files);
  return files;
}

namespace {

ViewDefinition query(const std::string& sql) {
  return {.schema = sample_definition().schema, .representations = {{.sql = sql, .dialect = "x"}}};
}

// Runs `work` once, just before the next `operation` on storage.
void interrupt(FaultyFileIO& io, std::string_view operation, const std::function<void()>& work) {
  io.before = [&io, operation, work](std::string_view called, const std::string&) {
    if (called != operation) return;
    io.before = nullptr;
    work();
  };
}

TEST_P(CatalogContract, NamespacesAreMatchedByWholeLevels) {
  catalog->create_namespace({"axb", "c"}, {});
  for (const char* name : {"a_b", "ax", "a%"}) {
    EXPECT_FALSE(catalog->namespace_exists({name})) << name;
  }
  EXPECT_TRUE(catalog->namespace_exists({"axb"}));
  EXPECT_THAT(catalog->list_namespaces({}), ElementsAre(Namespace{"axb"}, Namespace{"db"}));
  EXPECT_THAT(catalog->list_namespaces({"axb"}), ElementsAre(Namespace{"axb", "c"}));
  EXPECT_THAT([&] { catalog->drop_namespace({"axb"}); }, Fails(ErrorKind::NotEmpty));
  EXPECT_THAT([&] { catalog->create_namespace({"db"}, {}); }, Fails(ErrorKind::AlreadyExists));
  EXPECT_THAT([&] { catalog->list_tables({"ax"}); }, Fails(ErrorKind::NotFound, "ax"));
}

TEST_P(CatalogContract, NamespacesDifferByCase) {
  catalog->create_namespace({"axb", "c"}, {});
  EXPECT_FALSE(catalog->namespace_exists({"AXB"}));
}

TEST_P(CatalogContract, ANamespaceOutlivesItsProperties) {
  catalog->create_namespace({"n"}, {{"a", "1"}, {"b", ""}});
  catalog->update_namespace_properties({"n"}, {{"c", "'3'"}}, {"a"});
  Properties properties = catalog->namespace_properties({"n"});
  // Some catalogs add these.
  for (const char* key : {"location", "hive.metastore.database.owner"}) properties.erase(key);
  EXPECT_EQ(properties, (Properties{{"b", ""}, {"c", "'3'"}}));
  catalog->update_namespace_properties({"n"}, {}, {"b", "c"});
  EXPECT_TRUE(catalog->namespace_exists({"n"}));
  catalog->drop_namespace({"n"});
  EXPECT_FALSE(catalog->namespace_exists({"n"}));
}

TEST_P(CatalogContract, ATableIsCreatedRenamedDroppedAndRegistered) {
  const LoadedTable table = create("db.b");
  create("db.a");
  EXPECT_THAT([&] { create("db.a"); }, Fails(ErrorKind::AlreadyExists, "db.a"));
  EXPECT_THAT([&] { create("none.a"); }, Fails(ErrorKind::NotFound, "none"));
  EXPECT_THAT([&] { catalog->rename_table("db.b", "db.a"); }, Fails(ErrorKind::AlreadyExists));
  EXPECT_THAT([&] { catalog->rename_table("db.b", "none.b"); }, Fails(ErrorKind::NotFound));
  EXPECT_THAT([&] { catalog->drop_namespace({"db"}); }, Fails(ErrorKind::NotEmpty));

  catalog->rename_table("db.b", "db.c");
  EXPECT_THAT(catalog->list_tables({"db"}), ElementsAre(Identifier("db.a"), Identifier("db.c")));
  catalog->drop_table("db.c");
  EXPECT_FALSE(catalog->load_table("db.c"));
  EXPECT_THAT([&] { catalog->drop_table("db.c"); }, Fails(ErrorKind::NotFound));
  catalog->register_table("db.d", table.metadata_location);
  EXPECT_EQ(load("db.d")->uuid, table.metadata->uuid);
}

TEST_P(CatalogContract, ATableCanBeBornWithASnapshot) {
  TableCommit entry = creation("db.t");
  entry.updates.append_range(append_updates(apply_updates(nullptr, entry.updates, 0), 1));
  commit(entry);
  EXPECT_EQ(load("db.t")->head()->id, 1);
}

TEST_P(CatalogContract, ALoadSeesWhatAnotherClientCommitted) {
  create("db.t");
  connect()->commit(std::vector{append("db.t", 1)});
  EXPECT_EQ(catalog->load_table("db.t")->metadata->head()->id, 1);
}

TEST_P(CatalogContract, ACommitDoesNotReachATableThatWasCreatedAgain) {
  create("db.t");
  const TableCommit stale = append("db.t", 1);
  catalog->drop_table("db.t");
  EXPECT_THAT([&] { commit(stale); }, Fails(ErrorKind::NotFound));
  create("db.t");
  EXPECT_THAT([&] { commit(stale); }, Fails(ErrorKind::Conflict, "UUID"));
}

TEST_P(CatalogContract, EverySuccessAmongRacingClientsIsInTheHistory) {
  create("db.t");
  constexpr int kClients = 20;
  std::vector<std::jthread> clients;
  for (int64_t id = 1; id <= kClients; ++id) {
    clients.emplace_back([id, client = id % 2 == 0 ? catalog : connect()] {
      for (int attempt = 0; attempt < kClients; ++attempt) {
        try {
          const TableMetadataPtr base = client->load_table("db.t")->metadata;
          const TableUpdates updates = append_updates(*base, id);
          client->commit(
              std::vector{TableCommit{"db.t", requirements_for(base.get(), updates), updates}});
          return;
        } catch (const Error& error) {
          EXPECT_EQ(error.kind(), ErrorKind::Conflict) << error.what();
        }
      }
    });
  }
  clients.clear();
  const TableMetadataPtr table = load("db.t");
  EXPECT_THAT(table->ancestors(table->head()), SizeIs(kClients));
  // A server writes as many files as it likes.
  if (!catalog->abilities().places_tables) {
    EXPECT_THAT(metadata_files(), SizeIs(kClients + 1));
  }
}

TEST_P(CatalogContract, CommitsToDifferentBranchesDoNotShareASequenceNumber) {
  create("db.t");
  const auto onto = [&](const std::string& branch, int64_t id) {
    return change("db.t",
                  {append_updates(*load("db.t"), id).front(), update::SetRef{branch, {id}}});
  };
  commit(append("db.t", 1));
  const TableCommit loser = onto("y", 3);
  commit(onto("x", 2));
  EXPECT_THAT([&] { commit(loser); }, Fails(ErrorKind::Conflict));
  EXPECT_EQ(commit(onto("y", 3)).metadata->head("y")->sequence_number, 3);
}

TEST_P(CatalogContract, WhenOneOfSeveralTablesIsStaleNoneChanges) {
  create("db.a", eager_cleanup());
  create("db.b");
  commit(append("db.a", 1));
  const std::vector both = {append("db.a", 2), append("db.b", 2)};
  commit(append("db.b", 9));
  const std::vector<std::string> files = metadata_files();
  EXPECT_THAT([&] { catalog->commit(both); }, Fails(ErrorKind::Conflict));
  const std::vector fresh = {append("db.a", 2), append("db.b", 2)};
  const bool is_able = catalog->abilities().changes_several_tables;
  if (!is_able) {
    EXPECT_THAT([&] { catalog->commit(fresh); }, Fails(ErrorKind::Unsupported));
  }
  EXPECT_EQ(load("db.a")->head()->id, 1);
  EXPECT_EQ(metadata_files(), files);
  if (is_able) {
    EXPECT_EQ(catalog->commit(fresh)[1].metadata->head()->id, 2);
  }
}

TEST_P(CatalogContract, ATableIsReplacedByTheLayoutThatItHasOrOnceHad) {
  const TableMetadataPtr first = create("db.t").metadata;
  TableDefinition other = sample_definition();
  other.partition_by.clear();
  other.order_by = {other.schema.fields.front().name + " desc"};
  for (TableDefinition definition : {sample_definition(), other, sample_definition()}) {
    definition.location = first->location;
    commit(change("db.t", updates_to_replace(*load("db.t"), definition)));
  }
  EXPECT_EQ(load("db.t")->spec(), first->spec());
  EXPECT_EQ(load("db.t")->sort_order(), first->sort_order());
  EXPECT_THAT(load("db.t")->sort_orders, SizeIs(2));
}

TEST_P(CatalogContract, StatisticsAndKeysComeAndGoAndSoDoUnusedSchemasAndSpecs) {
  create("db.t", {{"format-version", "3"}});
  commit(append("db.t", 1));
  const StatisticsFile statistics{.snapshot_id = 1, .path = folder / "warehouse/s.puffin"};
  const PartitionStatisticsFile partitions{.snapshot_id = 1,
                                           .path = folder / "warehouse/p.parquet"};
  Schema wider = load("db.t")->schema();
  wider.fields.push_back({.id = 99, .name = "more", .type = {TypeKind::Int}});
  commit(
      change("db.t", {update::SetStatistics{statistics}, update::SetPartitionStatistics{partitions},
                      update::AddEncryptionKey{{.id = "k", .encrypted_metadata = "AAAA"}},
                      update::AddSchema{wider}, update::AddSpec{}}));
  TableMetadataPtr table = load("db.t");
  EXPECT_THAT(table->statistics, ElementsAre(statistics));
  EXPECT_THAT(table->partition_statistics, ElementsAre(partitions));
  EXPECT_THAT(table->encryption_keys, SizeIs(1));

  commit(change("db.t", {update::RemoveStatistics{1}, update::RemovePartitionStatistics{1},
                         update::RemoveEncryptionKey{"k"}, update::RemoveSchemas{{1}},
                         update::RemoveSpecs{{1}}}));
  table = load("db.t");
  EXPECT_THAT(table->statistics, IsEmpty());
  EXPECT_THAT(table->partition_statistics, IsEmpty());
  EXPECT_THAT(table->encryption_keys, IsEmpty());
  EXPECT_THAT(table->schemas, SizeIs(1));
  EXPECT_THAT(table->specs, SizeIs(1));
}

TEST_P(CatalogContract, SeveralTablesCommitTogetherAndOnesOnlyReadGetNoFile) {
  create("db.z");
  const LoadedTable read = create("db.r");
  const std::vector entries{append("db.z", 1), change("db.r", {}), creation("db.a")};
  if (!catalog->abilities().checks_reads) {
    EXPECT_THAT([&] { catalog->commit(entries); }, Fails(ErrorKind::Unsupported, "serializable"));
    EXPECT_FALSE(load("db.z")->head());
    return;
  }
  const auto results = catalog->commit(entries);
  EXPECT_EQ(results[0].metadata->head()->id, 1);
  EXPECT_EQ(results[1].metadata_location, read.metadata_location);
  EXPECT_EQ(load("db.a")->uuid, results[2].metadata->uuid);
  EXPECT_THAT([&] { catalog->commit(std::vector{append("db.z", 2), append("db.z", 3)}); },
              Fails(ErrorKind::InvalidArgument, "twice"));
}

TEST_P(CatalogContract, ViewsAndTablesShareNamesButNotOperations) {
  create("db.t");
  catalog->define_view("db.v", query("SELECT 1"), false);
  catalog->define_view("db.v", query("SELECT 2"), true);
  EXPECT_EQ(connect()->load_view("db.v")->version().representations[0].sql, "SELECT 2");
  EXPECT_THAT([&] { catalog->define_view("db.v", query("x"), false); },
              Fails(ErrorKind::AlreadyExists));
  EXPECT_THAT([&] { catalog->define_view("db.t", query("x"), true); },
              Fails(ErrorKind::AlreadyExists));
  // A REST server starts its sentence with the word, as Java's kit demands.
  EXPECT_THAT([&] { create("db.v"); }, testing::AnyOf(Fails(ErrorKind::AlreadyExists, "view"),
                                                      Fails(ErrorKind::AlreadyExists, "View")));
  EXPECT_THAT([&] { catalog->drop_table("db.v"); }, Fails(ErrorKind::NotFound));
  EXPECT_FALSE(catalog->load_table("db.v"));
  EXPECT_FALSE(catalog->load_view("db.t"));

  catalog->rename_view("db.v", "db.w");
  EXPECT_THAT(catalog->list_views({"db"}), ElementsAre(Identifier("db.w")));
  EXPECT_THAT(catalog->list_tables({"db"}), ElementsAre(Identifier("db.t")));
  catalog->drop_view("db.w");
  EXPECT_THAT(catalog->list_views({"db"}), IsEmpty());
}

TEST_P(CatalogContract, OddNamesStayInsideTheWarehouse) {
  const std::string root = absolute_location(folder / "warehouse") + "/";
  catalog->create_namespace({"/a b"}, {});
  for (const std::string& name : std::vector<std::string>{"..", "../../x", "/abs", "a'; --",
                                                          "é#?%2F", std::string(250, 'n')}) {
    const Identifier table({"/a b"}, name);
    const std::string location = create(table).metadata->location;
    ASSERT_THAT(location, StartsWith(root));
    EXPECT_THAT(location.substr(root.size()), testing::MatchesRegex("[a-z_]+/[-a-zA-Z0-9_]+"));
    EXPECT_EQ(load(table)->location, location);
  }
}

TEST_P(PointerContract, LosingTheSwapMovesNoPointerAndRemovesOnlyItsOwnFiles) {
  create("db.a", eager_cleanup());
  create("db.b");
  commit(append("db.a", 1));
  for (const bool only_read : {false, true}) {
    std::vector ours = {append("db.a", 2), only_read ? change("db.b", {}) : append("db.b", 2)};
    if (!catalog->abilities().changes_several_tables) ours = {append("db.b", 2)};
    std::vector<std::string> expected = metadata_files();
    interrupt(*io, "create", [&] {
      expected.push_back(commit(append("db.b", only_read ? 8 : 9)).metadata_location);
    });
    EXPECT_THAT([&] { catalog->commit(ours); }, Fails(ErrorKind::Conflict, "db.b"));
    EXPECT_EQ(load("db.a")->head()->id, 1);
    EXPECT_THAT(metadata_files(), testing::UnorderedElementsAreArray(expected));
  }
}

TEST_P(PointerContract, UnregisteringGivesTheLastVersionAndKeepsItsFiles) {
  create("db.t");
  const std::string last = commit(append("db.t", 1)).metadata_location;
  EXPECT_EQ(catalog->unregister_table("db.t").metadata_location, last);
  EXPECT_THAT([&] { catalog->unregister_table("db.t"); }, Fails(ErrorKind::NotFound));
  EXPECT_EQ(catalog->register_table("db.u", last).metadata->head()->id, 1);
}

TEST_P(PointerContract, AFailedWriteChangesNothing) {
  create("db.t");
  interrupt(*io, "close", [] { fail(ErrorKind::Io, "the disk is full"); });
  EXPECT_THAT([&] { commit(append("db.t", 1)); }, Fails(ErrorKind::Io));
  EXPECT_FALSE(load("db.t")->head());
  EXPECT_THAT(metadata_files(), SizeIs(1));
}

TEST_P(PointerContract, OldFilesLeaveTheLogAndStorageAndAFailureThereIsNoFailure) {
  create("db.t", kKeepOneOldFile);
  const LoadedTable previous = commit(append("db.t", 1));
  const LoadedTable current = commit(append("db.t", 2));
  EXPECT_THAT(metadata_files(), ElementsAre(previous.metadata_location, current.metadata_location));
  EXPECT_THAT(load("db.t")->metadata_log,
              ElementsAre(MetadataLogEntry{previous.metadata->last_updated_ms,
                                           previous.metadata_location}));
  interrupt(*io, "remove", [] { throw std::bad_alloc(); });
  EXPECT_EQ(commit(append("db.t", 3)).metadata->head()->id, 3);
}

TEST_P(PointerContract, ALoadOutrunByDeletionFollowsThePointerAgain) {
  create("db.t", kKeepOneOldFile);
  interrupt(*io, "open", [&] {
    for (const int64_t id : {1, 2}) commit(append("db.t", id));
  });
  EXPECT_EQ(load("db.t")->head()->id, 2);
  io->remove(metadata_files());
  EXPECT_THAT([&] { load("db.t"); }, Fails(ErrorKind::NotFound, ".metadata.json"));
}

TEST_P(PointerContract, MetadataGoesWhereAndHowTheTableSays) {
  create("db.t", {{"write.metadata.path", folder / "elsewhere/"},
                  {"write.metadata.compression-codec", "gzip"}});
  const std::string file = commit(append("db.t", 1)).metadata_location;
  EXPECT_THAT(file, StartsWith(folder / "elsewhere/00001-"));
  EXPECT_THAT(file, testing::EndsWith(".gz.metadata.json"));
  EXPECT_THAT(read_file(file), StartsWith("\x1f\x8b"));
  EXPECT_EQ(load("db.t")->head()->id, 1);
}

TEST_P(PointerContract, AnUnchangedTableIsNotReadAgain) {
  const LoadedTable created = create("db.t");
  EXPECT_EQ(catalog->load_table("db.t")->metadata, created.metadata);
  EXPECT_THAT(io->locations("open"), IsEmpty());
}

TEST_P(PointerContract, AnExpiryDoesNotTakeATagThatWasMadeMeanwhile) {
  create("db.t");
  for (const int64_t id : {1, 2}) commit(append("db.t", id));
  const TableCommit expiry = change("db.t", {update::RemoveSnapshots{{1}}});
  commit(change("db.t", {update::SetRef{"keep", {1, RefKind::Tag}}}));
  EXPECT_THAT([&] { commit(expiry); }, Fails(ErrorKind::Conflict, "'keep'"));
  commit(change("db.t", {update::RemoveRef{"keep"}, update::RemoveSnapshots{{1}}}));
  EXPECT_THAT(load("db.t")->snapshots, SizeIs(1));
}

}  // namespace
}  // namespace bergy::test
