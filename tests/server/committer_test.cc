#include "server/committer.h"

#include <condition_variable>
#include <future>

#include "catalog/rest/extensions.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "manifest/manifest_writer.h"
#include "support/warehouse.h"

namespace bergy::server {
namespace {

using namespace bergy::test;
using testing::ElementsAre;

const Identifier kName("sales");
const Properties kRebases = {{"bergy.rebase-appends", "true"}};

// Holds the first commit in its turn until others have come to wait.
class HoldingGuard final : public Guard {
 public:
  void hold_for(int others) { awaited_ = others; }
  void wait_until_holding() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_holding_; });
  }

  void vet_table(const Identifier&, const TableMetadata*, const TableMetadata&) override {
    std::unique_lock lock(mutex_);
    is_holding_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return awaited_ <= 0; });
  }
  std::shared_ptr<FileIO> confine(std::shared_ptr<FileIO> io, const Identifier&,
                                  const TableMetadata&) override {
    const std::scoped_lock lock(mutex_);
    if (is_holding_) --awaited_;
    changed_.notify_all();
    return io;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_holding_ = false;
  int awaited_ = 0;
};

class Commits : public WarehouseTest {
 protected:
  TableMetadataPtr latest() { return backend->load_table(kName)->metadata; }
  TableContext context() { return {latest(), make_file_io(), runtime}; }

  // What a client would send for `write`, which is undone in the catalog.
  TableCommit unsent(const std::function<void(Table&)>& write, bool marked = false) {
    const LoadedTable base = *backend->load_table(kName);
    Table table = rival.table(kName);
    write(table);
    const LoadedTable after = *backend->load_table(kName);
    backend->repoint(
        {.name = kName, .from = after.metadata_location, .to = base.metadata_location});

    Snapshot snapshot = *after.metadata->head();
    Properties summary = snapshot.summary.to_properties();
    summary[std::string(rest::kBlindAppendMark)] = marked ? "true" : "false";
    snapshot.summary = Summary(summary);
    const TableUpdates updates = {update::AddSnapshot{std::make_shared<const Snapshot>(snapshot)},
                                  update::SetRef{"main", {.snapshot_id = snapshot.id}}};
    return {kName, requirements_for(base.metadata.get(), updates), updates};
  }

  TableCommit append(int64_t id, bool marked = false) {
    return unsent([&](Table& table) { table.append(sales({{id, "eu"}})); }, marked);
  }

  static const Snapshot& snapshot_of(const TableCommit& commit) {
    return *std::get<update::AddSnapshot>(commit.updates.front()).snapshot;
  }

  // The kinds of error, with nothing for a success. All but the first wait together.
  std::vector<std::optional<ErrorKind>> commit_at_once(const std::vector<TableCommit>& commits) {
    guard.hold_for(static_cast<int>(commits.size()) - 1);
    std::vector<std::future<std::optional<ErrorKind>>> running;
    for (const TableCommit& commit : commits) {
      running.push_back(std::async(std::launch::async, [&]() -> std::optional<ErrorKind> {
        try {
          committer.commit(commit);
          return std::nullopt;
        } catch (const Error& error) {
          return error.kind();
        }
      }));
      guard.wait_until_holding();
    }
    std::vector<std::optional<ErrorKind>> outcomes;
    outcomes.reserve(running.size());
    for (auto& outcome : running) outcomes.push_back(outcome.get());
    return outcomes;
  }

  void expect_refused(const TableCommit& commit) {
    const Lines before = files_on_disk();
    EXPECT_THAT([&] { committer.commit(commit); }, Fails(ErrorKind::Conflict));
    EXPECT_EQ(files_on_disk(), before);
  }

  std::shared_ptr<PointerCatalog> backend = std::dynamic_pointer_cast<PointerCatalog>(open(io));
  HoldingGuard guard;
  Metrics metrics;
  Committer committer{*backend, guard, metrics, runtime};
};

