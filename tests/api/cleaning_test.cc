#include "support/maintenance.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class CleaningTest : public MaintenanceTest {
 protected:
  static Lines orphans(const Table& table, const OrphanOptions& options = {}) {
    Lines names;
    for (const StoredFile& file : Maintenance(table).remove_orphan_files(options)) {
      names.push_back(file.location.substr(file.location.rfind('/') + 1));
    }
    return names;
  }

  void drop_in(const Table& table, const std::string& name) const {
    write_file(path_of(table.metadata()->location) + "/" + name, "stray");
  }

  Table create_at(const std::string& name, const std::string& location) {
    Table table = catalog.create_table(name, {.schema = sales_schema(), .location = location});
    table.append(sales({{1, name}}));
    return table;
  }

  static inline const ExpireOptions kAllHistory{.older_than_ms = kEndOfTime, .retain_last = 1};
};

TEST_F(CleaningTest, ExpiryKeepsWhatATagABranchOrACherryPickNeeds) {
  Table table = create("t", {{"write.wap.enabled", "true"}});
  table.append(sales({{1, "tagged"}}));
  table.create_tag("first");
  table.append(sales({{9, "branch"}}), {.branch = "side"});
  table.overwrite(sales({{2, "gone"}}));
  const std::string gone = tasks("t")[0].file.path;
  const int64_t staged = table.append(sales({{3, "picked"}}), {.wap_id = "w"}).snapshot->id;
  table.overwrite(sales({{4, "main"}}));
  table.cherry_pick(staged);

  const ExpireResult result = Maintenance(table).expire_snapshots(kAllHistory);
  EXPECT_EQ(result.snapshot_ids.size(), 3);
  EXPECT_EQ(result.data_files.files, 1);
  EXPECT_FALSE(exists(gone));
  EXPECT_THAT(ids("t"), ElementsAre("3", "4"));
  EXPECT_THAT(ids("t", AtRef{"first"}), ElementsAre("1"));
  EXPECT_THAT(ids("t", AtRef{"side"}), ElementsAre("1", "9"));
  EXPECT_THAT(orphans(table, {.older_than_ms = kEndOfTime, .force = true}), IsEmpty());
}

TEST_F(CleaningTest, ExpiryFollowsEachRefsRetention) {
  Table table = fragmented("t", 3);
  table.create_tag("brief", {.retention = {.max_ref_age_ms = 1000}});
  table.create_branch("deep", {.retention = {.min_snapshots_to_keep = 2}});
  table.append(sales({{4, "us"}}));
  table.append(sales({{5, "us"}}));
  EXPECT_THAT(Maintenance(table).expire_snapshots({.dry_run = true}).snapshot_ids, IsEmpty());
  runtime.clock->sleep(std::chrono::days(6));
  const auto history = table.metadata()->snapshots;
  const ExpireResult result = Maintenance(table).expire_snapshots();
  EXPECT_THAT(result.refs, ElementsAre("brief"));
  EXPECT_THAT(result.snapshot_ids, ElementsAre(history[0]->id, history[3]->id));
  EXPECT_FALSE(table.metadata()->refs.contains("brief"));
  EXPECT_THAT([&] { Maintenance(table).expire_snapshots({.snapshot_ids = {history[2]->id}}); },
              Fails(ErrorKind::InvalidArgument, "'deep' points at it"));
}

TEST_F(CleaningTest, ExpirySparesWhatARivalTagsRollsBackToOrAddsAgain) {
  const std::vector<std::function<void(Table, const SnapshotPtr&, const DataFile&)>> deeds{
      [](Table table, const auto& old, const auto&) {
        table.create_tag("late", {.snapshot_id = old->id});
      },
      [](Table table, const auto& old, const auto&) { table.rollback_to_snapshot(old->id); },
      [](Table table, const auto&, const auto& file) { table.append_files({file}); }};
  for (size_t i = 0; i < deeds.size(); ++i) {
    const std::string name = format_text("t{}", i);
    Table table = fragmented(name, 1);
    const SnapshotPtr old = table.metadata()->head();
    const DataFile file = tasks(name)[0].file;
    table.overwrite(sales({{2, "us"}}));
    just_before_next_swap([&] { deeds[i](rival.table(name), old, file); });
    Maintenance(table).expire_snapshots(kAllHistory);
    EXPECT_TRUE(exists(file.path)) << i;
    EXPECT_TRUE(Maintenance(table).check().is_whole()) << i;
  }
}

