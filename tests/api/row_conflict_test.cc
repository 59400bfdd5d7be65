#include "support/row_tables.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::array kLevels = {Isolation::Snapshot, Isolation::Serializable};
const UpsertOptions kById{.on = {"id"}};

class RowConflicts : public RowModeTest {
 protected:
  // Of two files, with the ids 1 to 3 and 11 to 12.
  Table fresh(const Properties& properties = {}, const Lines& partition_by = {}) {
    if (catalog.find_table("t")) catalog.drop_table("t");
    Table table = make("t", properties, partition_by);
    table.append(sales({{1, "eu"}, {2, "eu"}, {3, "eu"}}));
    table.append(sales({{11, "us"}, {12, "us"}}));
    return table;
  }

  // Lets the rival in when our statement has planned, and not yet written anything.
  void during_next_statement(std::function<void(Table)> work) {
    io->before = [this, work, once = std::make_shared<std::once_flag>()](std::string_view operation,
                                                                         const std::string&) {
      if (operation == "create") std::call_once(*once, [&] { work(rival.table("t")); });
    };
  }

  // Deletes the row at the start of the first file that may match, as an engine that scanned
  // `table` would.
  static void delete_first_row(Table table, const Predicate& where) {
    const std::string file = table.scan({.where = where}).plan().at(0).file.path;
    const Schema edit{.fields = {{.id = 1, .name = "file", .type = {TypeKind::String}},
                                 {.id = 2, .name = "position", .type = {TypeKind::Long}},
                                 {.id = 3, .name = "clause", .type = {TypeKind::Long}}}};
    table.change_rows({.command = RowCommand::Delete,
                       .clauses = {{RowAction::Delete}},
                       .rows = rows_of(edit, {{file, 0L, 0L}}),
                       .where = where});
  }
};
INSTANTIATE_TEST_SUITE_P(In, RowConflicts, every_row_mode(), row_mode_name);

TEST_P(RowConflicts, AStatementThatLosesRunsAgainOnTheNewSnapshot) {
  Table table = fresh();
  during_next_statement(compact);
  table.delete_rows("id = 1");
  during_next_statement([](Table t) { t.delete_rows("id = 2"); });
  EXPECT_EQ(table.update(set_region("asia"), "id < 5").updated_rows, 1);
  during_next_statement([](Table t) { t.upsert(sales({{4, "rival"}}), kById); });
  EXPECT_EQ(table.upsert(sales({{4, "ours"}, {11, "ours"}}), kById).updated_rows, 2);
  EXPECT_THAT(stored("t"), ElementsAre("11 ours", "12 us", "3 asia", "4 ours"));
}

TEST_P(RowConflicts, ASpentBudgetNamesTheRivalAndWhy) {
  Table table = fresh({{"commit.retry.num-retries", "0"}});
  during_next_statement(compact);
  EXPECT_THAT([&] { table.delete_rows("id = 1"); }, Fails(ErrorKind::Conflict, "(replace)"));

  rival.table("t").append(sales({{20, "eu"}}));
  Table stale = catalog.table("t");
  const int64_t later = rival.table("t").append(sales({{20, "us"}})).snapshot->id;
  EXPECT_THAT([&] { delete_first_row(stale, "id = 20"); },
              Fails(ErrorKind::Conflict,
                    format_text("snapshot {} (append) was committed meanwhile and added", later)));
}

TEST_P(RowConflicts, SnapshotIsolationLetsARivalAddMatchingRows) {
  Table table = fresh({{"write.delete.isolation-level", "snapshot"}});
  rival.table("t").append(sales({{1, "rival"}}));
  delete_first_row(table, "id = 1");
  EXPECT_THAT(stored("t", {.where = "id = 1"}), ElementsAre("1 rival"));
}

TEST_P(RowConflicts, ARivalInAnotherPartitionOrAnotherRangeIsNoConflict) {
  for (const bool partitioned : {false, true}) {
    Table table = fresh({}, partitioned ? Lines{"region"} : Lines{});
    Table other = rival.table("t");
    other.update({{"id", partitioned ? 1L : 13L}}, "id = 11");
    other.append(sales({{partitioned ? 1 : 14, "us"}}));
    delete_first_row(table, partitioned ? "region = 'eu'" : "id = 1");
    EXPECT_EQ(table.scan().count(), 5);
  }
}

TEST_P(RowConflicts, AnEqualityDeleteIsNotUndoneByARewrite) {
  Table table = fresh({{"write.update.isolation-level", "snapshot"}});
  during_next_statement([](Table t) {
    UpsertWriter writer = t.upsert_writer(kById);
    writer.remove(next_batch(*sales({{1, ""}})));
    writer.commit();
  });
  table.update(set_region("asia"), "id < 3");
  EXPECT_THAT(stored("t", {.where = "id < 5"}), ElementsAre("2 asia", "3 eu"));
}