TEST_F(Commits, ThoseThatWaitShareAWriteAndKeepTheirOwnLogEntries) {
  create("sales", kRebases);
  std::vector<TableCommit> commits;
  for (int64_t id = 1; id <= 8; ++id) commits.push_back(append(id));

  EXPECT_THAT(commit_at_once(commits), testing::Each(std::nullopt));

  EXPECT_LT(metrics.metadata_writes, 8);
  EXPECT_EQ(stored("sales").size(), 8);
  EXPECT_EQ(latest()->snapshot_log.size(), 8);
  EXPECT_EQ(latest()->ancestors(latest()->head()).size(), 8);
}

TEST_F(Commits, ThoseThatWaitFailSeparately) {
  create("sales");
  const auto set = [](const std::string& key, const std::string& value) {
    return TableCommit{kName, {}, {update::SetProperties{{{key, value}}}}};
  };
  TableCommit stale = set("stale", "1");
  stale.requirements = {require::CurrentSchemaId{7}};

  EXPECT_THAT(commit_at_once({set("a", "1"), stale, set("b", "1"),
                              set("write.metadata.compression-codec", "lzma"), set("c", "1")}),
              ElementsAre(std::nullopt, ErrorKind::Conflict, std::nullopt,
                          ErrorKind::InvalidArgument, std::nullopt));

  EXPECT_THAT(latest()->properties, testing::SizeIs(4));
}

TEST_F(Commits, ASwapThatAnotherProcessWinsIsTriedAgainWhateverTheTableSays) {
  create("sales", {{"commit.retry.num-retries", "0"}});
  committer.commit(append(1));
  const TableCommit late = append(2, true);
  committer.commit(append(3));
  just_before_next_swap([&] { rival.table(kName).append(sales({{4, "us"}})); });

  committer.commit(late);

  EXPECT_EQ(metrics.swaps_lost, 1);
  EXPECT_THAT(stored("sales"), ElementsAre("1 eu", "2 eu", "3 eu", "4 us"));
  const std::string own_lists = format_text("snap-{}-", snapshot_of(late).id);
  EXPECT_THAT(files_on_disk(), testing::Contains(testing::HasSubstr(own_lists)).Times(2));
}

class CommitsOfVersion : public Commits, public testing::WithParamInterface<int> {};

TEST_P(CommitsOfVersion, ARebasedAppendKeepsItsIdAndGetsNewNumbers) {
  const int version = GetParam();
  create("sales", {{"format-version", std::to_string(version)}});
  committer.commit(append(1));
  const TableCommit late = append(2, true);
  rival.table(kName).append(sales({{3, "us"}, {4, "us"}}));
  const SnapshotPtr winner = latest()->head();

  committer.commit(late);

  const Snapshot head = *latest()->head();
  EXPECT_EQ(head.id, snapshot_of(late).id);
  EXPECT_EQ(head.parent_id, winner->id);
  EXPECT_GT(head.timestamp_ms, winner->timestamp_ms);
  EXPECT_EQ(head.summary.count("total-records"), 4);
  EXPECT_EQ(head.summary.count("total-data-files"), 3);
  const ManifestEntry added =
      read_manifest(context(), read_manifest_list(context(), head).back())[0];
  EXPECT_EQ(added.sequence_number, version == 1 ? 0 : 3);
  EXPECT_EQ(added.file.first_row_id, version == 3 ? std::optional<int64_t>(3) : std::nullopt);
  EXPECT_EQ(latest()->next_row_id, version == 3 ? 4 : 0);
  EXPECT_THAT(stored("sales"), ElementsAre("1 eu", "2 eu", "3 us", "4 us"));
}

INSTANTIATE_TEST_SUITE_P(Each, CommitsOfVersion, testing::Values(1, 2, 3));

TEST_F(Commits, ARebasedAppendDoesNotBringBackWhatWasDeletedMeanwhile) {
  create("sales", kRebases);
  committer.commit(append(1));
  const TableCommit late = append(2);
  rival.table(kName).overwrite(sales({}), "id = 1");

  committer.commit(late);

  EXPECT_THAT(stored("sales"), ElementsAre("2 eu"));
}