TEST_F(CleaningTest, ExpiryRefusesToRetainNoSnapshot) {
  const Table table = fragmented("t", 1);
  EXPECT_THAT([&] { Maintenance(table).expire_snapshots({.retain_last = 0}); },
              Fails(ErrorKind::InvalidArgument, "at least 1"));
}

TEST_F(CleaningTest, AnUpdateWhoseFilesExpireUnderItRunsAgain) {
  Table table = fragmented("t", 1);
  io->before = [this, once = std::make_shared<std::once_flag>()](std::string_view,
                                                                 const std::string& location) {
    if (!location.ends_with(".parquet")) return;
    std::call_once(*once, [this] {
      Table other = rival.table("t");
      other.overwrite(sales({{2, "us"}}));
      Maintenance(other).expire_snapshots(kAllHistory);
    });
  };
  EXPECT_EQ(table.update({{.column = "region", .value = std::string("uk")}}, "id > 0").updated_rows,
            1);
  EXPECT_THAT(stored("t"), ElementsAre("2 uk"));
}

TEST_F(CleaningTest, AnUpdateOfALostFileFails) {
  Table table = fragmented("t", 1);
  std::filesystem::remove(path_of(tasks("t")[0].file.path));
  const std::vector<Assignment> set{{.column = "region", .value = std::string("uk")}};
  EXPECT_THAT([&] { table.update(set, "id > 0"); }, Fails(ErrorKind::NotFound));
}

TEST_F(CleaningTest, AFileThatIsKeptUnderAnotherSpellingDoesNotExpire) {
  Table table = fragmented("t", 1);
  const DataFile file = tasks("t")[0].file;
  DataFile respelled = file;
  respelled.path = path_of(file.path);
  table.change_files({.added = {respelled}, .removed = {file}});
  EXPECT_EQ(Maintenance(table).expire_snapshots(kAllHistory).data_files.files, 0);
  EXPECT_THAT(ids("t"), ElementsAre("1"));
}

TEST_F(CleaningTest, ExpiryKeepsAPuffinFileWhileOneOfItsVectorsLives) {
  Table table = create("t", {{"format-version", "3"}}, {"region"});
  table.append(sales({{1, "eu"}, {2, "eu"}, {3, "us"}, {4, "us"}}));
  std::vector<FileDeletes> deletes;
  FileChange change;
  for (const ScanTask& task : tasks("t")) {
    deletes.push_back({task.file.path, 0, task.file.partition, {0}});
    change.targets.push_back(task.file);
  }
  change.added = write_position_deletes(context_of(table), deletes);
  table.change_files(change);
  for (const auto& [region, puffin_files] : std::map<std::string, int>{{"eu", 0}, {"us", 1}}) {
    Maintenance(table).rewrite_data_files({.where = format_text("region = '{}'", region)});
    EXPECT_EQ(Maintenance(table).expire_snapshots(kAllHistory).position_delete_files.files,
              puffin_files);
    EXPECT_THAT(ids("t"), ElementsAre("2", "4"));
  }
}

TEST_F(CleaningTest, ExpiryDeletesStatisticsAndMetadataFilesThatLeftTheLog) {
  Table table = fragmented("t", 4, {{"write.metadata.previous-versions-max", "2"}});
  const std::string statistics = Maintenance(table).compute_table_stats()->path;
  table.append(sales({{5, "eu"}}));
  const ExpireResult result = Maintenance(table).expire_snapshots(kAllHistory);
  EXPECT_FALSE(exists(statistics));
  EXPECT_EQ(result.metadata_files.files, 5);
  for (const MetadataLogEntry& entry : table.metadata()->metadata_log)
    EXPECT_TRUE(exists(entry.file));
  EXPECT_EQ(Maintenance(table).expire_snapshots(kAllHistory).total().files, 0);
}