TEST_P(RowConflicts, ChangesToThreeTablesSeeEachOtherAndAppearTogether) {
  for (const std::string name : {"a", "b", "c"}) make(name).append(sales({{1, "eu"}, {2, "eu"}}));
  Transaction tx = catalog.transaction();
  tx.table("a").upsert(sales({{2, "us"}, {3, "us"}}), kById);
  EXPECT_EQ(tx.table("a").delete_rows("region = 'us' AND id > 2").deleted_rows, 1);
  tx.table("b").upsert(tx.table("a").scan().read(), kById);
  tx.table("c").truncate();
  for (const std::string name : {"a", "b", "c"}) {
    EXPECT_THAT(stored(name), ElementsAre("1 eu", "2 eu"));
  }
  tx.commit();
  EXPECT_THAT(stored("a"), ElementsAre("1 eu", "2 us"));
  EXPECT_THAT(stored("b"), ElementsAre("1 eu", "2 us"));
  EXPECT_THAT(stored("c"), IsEmpty());
}

TEST_P(RowConflicts, ACompactionOrAnUnrelatedAppendFailsNoTransaction) {
  for (const Isolation level : kLevels) {
    fresh();
    Transaction tx = catalog.transaction(level);
    Table table = tx.table("t");
    table.update(set_region("first"), "id IN (1, 2)");
    table.upsert(sales({{2, "second"}, {4, "second"}}), kById);
    table.delete_rows("id > 10 AND id < 20");
    table.update(set_region("third"), "id = 4");
    rival.table("t").append(sales({{20, "rival"}}));
    compact(rival.table("t"));
    just_before_next_swap([&] { compact(rival.table("t")); });
    tx.commit();
    EXPECT_THAT(stored("t"), ElementsAre("1 first", "2 second", "20 rival", "3 eu", "4 third"));
    if (GetParam().version < 3) continue;
    EXPECT_THAT(stored("t", {.where = "id != 4", .select = {"id", "_row_id"}}),
                ElementsAre("1 0", "2 1", "20 5", "3 2"));
  }
}

TEST_P(RowConflicts, SnapshotIsolationLetsARivalChangeOtherRowsOfTheSameFile) {
  for (const Isolation level : kLevels) {
    fresh();
    Transaction tx = catalog.transaction(level);
    EXPECT_EQ(tx.table("t").scan({.where = "region = 'eu'"}).count(), 3);
    tx.table("t").update(set_region("ours"), "id = 1");
    rival.table("t").update(set_region("rival"), "id = 2");
    if (level == Isolation::Serializable) {
      EXPECT_THAT([&] { tx.commit(); }, Fails(ErrorKind::Conflict, "may match"));
    } else {
      tx.commit();
      EXPECT_THAT(stored("t", {.where = "id < 5"}), ElementsAre("1 ours", "2 rival", "3 eu"));
    }
  }
}

TEST_P(RowConflicts, NoLevelLosesAnUpdateEvenBehindACompaction) {
  for (const Isolation level : kLevels) {
    for (const bool compacts : {false, true}) {
      fresh();
      Transaction tx = catalog.transaction(level);
      tx.table("t").update(set_region("ours"), "id = 1");
      if (compacts) compact(rival.table("t"));
      rival.table("t").update(set_region("rival"), "id = 1");
      const Lines rows = stored("t");
      EXPECT_THAT([&] { tx.commit(); }, Fails(ErrorKind::Conflict, "was committed meanwhile"));
      EXPECT_EQ(stored("t"), rows);
    }
  }
}

TEST_P(RowConflicts, TwoTransactionsCannotTakeTheSameRow) {
  fresh();
  Transaction first = catalog.transaction(Isolation::Snapshot);
  Transaction second = rival.transaction(Isolation::Snapshot);
  for (const Transaction& tx : {first, second}) {
    tx.table("t").delete_rows("id = 1");
    tx.table("t").append(sales({{1, "taken"}}));
  }
  first.commit();
  EXPECT_THAT([&] { second.commit(); }, Fails(ErrorKind::Conflict));
  EXPECT_THAT(stored("t", {.where = "id = 1"}), ElementsAre("1 taken"));
}

TEST_P(RowConflicts, ADeleteThatFoundNothingIsStillARead) {
  fresh();
  make("log");
  Transaction tx = catalog.transaction();
  tx.table("t").delete_rows("id = 7");
  tx.table("log").append(sales({{7, "is gone"}}));
  rival.table("t").append(sales({{7, "eu"}}));
  EXPECT_THAT([&] { tx.commit(); }, Fails(ErrorKind::Conflict, "id = 7"));
}

TEST_P(RowConflicts, RowsThatATransactionAddedAndChangedTakeNoIdOfARivals) {
  fresh();
  Transaction tx = catalog.transaction();
  tx.table("t").append(sales({{4, "eu"}, {5, "eu"}}));
  tx.table("t").update(set_region("us"), "id = 4");
  rival.table("t").append(sales({{20, "eu"}, {21, "eu"}}));
  tx.commit();
  EXPECT_THAT(stored("t", {.where = "id IN (4, 5)"}), ElementsAre("4 us", "5 eu"));
  if (GetParam().version < 3) return;
  const Lines ids = stored("t", {.select = {"_row_id"}});
  EXPECT_EQ(std::ranges::adjacent_find(ids), ids.end());
}

}  // namespace
}  // namespace bergy::test
