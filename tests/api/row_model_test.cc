// Seeded random changes, against a map as the model.

#include <map>
#include <random>
#include <thread>

#include "support/row_tables.h"

namespace bergy::test {
namespace {

using Model = std::map<int64_t, std::string>;
using Pairs = std::vector<std::pair<int64_t, std::string>>;

constexpr int64_t kKeys = 24;
const UpsertOptions kById{.on = {"id"}};

Lines lines_in(const Model& model) {
  Lines lines;
  for (const auto& [id, region] : model) lines.push_back(format_text("{} {}", id, region));
  std::ranges::sort(lines);
  return lines;
}

struct Statement {
  std::function<void(Table)> run;
  std::function<void(Model&)> apply;
};

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int64_t below(int64_t limit) { return static_cast<int64_t>(engine_() % limit); }

  // It touches only ids from `lowest` to before `end`.
  Statement statement(int64_t lowest = 0, int64_t end = kKeys) {
    const int64_t low = lowest + below(end - lowest);
    const int64_t high = std::min(end, low + 1 + below(6));
    const std::string where = format_text("id >= {} AND id < {}", low, high);
    const std::string region = format_text("r{}", below(3));
    Pairs rows;
    for (int64_t id = low; id < high; ++id) rows.emplace_back(id, region);
    const auto erase = [=](Model& model) {
      model.erase(model.lower_bound(low), model.lower_bound(high));
    };
    const auto put = [=](Model& model) {
      for (const auto& [id, value] : rows) model[id] = value;
    };
    switch (below(7)) {
      case 0: return {[=](Table table) { table.delete_rows(where); }, erase};
      case 1:
      case 2:
        return {[=](Table table) { table.update(set_region(region), where); },
                [=](Model& model) {
                  for (const auto& [id, value] : rows) {
                    if (model.contains(id)) model[id] = value;
                  }
                }};
      case 3:
        return {[=](Table table) {
                  UpsertWriter writer = table.upsert_writer(kById);
                  writer.upsert(next_batch(*sales(rows)));
                  writer.commit();
                },
                put};
      default: return {[=](Table table) { table.upsert(sales(rows), kById); }, put};
    }
  }

 private:
  std::mt19937_64 engine_;
};

class RowModel : public RowModeTest {
 protected:
  // `--gtest_shuffle --gtest_repeat=N` tries other seeds, and prints each.
  static uint64_t seed() {
    return GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1;
  }

  void check(const Model& model) {
    ASSERT_EQ(stored("t"), lines_in(model));
    if (GetParam().version < 3) return;
    const Lines ids = stored("t", {.select = {"_row_id"}});
    ASSERT_EQ(std::ranges::adjacent_find(ids), ids.end());
  }

  void check_changelog(const Model& model) {
    std::map<std::string, int> counts;
    for (const std::string& line : lines_of(rival.table("t").changes())) {
      const size_t type = line.find_first_of("ID");
      counts[line.substr(0, type - 1)] += line[type] == 'I' ? 1 : -1;
    }
    std::erase_if(counts, [](const auto& count) { return count.second == 0; });
    std::map<std::string, int> expected;
    for (const std::string& line : lines_in(model)) expected[line] = 1;
    EXPECT_EQ(counts, expected);
  }

  Dice dice{seed()};
};
INSTANTIATE_TEST_SUITE_P(In, RowModel, every_row_mode(), row_mode_name);

TEST_P(RowModel, AStatementThatIsOvertakenTakesEffectLast) {
  Table table = make("t");
  Model model;
  for (int step = 0; step < 16; ++step) {
    if (step == 8) table.update_spec({AddPartitionField{parse_term("region")}});
    const Statement ours = dice.statement();
    const Statement theirs = dice.statement();
    just_before_next_swap([&] {
      theirs.run(rival.table("t"));
      theirs.apply(model);
      if (dice.below(3) == 0) compact(rival.table("t"));
    });
    ours.run(table);
    ours.apply(model);
    ASSERT_NO_FATAL_FAILURE(check(model)) << "step " << step;
  }
  check_changelog(model);
}

TEST_P(RowModel, ASerializableTransactionTakesEffectAtItsCommitOrNotAtAll) {
  make("t");
  Model model;
  int commits = 0;
  for (int step = 0; step < 12; ++step) {
    Transaction tx = catalog.transaction();
    const std::array ours = {dice.statement(), dice.statement()};
    for (const Statement& statement : ours) statement.run(tx.table("t"));
    if (step % 3 != 0) {
      const Statement theirs = dice.statement();
      theirs.run(rival.table("t"));
      theirs.apply(model);
    }
    if (step % 3 != 1) compact(rival.table("t"));
    try {
      tx.commit();
      for (const Statement& statement : ours) statement.apply(model);
      ++commits;
    } catch (const Error& error) {
      ASSERT_TRUE(error.kind() == ErrorKind::Conflict && step % 3 != 0) << error.what();
    }
    ASSERT_NO_FATAL_FAILURE(check(model)) << "step " << step;
  }
  EXPECT_GE(commits, 4);
  check_changelog(model);
}

TEST_P(RowModel, SnapshotIsolationNeverFailsWritersOfDifferentRows) {
  make("t");
  Model model;
  for (int step = 0; step < 8; ++step) {
    Transaction tx = catalog.transaction(Isolation::Snapshot);
    for (int i = 0; i < 3; ++i) {
      const Statement ours = dice.statement(0, kKeys / 2);
      const Statement theirs = dice.statement(kKeys / 2, kKeys);
      ours.run(tx.table("t"));
      theirs.run(rival.table("t"));
      ours.apply(model);
      theirs.apply(model);
      if (dice.below(3) == 0) compact(rival.table("t"));
    }
    tx.commit();
    ASSERT_NO_FATAL_FAILURE(check(model)) << "step " << step;
  }
  check_changelog(model);
}

TEST_P(RowModel, ThreadsThatShareFilesLoseNoChange) {
  constexpr int64_t kWriters = 3;
  constexpr int64_t kShare = kKeys / kWriters;
  Model model;
  for (int64_t id = 0; id < kKeys; ++id) model[id] = "first";
  make("t").append(sales({model.begin(), model.end()}));
  {
    std::vector<std::jthread> writers;
    for (int64_t writer = 0; writer < kWriters; ++writer) {
      std::vector<Statement> statements;
      for (int i = 0; i < 6; ++i) {
        statements.push_back(dice.statement(writer * kShare, (writer + 1) * kShare));
        statements.back().apply(model);
      }
      writers.emplace_back([this, statements] {
        const Table table = connect(folder.path()).table("t");
        for (const Statement& statement : statements) EXPECT_NO_THROW(statement.run(table));
      });
    }
  }
  check(model);
}

}  // namespace
}  // namespace bergy::test