TEST_F(CleaningTest, NothingIsDeletedWhenAManifestCannotBeReadOrAFolderListed) {
  Table table = fragmented("t", 2);
  table.overwrite(sales({{3, "eu"}}));
  drop_in(table, "data/stray.parquet");
  age_all_files();
  const Lines before = files_on_disk();
  fail_on("open", "-m0.avro");
  EXPECT_THAT([&] { Maintenance(table).expire_snapshots(kAllHistory); }, Fails(ErrorKind::Io));
  EXPECT_THAT([&] { orphans(table); }, Fails(ErrorKind::Io));
  fail_on("list", "");
  EXPECT_THAT([&] { orphans(table); }, Fails(ErrorKind::Io));
  io->before = nullptr;
  EXPECT_EQ(files_on_disk(), before);

  std::filesystem::remove(path_of(table.metadata()->head()->manifest_list));
  EXPECT_THAT([&] { Maintenance(table).expire_snapshots(kAllHistory); },
              Fails(ErrorKind::NotFound));
  EXPECT_THAT([&] { orphans(table); }, Fails(ErrorKind::NotFound));
  EXPECT_EQ(files_on_disk().size(), before.size() - 1);
}

TEST_F(CleaningTest, WhatAnInterruptedExpiryLeavesIsAnOrphan) {
  Table table = fragmented("t", 1);
  const std::string old_file = tasks("t")[0].file.path;
  table.overwrite(sales({{2, "us"}}));
  fail_on("remove", "");
  EXPECT_THAT([&] { Maintenance(table).expire_snapshots(kAllHistory); },
              Fails(ErrorKind::Io, "remove_orphan_files"));
  io->before = nullptr;
  age_all_files();
  orphans(table);
  EXPECT_FALSE(exists(old_file));
  EXPECT_THAT(ids("t"), ElementsAre("2"));
}

TEST_F(CleaningTest, OrphanRemovalKeepsAllThatTheTableOrARunningWriteNeeds) {
  Table table = fragmented("t", 2, {}, {"region"});
  delete_key(table, 1, {std::string("eu")});
  Maintenance(table).compute_table_stats();
  table.compute_partition_stats();
  for (const char* name :
       {"metadata/version-hint.text", "data/_SUCCESS", "data/.x.crc", "data/_a=1/stray"}) {
    drop_in(table, name);
  }
  // Written long ago, and committed only while the folder is being listed.
  Transaction slow = rival.transaction();
  slow.table("t").append(sales({{3, "eu"}}));
  age_all_files();
  drop_in(table, "data/being-written.parquet");
  const size_t files = files_on_disk().size();
  io->before = [&](std::string_view operation, const std::string&) {
    if (operation == "list") slow.commit();
  };
  EXPECT_THAT(orphans(table), ElementsAre("stray"));
  EXPECT_EQ(files_on_disk().size(), files);  // With the commit's metadata file.
  EXPECT_THAT(ids("t"), ElementsAre("2", "3"));
}

TEST_F(CleaningTest, AnotherSchemeOrAuthorityIsAnErrorExceptAmongThoseOfS3) {
  // Only the names matter, so the table's metadata is local and its data is imagined.
  Table table = create("t", {{"write.data.path", "s3://bucket/t"}});
  table.append_files({{.path = "s3a://bucket/t/a", .record_count = 1, .size_bytes = 1},
                      {.path = "hdfs://nn1/t/b", .record_count = 1, .size_bytes = 1}});
  OrphanOptions options{
      .location = "s3://bucket/t",
      .listing = {{{"s3://bucket/t/a"}, {"s3n://bucket/t//a"}, {"s3://bucket/t/c"}}},
      .dry_run = true};
  EXPECT_THAT(orphans(table, options), ElementsAre("c"));

  table.update_properties({{"write.data.path", "hdfs://nn2/t"}});
  options.location = "hdfs://nn2/t";
  options.listing = {{{"hdfs://nn2/t/b"}}};
  EXPECT_THAT([&] { orphans(table, options); }, Fails(ErrorKind::InvalidArgument, "hdfs://nn1"));
  options.on_mismatch = PrefixMismatch::Keep;
  EXPECT_THAT(orphans(table, options), IsEmpty());
  options.on_mismatch = PrefixMismatch::Delete;
  EXPECT_THAT(orphans(table, options), ElementsAre("b"));
  options.equal_authorities = {{"nn1, nn2", "cluster"}};
  EXPECT_THAT(orphans(table, options), IsEmpty());
}

