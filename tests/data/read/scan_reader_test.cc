#include "data/read/file_table.h"
#include "data/read/read_ahead.h"

namespace bergy::read_test {
namespace {

// Takes jobs and never runs them.
class StuckExecutor final : public Executor {
 public:
  int concurrency() const override { return 4; }
  void submit(std::function<void()>) override {}
};

// Runs each job at once, so that reading goes as far ahead as it may.
class EagerExecutor final : public Executor {
 public:
  int concurrency() const override { return 4; }
  void submit(std::function<void()> job) override { job(); }
};

class Scanning : public FileTable {
 protected:
  Scanning() { evolve({column(1, "n", "long")}); }

  // The numbers from 0 on, 20 to a file.
  std::vector<ScanTask> write_tasks(int count) {
    std::vector<ScanTask> tasks;
    for (int i = 0; i < count; ++i)
      tasks.push_back({write_parquet(numbers(1, i * 20, i * 20 + 20), {.row_group_rows = 7})});
    return tasks;
  }
};

TEST_F(Scanning, KeepsTaskOrderWithAnyThreadsAndAnyBudget) {
  const std::vector<ScanTask> tasks = write_tasks(30);
  Rows expected;
  for (int n = 0; n < 600; ++n) expected.push_back(std::to_string(n));
  const std::vector<std::shared_ptr<Executor>> executors = {
      make_thread_pool(1), make_thread_pool(8), std::make_shared<StuckExecutor>(),
      std::make_shared<EagerExecutor>()};
  for (const auto& executor : executors) {
    for (const int64_t budget : {1, 1000, 1 << 30}) {
      table_.runtime.executor = executor;
      table_.runtime.memory_bytes = budget;
      EXPECT_EQ(scan(tasks, {schema()}), expected);
    }
  }
}

TEST_F(Scanning, GivesNoRowsForNoTasksAndCountsRowsWithoutColumns) {
  EXPECT_THAT(scan({}, {schema()}), IsEmpty());
  EXPECT_EQ(scan(write_tasks(2), {.filter = where("n IN (3, 5, 25)")}).size(), 3);
}

TEST_F(Scanning, TrustsATaskWhoseRowsAllMatch) {
  ScanTask task = write_tasks(1)[0];
  task.all_rows_match = true;
  EXPECT_EQ(scan(task, "n < 0").size(), 20);
}

TEST_F(Scanning, StopsAtTheLimitWithoutOpeningLaterFiles) {
  const std::vector<ScanTask> tasks = write_tasks(5);
  EXPECT_EQ(scan(tasks, {.projection = schema(), .limit = 25}).size(), 25);
  EXPECT_EQ(io_->locations("open").size(), 2);
  EXPECT_THAT(scan(tasks, {.projection = schema(), .limit = 0}), IsEmpty());
  EXPECT_THAT(
      scan(tasks,
           {.projection = schema(), .filter = where("n > 58"), .filter_is_hint = true, .limit = 2}),
      ElementsAre("59", "60"));
}

TEST_F(Scanning, GivesTheRowsBeforeAFileThatFailsAndThenItsError) {
  const std::vector<ScanTask> tasks = write_tasks(4);
  io_->before = [&](std::string_view, const std::string& location) {
    if (location == tasks[2].file.path) fail(ErrorKind::Io, "the disk is gone");
  };
  const BatchReader reader = read_tasks(table_, {schema()}, tasks);
  int64_t rows = 0;
  EXPECT_THAT(
      [&] {
        while (const Batch batch = next_batch(*reader)) rows += batch->num_rows();
      },
      Fails(ErrorKind::Io, tasks[2].file.path));
  EXPECT_EQ(rows, 40);
}

TEST_F(Scanning, EndsWhenCancelled) {
  const BatchReader reader = read_tasks(table_, {schema()}, write_tasks(3));
  ASSERT_NE(next_batch(*reader), nullptr);
  table_.runtime.cancellation->request();
  EXPECT_THAT([&] { next_batch(*reader); }, Fails(ErrorKind::Cancelled));
}

TEST_F(Scanning, LetsGoOfStorageWhenDroppedEarly) {
  const std::vector<ScanTask> tasks = write_tasks(10);
  const long users = io_.use_count();
  for (int attempt = 0; attempt < 50; ++attempt) {
    ASSERT_NE(next_batch(*read_tasks(table_, {schema()}, tasks)), nullptr);
    ASSERT_EQ(io_.use_count(), users);
  }
}

TEST(ReadAhead, HoldsNoMoreThanTheBudget) {
  const Batch batch = numbers(1, 0, 1024);
  int made = 0;
  const auto endless = [&](size_t) {
    std::vector<Split> splits(1);
    splits[0].next = [&] {
      ++made;
      return batch;
    };
    return splits;
  };
  const Runtime runtime{.executor = std::make_shared<EagerExecutor>(), .memory_bytes = 20 * 8192};
  auto next = read_ahead(runtime, {.files = 3, .open = endless});
  for (int taken = 1; taken <= 100; ++taken) {
    ASSERT_EQ(next(), batch);
    ASSERT_GT(made, taken);
    ASSERT_LE(made - taken, 20);
  }
}

}  // namespace
}  // namespace bergy::read_test
