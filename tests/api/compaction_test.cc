#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"
#include "support/maintenance.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class CompactionTest : public MaintenanceTest {
 protected:
  // One file with the ids 1, 2 and 3.
  Table three_rows(const std::string& name, int version, const Lines& partition_by = {}) {
    Table table = create(name, {{"format-version", std::to_string(version)}}, partition_by);
    table.append(sales({{1, "eu"}, {2, "eu"}, {3, "eu"}}));
    return table;
  }

  std::vector<ManifestEntry> entries(const Table& table) const {
    std::vector<ManifestEntry> all;
    for (const ManifestFile& manifest :
         read_manifest_list(context_of(table), *table.metadata()->head())) {
      all.append_range(read_manifest(context_of(table), manifest, {.include_deleted = true}));
    }
    std::ranges::sort(all, {}, [](const ManifestEntry& entry) { return entry.file.path; });
    return all;
  }

  static inline const RewriteDataOptions kEverything{.rewrite_all = true};
};

TEST_F(CompactionTest, AnEqualityDeleteDuringCompactionStillApplies) {
  const Table table = three_rows("t", 2);
  just_before_next_swap([&] { delete_key(rival.table("t"), 2); });
  EXPECT_EQ(Maintenance(table).rewrite_data_files(kEverything).added.files, 1);
  EXPECT_THAT(ids("t"), ElementsAre("1", "3"));
}

TEST_F(CompactionTest, APositionDeleteOrVectorDuringCompactionFailsItAndLeavesNoFile) {
  for (const int version : {2, 3}) {
    const std::string name = format_text("v{}", version);
    const Table table = three_rows(name, version);
    just_before_next_swap([&] { delete_position(rival.table(name), tasks(name)[0].file, 1); });
    EXPECT_THAT([&] { Maintenance(table).rewrite_data_files(kEverything); },
                Fails(ErrorKind::Conflict));
    EXPECT_THAT(ids(name), ElementsAre("1", "3"));
    EXPECT_THAT(
        Maintenance(table).remove_orphan_files({.older_than_ms = kEndOfTime, .force = true}),
        IsEmpty());
  }
}

TEST_F(CompactionTest, ConvertingAnEqualityDeleteFailsACompactionThatCountedOnIt) {
  for (const int version : {2, 3}) {
    const std::string name = format_text("v{}", version);
    const Table table = three_rows(name, version);
    just_before_next_swap([&] {
      delete_key(rival.table(name), 2);
      Maintenance(rival.table(name)).convert_equality_deletes();
    });
    EXPECT_THAT([&] { Maintenance(table).rewrite_data_files(kEverything); },
                Fails(ErrorKind::Conflict));
    EXPECT_THAT(ids(name), ElementsAre("1", "3"));
  }
}

TEST_F(CompactionTest, AnEqualityDeleteInTheOldSpecFailsTheMoveToTheNewOne) {
  Table table = three_rows("t", 2, {"region"});
  table.update_spec({AddPartitionField{.term = parse_term("bucket(2, id)")}});
  just_before_next_swap([&] { delete_key(rival.table("t"), 2, {std::string("eu")}); });
  EXPECT_THAT([&] { Maintenance(table).rewrite_data_files(); }, Fails(ErrorKind::Conflict));
  Maintenance(table).rewrite_data_files();
  EXPECT_THAT(ids("t"), ElementsAre("1", "3"));
  EXPECT_EQ(health("t").old_spec_files, 0);
  EXPECT_EQ(health("t").deletes.files, 0);
}

TEST_F(CompactionTest, AStaleHandleKeepsLaterRowsAndNoFileIsDeleted) {
  const Table stale = fragmented("t", 5);
  rival.table("t").append(sales({{6, "us"}}));
  const Lines before = files_on_disk();
  just_before_next_swap([&] { rival.table("t").append(sales({{7, "eu"}})); });
  EXPECT_EQ(Maintenance(stale).rewrite_data_files().removed.files, 6);
  EXPECT_THAT(ids("t"), ElementsAre("1", "2", "3", "4", "5", "6", "7"));
  EXPECT_TRUE(std::ranges::includes(files_on_disk(), before));
}

TEST_F(CompactionTest, AFilterChoosesFilesButAllTheirDeletesAreFoldedIn) {
  const Table table = three_rows("t", 2);
  delete_key(table, 3);
  Maintenance(table).rewrite_data_files(
      {.where = "id = 1", .rewrite_all = true, .remove_dangling_deletes = true});
  EXPECT_THAT(ids("t"), ElementsAre("1", "2"));
  EXPECT_EQ(health("t").deletes.files, 0);
}