TEST_F(CleaningTest, AFileThatTheTableReachesThroughALinkIsNoOrphan) {
  Table table = fragmented("t", 1);
  const DataFile file = tasks("t")[0].file;
  std::filesystem::create_directory_symlink(std::filesystem::path(path_of(file.path)).parent_path(),
                                            folder / "link");
  DataFile linked = file;
  linked.path = folder / "link" + file.path.substr(file.path.rfind('/'));
  table.change_files({.added = {linked}, .removed = {file}});
  Maintenance(table).expire_snapshots(kAllHistory);
  EXPECT_THAT(orphans(table, {.older_than_ms = kEndOfTime, .force = true}), IsEmpty());
  EXPECT_THAT(ids("t"), ElementsAre("1"));
}

TEST_F(CleaningTest, ANameThatIsUsedAgainGetsALocationOfItsOwn) {
  fragmented("a", 1);
  catalog.rename_table("a", "b");
  const Table again = fragmented("a", 1);
  age_all_files();
  EXPECT_THAT(orphans(again), IsEmpty());
  EXPECT_THAT(ids("b"), ElementsAre("1"));
}

TEST_F(CleaningTest, ALocationThatAnotherTableSharesIsRefused) {
  const Table outer = create_at("outer", folder / "shared");
  const Table inner = create_at("inner", folder / "shared/inner");
  const Table sibling = create_at("sibling", folder / "shared2");
  age_all_files();
  const Lines before = files_on_disk();
  EXPECT_THAT([&] { orphans(outer); }, Fails(ErrorKind::InvalidArgument, "default.inner"));
  EXPECT_THAT([&] { orphans(inner); }, Fails(ErrorKind::InvalidArgument, "default.outer"));
  EXPECT_THAT(orphans(sibling), IsEmpty());
  EXPECT_THAT([&] { orphans(sibling, {.location = folder / "shared"}); },
              Fails(ErrorKind::InvalidArgument, "outside"));
  // As if it were in another catalog.
  catalog.drop_table("inner");
  EXPECT_THAT([&] { orphans(outer); },
              Fails(ErrorKind::InvalidArgument, "belongs to another table"));
  EXPECT_EQ(files_on_disk(), before);
}

TEST_F(CleaningTest, ATableThatIsRegisteredTwiceIsNotCleaned) {
  Table table = fragmented("t", 1);
  Table twin = catalog.register_table("twin", table.metadata_location());
  table.overwrite(sales({{2, "us"}}));
  EXPECT_THAT([&] { Maintenance(table).expire_snapshots(kAllHistory); },
              Fails(ErrorKind::InvalidArgument, "default.twin"));
  EXPECT_THAT(ids("twin"), ElementsAre("1"));

  // The same when the name that moved on is in another catalog.
  table.append(sales({{3, "us"}}));
  catalog.drop_table("t");
  age_all_files();
  EXPECT_THAT([&] { orphans(twin); }, Fails(ErrorKind::InvalidArgument, "a later version"));
}

TEST_F(CleaningTest, DroppingKeepsEveryFileAndPurgingLeavesNone) {
  Table table = fragmented("t", 2);
  delete_key(table, 1);
  Maintenance(table).compute_table_stats();
  const Lines before = files_on_disk();
  catalog.drop_table("t");
  EXPECT_EQ(files_on_disk(), before);
  catalog.register_table("t", table.metadata_location());
  catalog.drop_table("t", true);
  EXPECT_THAT(files_on_disk(), IsEmpty());
}

