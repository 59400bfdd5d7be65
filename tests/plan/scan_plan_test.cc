#include "plan/scan_plan.h"

#include "manifest/deletion_vector.h"
#include "support/errors.h"
#include "support/faulty_file_io.h"
#include "support/manifest_tables.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;

class ScanPlan : public testing::Test {
 protected:
  std::vector<std::string> plan(const std::string& where) {
    tasks_.clear();
    std::vector<std::string> paths;
    const PlanRequest request{table_.snapshot(manifests_), table_.filter(where),
                              std::vector<int32_t>{}};
    summary_ = plan_scan(table_.context(), request, [&](ScanTask&& task) {
      paths.push_back(task.file.path);
      tasks_.push_back(std::move(task));
    });
    return paths;
  }

  void add(const std::vector<ManifestEntry>& entries, int64_t sequence_number = 1) {
    manifests_.push_back(table_.write(entries, sequence_number));
  }

  ManifestTable table_{3};
  std::vector<ManifestFile> manifests_;
  std::vector<ScanTask> tasks_;
  PlanSummary summary_;
};

TEST_F(ScanPlan, ATableWithoutASnapshotHasNoTasks) {
  EXPECT_TRUE(plan_scan(table_.context(), {}).empty());
}

TEST_F(ScanPlan, TasksComeInManifestOrderWithoutDeletedEntries) {
  table_.context().runtime.executor = make_thread_pool(4);
  std::vector<std::string> expected;
  for (int i = 0; i < 30; ++i) {
    std::vector<ManifestEntry> entries = {{EntryStatus::Deleted, 1, 1, 1, data_file("deleted")}};
    for (int j = 0; j < (i % 3) * 300; ++j)
      entries.push_back(added(data_file(expected.emplace_back(format_text("{}/{}", i, j)))));
    add(entries);
  }
  EXPECT_EQ(plan(""), expected);
  EXPECT_EQ(summary_.manifests_skipped, 10);
}

TEST_F(ScanPlan, ManifestsThatCannotMatchAreNotOpenedAndAllIsCounted) {
  add({added(data_file("a", "eu", {long_metrics(1, 0, 9)})),
       added(data_file("b", "eu", {long_metrics(1, 10, 19)}))});
  add({added(data_file("c", "us")), added(data_file("d", "us"))});
  add({added(position_deletes("us deletes", "us"))});
  const auto io = std::make_shared<FaultyFileIO>();
  table_.context().io = io;
  EXPECT_THAT(plan("region = 'eu' AND id = 12"), ElementsAre("b"));
  EXPECT_THAT(io->locations("open"), ElementsAre(testing::_, manifests_[0].path));
  EXPECT_EQ(summary_.manifests_read, 1);
  EXPECT_EQ(summary_.manifests_skipped, 2);
  EXPECT_EQ(summary_.files, 1);
  EXPECT_EQ(summary_.files_skipped, 3);
  EXPECT_EQ(summary_.records, 10);
  EXPECT_EQ(summary_.bytes, 1000);
}

TEST_F(ScanPlan, EachManifestIsPrunedByItsOwnSpec) {
  std::vector<ManifestEntry> buckets;
  for (int64_t bucket = 0; bucket < 4; ++bucket) {
    buckets.push_back(added(
        {.path = format_text("bucket {}", bucket), .spec_id = 2, .partition = {Value(bucket)}}));
  }
  add(buckets);
  add({added(data_file("eu", "eu")), added(data_file("us", "us"))});
  add({added(data_file("unpartitioned"))});
  EXPECT_THAT(plan("id = 34 AND region = 'us'"), ElementsAre("bucket 3", "us", "unpartitioned"));
}

TEST_F(ScanPlan, PartitionAndMetricsTogetherProveThatAllRowsMatch) {
  ColumnMetrics uncounted = long_metrics(1, 5, 9);
  uncounted.null_count.reset();
  add({added(data_file("all", "eu", {long_metrics(1, 5, 9)})),
       added(data_file("some", "eu", {long_metrics(1, 4, 9)})),
       added(data_file("perhaps null", "eu", {uncounted}))});
  ASSERT_EQ(plan("region = 'eu' AND id >= 5").size(), 3U);
  EXPECT_TRUE(tasks_[0].all_rows_match);
  EXPECT_FALSE(tasks_[1].all_rows_match);
  EXPECT_FALSE(tasks_[2].all_rows_match);
  EXPECT_TRUE(tasks_[0].file.metrics.empty());
}

TEST_F(ScanPlan, TasksShareTheDeletesThatTheirAgeAndKeysAllow) {
  add({added(data_file("a")), added(data_file("b")),
       added(data_file("far", {}, {long_metrics(1, 50, 60)}))},
      1);
  add({added(data_file("same commit"))}, 2);
  add({added(equality_deletes("d", {1}, {}, {long_metrics(1, 1, 1)}))}, 2);
  ASSERT_EQ(plan("").size(), 4U);
  ASSERT_EQ(tasks_[0].deletes.size(), 1U);
  EXPECT_EQ(tasks_[0].deletes, tasks_[1].deletes);
  EXPECT_TRUE(tasks_[2].deletes.empty());
  EXPECT_TRUE(tasks_[3].deletes.empty());
  EXPECT_EQ(summary_.delete_files, 1);
}

TEST_F(ScanPlan, TwoVectorsForOneFileAreCorrupt) {
  add({added(data_file("a"))});
  add({added(deletion_vector("v1", "a")), added(deletion_vector("v2", "a"))});
  EXPECT_THAT([&] { plan(""); }, Fails(ErrorKind::Corrupt, "more than one deletion vector"));
}

TEST_F(ScanPlan, AMissingDeleteManifestFailsThePlan) {
  add({added(data_file("a"))});
  add({added(position_deletes("d"))});
  std::filesystem::remove(manifests_[1].path);
  EXPECT_THAT([&] { plan(""); }, Fails(ErrorKind::NotFound, manifests_[1].path));
}

TEST_F(ScanPlan, AnEncryptedTableIsRefused) {
  table_.metadata().properties["encryption.key-id"] = "k";
  EXPECT_THAT([&] { plan(""); }, Fails(ErrorKind::Unsupported, "encrypted"));
}

TEST_F(ScanPlan, OtherEnginesTablesPlanToTheirRowCounts) {
  const std::vector<CorpusManifests> corpus = corpus_manifests();
  if (corpus.empty()) GTEST_SKIP() << kNoCorpus;
  for (const auto& [name, table, rows] : corpus) {
    int64_t live_rows = 0;
    bool is_exact = true;
    for (const ScanTask& task : plan_scan(table, {table.metadata->head()})) {
      live_rows += task.file.record_count;
      for (const auto& file : task.deletes) {
        is_exact &= file->is_deletion_vector();
        if (is_exact)
          live_rows -= static_cast<int64_t>(read_deletion_vector(*table.io, *file).cardinality());
      }
    }
    EXPECT_TRUE(is_exact ? live_rows == rows : live_rows > rows) << name << ": " << live_rows;
  }
}

}  // namespace
}  // namespace bergy::test