TEST_F(CompactionTest, Version3KeepsRowLineageAndDropsTheVectors) {
  Table table = three_rows("t", 3);
  table.append(sales({{4, "us"}}));
  delete_position(table, tasks("t")[0].file, 0);
  const ScanOptions lineage{.select = {"id", "_row_id", "_last_updated_sequence_number"}};
  const Lines before = stored("t", lineage);
  const RewriteResult result =
      Maintenance(table).rewrite_data_files({.order_by = {"id DESC"}, .rewrite_all = true});
  EXPECT_EQ(result.removed_deletes.files, 1);
  table.append(sales({{5, "us"}}));
  EXPECT_EQ(Maintenance(table).rewrite_manifests().added.files, 1);
  EXPECT_EQ(stored("t", {.where = "id < 5", .select = lineage.select}), before);
  EXPECT_EQ(health("t").deletes.files, 0);
}

TEST_F(CompactionTest, PartialProgressCommitsTheGroupsThatNoRivalTouched) {
  const Table table = fragmented("t", 10, {}, {"region"});
  just_before_next_swap([&] { delete_position(rival.table("t"), tasks("t")[0].file, 0); });
  const RewriteResult result =
      Maintenance(table).rewrite_data_files({.partial_progress = true, .max_commits = 1});
  EXPECT_EQ(result.removed.files, 5);
  EXPECT_EQ(result.failed_files, 5);
  EXPECT_EQ(ids("t").size(), 9);
  EXPECT_THAT(Maintenance(table).remove_orphan_files({.older_than_ms = kEndOfTime, .force = true}),
              IsEmpty());
}

TEST_F(CompactionTest, AFailedOrCancelledCompactionChangesNothingAndCanRunAgain) {
  const Table table = fragmented("t", 10, {}, {"region"});
  const Lines before = files_on_disk();
  fail_on("open", "region=us");
  EXPECT_THAT([&] { Maintenance(table).rewrite_data_files(); }, Fails(ErrorKind::Io));
  io->before = nullptr;
  Maintenance impatient(table, [&](const MaintenanceProgress& progress) {
    if (progress.done > 7) runtime.cancellation->request();
  });
  EXPECT_THAT([&] { impatient.rewrite_data_files(); }, Fails(ErrorKind::Cancelled));
  runtime.cancellation->reset();
  EXPECT_EQ(files_on_disk(), before);
  EXPECT_EQ(Maintenance(table).rewrite_data_files().added.files, 2);
}

TEST_F(CompactionTest, AFileWithOtherRowsThanRecordedIsNotRewritten) {
  Table table = three_rows("t", 2);
  DataFile file = tasks("t")[0].file;
  Table other = create("other");
  ++file.record_count;
  other.append_files({file});
  EXPECT_THAT([&] { Maintenance(other).rewrite_data_files(kEverything); },
              Fails(ErrorKind::Corrupt));
}

TEST_F(CompactionTest, AGroupRunsElsewhereFromItsJson) {
  const Table table = fragmented("t", 10, {}, {"region"});
  delete_key(table, 3, {std::string("eu")});
  delete_position(table, tasks("t")[1].file, 0);
  std::vector<RewriteGroup> done;
  for (const RewriteGroup& group : Maintenance(table).plan_rewrite({.order_by = {"id DESC"}})) {
    const RewriteGroup ran =
        Maintenance(rival.table("t")).run_group(parse_rewrite_group(to_json(group)));
    done.push_back(parse_rewrite_group(to_json(ran)));
    EXPECT_EQ(done.back().output, ran.output);
  }
  EXPECT_EQ(Maintenance(table).commit_groups(done).removed.files, 10);
  EXPECT_THAT(ids("t"), ElementsAre("1", "10", "4", "5", "6", "7", "8", "9"));
  EXPECT_THAT([&] { Maintenance(table).commit_groups(done); }, Fails(ErrorKind::Conflict));
  EXPECT_EQ(ids("t").size(), 8);
  EXPECT_THAT([&] { Maintenance(create("other")).run_group(done[0]); },
              Fails(ErrorKind::InvalidArgument, "another table"));
}

TEST_F(CompactionTest, DeletesOfOneFileBecomeOneAndAfterAnUpgradeAVector) {
  Table table = create("t");
  table.append(sales({{1, "a"}, {2, "a"}, {3, "a"}, {4, "a"}, {5, "a"}}));
  const DataFile file = tasks("t")[0].file;
  for (const uint64_t position : {0, 1}) delete_position(table, file, position);
  Maintenance maintenance(table);
  EXPECT_EQ(maintenance.rewrite_position_delete_files().removed.files, 0);
  EXPECT_EQ(maintenance.rewrite_position_delete_files({.min_input_files = 2}).removed.files, 2);
  EXPECT_EQ(tasks("t")[0].deletes.size(), 1);

  table.update_properties({{"format-version", "3"}});
  EXPECT_EQ(maintenance.rewrite_position_delete_files().added.files, 1);
  delete_key(table, 4);
  delete_key(table, 99);
  EXPECT_EQ(maintenance.convert_equality_deletes().removed.files, 3);
  EXPECT_EQ(health("t").deletes.files, 1);
  EXPECT_TRUE(tasks("t")[0].deletes.at(0)->is_deletion_vector());
  EXPECT_THAT(ids("t"), ElementsAre("3", "5"));
}