TEST_F(CleaningTest, AFailureOfStorageIsNotTakenForALostFile) {
  const Table table = fragmented("t", 2);
  fail_on("open", ".parquet");
  EXPECT_EQ(Maintenance(table).check().damage.at(0).kind, Damage::Kind::Unreadable);
  EXPECT_THAT([&] { Maintenance(table).check({.repair = true}); }, Fails(ErrorKind::Io));
  EXPECT_THAT(ids("t"), ElementsAre("1", "2"));
}

TEST_F(CleaningTest, ADeepCheckFindsBoundsThatHideRows) {
  fragmented("source", 1);
  DataFile file = tasks("source")[0].file;
  file.metrics[0].lower_bound = file.metrics[0].upper_bound =
      encode_value({TypeKind::Long}, int64_t{7});
  Table table = create("t");
  table.append_files({file});
  EXPECT_TRUE(Maintenance(table).check().is_whole());
  EXPECT_EQ(Maintenance(table).check({.deep = true}).damage.at(0).detail,
            "column 'id' has a value below its lower bound");
}

TEST_F(CleaningTest, ACopyUnderAnotherPrefixHasTheSameHistoryDeletesAndRowIds) {
  Table table = create("t", {{"format-version", "1"}});
  table.append(sales({{1, "a"}, {2, "a"}, {3, "a"}}));
  table.update_properties({{"format-version", "2"}});
  delete_position(table, tasks("t")[0].file, 0);
  table.update_properties({{"format-version", "3"}});
  table.append(sales({{4, "b"}, {5, "b"}}));
  RewritePathOptions options{.source_prefix = path_of(table.metadata()->location),
                             .target_prefix = folder / "a/longer/copy",
                             .copy_files = true};
  options.start_version = Maintenance(table).rewrite_table_path(options).metadata_location;
  table.update_properties({{"write.avro.compression-codec", "uncompressed"}});
  delete_position(table, tasks("t")[1].file, 0);
  delete_key(table, 2);
  Maintenance(table).compute_table_stats();
  const RewritePathResult result = Maintenance(table).rewrite_table_path(options);
  EXPECT_EQ(result.manifests, 2);

  std::vector<std::pair<ScanOptions, Lines>> expected;
  for (const SnapshotPtr& snapshot : table.metadata()->snapshots) {
    const ScanOptions scan{.select = {"id", "_row_id"}, .as_of = AtSnapshot{snapshot->id}};
    expected.emplace_back(scan, stored("t", scan));
  }
  catalog.drop_table("t");
  std::filesystem::remove_all(options.source_prefix);
  const Table copy = catalog.register_table("copy", result.metadata_location);
  for (const auto& [scan, rows] : expected) EXPECT_EQ(stored("copy", scan), rows);
  EXPECT_THAT(ids("copy"), ElementsAre("3", "5"));
  EXPECT_THAT(Maintenance(copy).check({.deep = true}).damage, IsEmpty());
}

TEST_F(CleaningTest, RepairRefusesALostDeleteFileAndDropsNothingElse) {
  Table table = fragmented("t", 1);
  const int64_t whole = table.metadata()->head()->id;
  table.append(sales({{2, "us"}}));
  delete_key(table, 1);
  std::filesystem::remove(path_of(tasks("t")[0].deletes.at(0)->path));
  std::filesystem::remove(path_of(tasks("t")[1].file.path));
  EXPECT_THAT([&] { Maintenance(table).check({.repair = true}); },
              Fails(ErrorKind::Corrupt, format_text("newest whole snapshot is {}", whole)));
  EXPECT_EQ(health("t").data.files, 2);
}

TEST_F(CleaningTest, StatisticsCountTheDistinctValuesOfLiveRows) {
  const Table table = fragmented("t", 4);
  delete_key(table, 4);
  Maintenance(table).compute_table_stats();
  const StatisticsFile file = rival.table("t").metadata()->statistics.at(0);
  EXPECT_EQ(file.blobs.at(0).properties.at("ndv"), "3");
  EXPECT_EQ(file.blobs.at(1).properties.at("ndv"), "2");
}

}  // namespace
}  // namespace bergy::test