TEST_F(Commits, AnUnmarkedAppendIsRefusedUnlessTheTableAsks) {
  create("sales");
  const TableCommit late = append(1);
  committer.commit(append(2));
  expect_refused(late);
}

TEST_F(Commits, AnAppendThatIsSentTwiceIsMadeOnce) {
  create("sales", kRebases);
  const TableCommit twice = append(1);
  committer.commit(twice);
  expect_refused(twice);
}

TEST_F(Commits, AMergingAppendIsNotRebased) {
  create("sales", {{"commit.manifest.min-count-to-merge", "2"}});
  committer.commit(append(1));
  const TableCommit merging = append(2, true);
  committer.commit(append(3));
  expect_refused(merging);
}

TEST_F(Commits, ADeleteThatCallsItselfAnAppendIsNotRebased) {
  create("sales", kRebases);
  committer.commit(append(1));
  TableCommit disguised = unsent([](Table& table) { table.overwrite(sales({}), "id = 1"); });
  Snapshot snapshot = snapshot_of(disguised);
  snapshot.operation = Operation::Append;
  disguised.updates.front() = update::AddSnapshot{std::make_shared<const Snapshot>(snapshot)};
  committer.commit(append(2));
  expect_refused(disguised);
}

TEST_F(Commits, AnAppendWhoseEntriesHaveTheirOwnSequenceNumbersIsNotRebased) {
  create("sales", kRebases);
  TableCommit numbered = append(1);
  Snapshot snapshot = snapshot_of(numbered);
  ManifestWriter writer(context(),
                        {.location = folder / "numbered.avro", .snapshot_id = snapshot.id});
  ManifestEntry entry = read_manifest(context(), read_manifest_list(context(), snapshot)[0])[0];
  entry.file_sequence_number.reset();
  writer.add(entry);
  snapshot.manifest_list = folder / "list.avro";
  write_manifest_list(context(), snapshot, {writer.finish()});
  numbered.updates.front() = update::AddSnapshot{std::make_shared<const Snapshot>(snapshot)};
  committer.commit(append(2));
  expect_refused(numbered);
}

TEST_F(Commits, AnAppendIsNotRebasedOverANewSchemaSpecOrVersion) {
  Schema wider = sales_schema();
  wider.fields.push_back({.id = 3, .name = "note", .type = {TypeKind::String}});
  const PartitionSpec by_id{.fields = {{.source_id = 1, .field_id = 1000, .name = "id"}}};
  create("sales", kRebases);
  for (const TableUpdates& change :
       {TableUpdates{update::AddSchema{sales_schema()}, update::AddSpec{by_id},
                     update::SetDefaultSpec{}},
        TableUpdates{update::UpgradeFormatVersion{3}},
        TableUpdates{update::AddSchema{wider}, update::SetCurrentSchema{}}}) {
    const TableCommit late = append(1);
    committer.commit(append(2));
    committer.commit({kName, {}, change});
    expect_refused(late);
  }
}

TEST_F(Commits, AnAppendIsNotRebasedOverARollbackOfItsParent) {
  create("sales", kRebases);
  const int64_t first = committer.commit(append(1)).metadata->head()->id;
  committer.commit(append(2));
  const TableCommit late = append(3);
  committer.commit({kName, {}, {update::SetRef{"main", {.snapshot_id = first}}}});
  expect_refused(late);
}

TEST_F(Commits, AnAppendIsNotRebasedOntoAnotherTableOfTheSameName) {
  create("sales", kRebases);
  const TableCommit late = append(1);
  catalog.drop_table(kName);
  create("sales", kRebases).append(sales({{2, "us"}}));
  expect_refused(late);
}

TEST_F(Commits, AnAppendInATransactionIsNotRebased) {
  create("sales", kRebases);
  const TableCommit late = append(1, true);
  committer.commit(append(2));
  EXPECT_THAT([&] { committer.commit_together({&late, 1}); }, Fails(ErrorKind::Conflict));
}

}  // namespace
}  // namespace bergy::server