TEST_F(CompactionTest, DeletesThatARollbackMakesLiveAgainAreNotRemovedAsDangling) {
  Table table = three_rows("t", 2);
  delete_key(table, 2);
  const int64_t with_delete = table.metadata()->head()->id;
  Maintenance(table).rewrite_data_files({.rewrite_all = true, .remove_dangling_deletes = false});
  just_before_next_swap([&] { rival.table("t").rollback_to_snapshot(with_delete); });
  EXPECT_THAT([&] { Maintenance(table).remove_dangling_deletes(); }, Fails(ErrorKind::Conflict));
  EXPECT_THAT(ids("t"), ElementsAre("1", "3"));
}

TEST_F(CompactionTest, RewrittenManifestsKeepSequenceNumbersAndSnapshotIds) {
  Table table = three_rows("t", 1);
  const DataFile old_file = tasks("t")[0].file;
  table.update_properties({{"format-version", "2"}});
  delete_key(table, 2);
  table.append(sales({{2, "us"}}));
  std::vector<ManifestEntry> expected = entries(table);
  for (ManifestEntry& entry : expected) {
    if (entry.file.content == FileContent::Data) entry.status = EntryStatus::Existing;
  }
  EXPECT_EQ(Maintenance(table).rewrite_manifests().removed.files, 2);
  EXPECT_EQ(entries(table), expected);
  EXPECT_EQ(read_manifest_list(context_of(table), *table.metadata()->head())[0].min_sequence_number,
            0);
  EXPECT_THAT(stored("t"), ElementsAre("1 eu", "2 us", "3 eu"));

  const int64_t removal = table.change_files({.removed = {old_file}}).snapshot->id;
  const std::vector<ManifestEntry> after = entries(table);
  const auto deleted =
      std::ranges::find(after, old_file.path, [](const auto& entry) { return entry.file.path; });
  EXPECT_EQ(deleted->status, EntryStatus::Deleted);
  EXPECT_EQ(deleted->snapshot_id, removal);
  EXPECT_EQ(deleted->sequence_number, 0);
}

TEST_F(CompactionTest, ManifestsAreClusteredByPartitionInLittleMemoryBesideRivals) {
  fragmented("t", 12, {}, {"region"});
  Runtime tight = runtime;
  tight.memory_bytes = 1 << 10;
  const Table table = Catalog("default", open(io), tight).table("t");
  just_before_next_swap([&] {
    rival.table("t").change_files({.removed = {tasks("t")[0].file}});
    rival.table("t").append(sales({{13, "eu"}}));
  });
  EXPECT_EQ(Maintenance(table).rewrite_manifests().added.files, 1);
  std::string regions;
  for (const ScanTask& task : tasks("t"))
    regions += std::get<std::string>(task.file.partition[0])[0];
  EXPECT_EQ(regions, "eeeeeeuuuuuu");
}

TEST_F(CompactionTest, ThePolicyYieldsPartitionsThatWritersAreChanging) {
  const Table table = fragmented("t", 10, {}, {"region"});
  delete_position(table, tasks("t")[0].file, 0);
  Maintenance(table).run({.yield_to_writers = std::chrono::hours(1)});
  EXPECT_EQ(health("t").data.files, 6);
  EXPECT_THAT(Maintenance(table).run({.yield_to_writers = std::chrono::hours(1)}).steps, IsEmpty());
  Maintenance(table).run();
  EXPECT_EQ(health("t").data.files, 2);
}

TEST_F(CompactionTest, ThePolicySettlesEveryKindOfDeleteInOneRunAndChangesNoRow) {
  for (const char* version : {"2", "3"}) {
    const std::string name = format_text("v{}", version);
    Table table = create(
        name, {{"format-version", version}, {"write.delete.mode", "merge-on-read"}}, {"region"});
    std::vector<std::pair<int64_t, std::string>> rows;
    for (int64_t id = 0; id < 100; ++id) rows.emplace_back(id, id < 90 ? "eu" : "us");
    table.append(sales(rows));
    table.delete_rows("id = 1");
    table.delete_rows("id = 2");
    delete_key(table, 3, {std::string("eu")});
    for (const int64_t id : {90, 91}) delete_key(table, id, {std::string("us")});
    const Lines before = stored(name);
    const int64_t start = table.metadata()->head()->id;

    const MaintenanceReport report = Maintenance(table).run();
    EXPECT_EQ(report.after.position_deletes, 3);  // The fifth of "us" that is gone was folded in.
    EXPECT_EQ(report.after.deletes.files, 1);
    EXPECT_EQ(stored(name), before);
    EXPECT_THAT(lines_of(table.changes({.from = AtSnapshot{start}})), IsEmpty());
    EXPECT_THAT(Maintenance(table).run().steps, IsEmpty());
  }
}

TEST_F(CompactionTest, ATransactionCannotMaintain) {
  fragmented("t", 1);
  const Transaction transaction = catalog.transaction();
  EXPECT_THAT([&] { Maintenance(transaction.table("t")).run(); }, Fails(ErrorKind::Unsupported));
}

}  // namespace
}  // namespace bergy::test
