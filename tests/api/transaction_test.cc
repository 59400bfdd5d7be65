#include "bergy/maintenance.h"
#include "data/data_writer.h"
#include "support/warehouse.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Transactions : public WarehouseTest {
 protected:
  void SetUp() override {
    for (const std::string name : {"a", "b", "c"}) {
      create(name, {}, {"region"}).append(sales({{1, "eu"}, {2, "us"}}));
    }
  }

  // As an engine would write them.
  std::vector<DataFile> files_for(const Table& table, const BatchReader& rows) {
    DataWriter writer({table.metadata(), io, runtime});
    writer.write(next_batch(*rows));
    return writer.finish();
  }
  static DataFile file_of(const Table& table, const Predicate& where) {
    return table.scan({.where = where}).plan().at(0).file;
  }
};

TEST_F(Transactions, FileChangesToThreeTablesAppearTogether) {
  Transaction tx = catalog.transaction();
  Table a = tx.table("a");
  Table b = tx.table("b");
  Table c = tx.table("c");
  a.append_files(files_for(a, sales({{3, "eu"}})));
  a.append_files(files_for(a, sales({{4, "eu"}})));
  b.change_files({.removed = {file_of(b, "id = 1")}});
  b.append_files(files_for(b, sales({{5, "eu"}})));
  const DataFile old = file_of(c, "id = 2");
  c.rewrite_files({old}, files_for(c, sales({{2, "us"}})));

  EXPECT_THAT(lines_of(b.scan().read()), ElementsAre("2 us", "5 eu"));
  for (const std::string name : {"a", "b", "c"}) {
    EXPECT_EQ(rival.table(name).metadata()->snapshots.size(), 1);
  }
  tx.commit();
  EXPECT_THAT(stored("a"), ElementsAre("1 eu", "2 us", "3 eu", "4 eu"));
  EXPECT_THAT(stored("b"), ElementsAre("2 us", "5 eu"));
  EXPECT_THAT(stored("c"), ElementsAre("1 eu", "2 us"));
  EXPECT_NE(file_of(rival.table("c"), "id = 2").path, old.path);
}

TEST_F(Transactions, ARetryWithManifestMergingListsEachFileOnce) {
  catalog.table("a").update_properties({{"commit.manifest.min-count-to-merge", "2"}});
  Transaction tx = catalog.transaction();
  Table a = tx.table("a");
  const std::vector<DataFile> twice = files_for(a, sales({{3, "eu"}}));
  a.append_files(twice);
  a.append(sales({{4, "eu"}}));
  a.append_files(twice);
  rival.table("a").append(sales({{5, "eu"}}));
  tx.commit();
  EXPECT_THAT(stored("a"), ElementsAre("1 eu", "2 us", "3 eu", "4 eu", "5 eu"));
}

TEST_F(Transactions, AllTablesAreSeenAsOfOneInstant) {
  const Transaction tx = catalog.transaction();
  EXPECT_EQ(tx.table("a").scan().count(), 2);
  rival.table("b").append(sales({{3, "eu"}}));
  rival.create_table("later", {.schema = sales_schema()});
  EXPECT_EQ(tx.table("b").scan().count(), 2);
  EXPECT_FALSE(tx.find_table("later"));
  EXPECT_EQ(tx.list_tables({"default"}).size(), 3);
}

TEST_F(Transactions, ARollbackOrAnAbandonedTransactionLeavesNoFile) {
  const Lines before = files_on_disk();
  Transaction tx = catalog.transaction();
  Table a = tx.table("a");
  a.overwrite(sales({{3, "eu"}}));
  tx.create_table("d", {.schema = sales_schema()}, {.rows = sales({{1, "eu"}})});
  tx.rollback();
  {
    const Transaction abandoned = catalog.transaction();
    abandoned.table("b").append(sales({{3, "eu"}}));
  }
  EXPECT_EQ(files_on_disk(), before);
  EXPECT_THAT([&] { a.append(sales({{4, "eu"}})); }, Fails(ErrorKind::InvalidArgument, "ended"));
  EXPECT_THAT([&] { tx.commit(); }, Fails(ErrorKind::InvalidArgument, "ended"));
}

TEST_F(Transactions, AConflictOnOneTableMovesNone) {
  Transaction tx = catalog.transaction(Isolation::Snapshot);
  tx.table("a").append(sales({{3, "eu"}}));
  tx.create_table("d", {.schema = sales_schema()});
  tx.table("b").overwrite(sales({{4, "eu"}}), "region = 'eu'");
  rival.table("b").overwrite(sales({{5, "eu"}}), "region = 'eu'");
  EXPECT_THAT([&] { tx.commit(); }, Fails(ErrorKind::Conflict, "default.b"));
  EXPECT_THAT(stored("a"), ElementsAre("1 eu", "2 us"));
  EXPECT_FALSE(rival.find_table("d"));
}

TEST_F(Transactions, CreationAndSchemaChangesCommitWithTheRows) {
  Transaction tx = catalog.transaction();
  Table d = tx.create_table("d", {.schema = sales_schema()});
  d.append(sales({{1, "eu"}}));
  d.update_schema({AddColumn{.field = {.name = "n", .type = {TypeKind::Long}}}});
  d.append(rows_of(d.schema(), {{int64_t{2}, Value(), int64_t{7}}}));
  tx.table("a").append(sales({{3, "eu"}}));
  rival.table("a").append(sales({{4, "eu"}}));
  EXPECT_FALSE(rival.find_table("d"));
  tx.commit();
  EXPECT_THAT(stored("d"), ElementsAre("1 eu null", "2 null 7"));
}

TEST_F(Transactions, AFailedChangeLeavesTheOthersStaged) {
  Transaction tx = catalog.transaction();
  Table a = tx.table("a");
  a.append(sales({{3, "eu"}}));
  Schema wider = sales_schema();
  wider.fields[0].required = false;
  wider.fields.push_back({.id = 3, .name = "n", .type = {TypeKind::Long}});
  const BatchReader nulls = rows_of(wider, {{Value(), Value(), Value()}});
  EXPECT_THAT([&] { a.overwrite(nulls, "id > 0", {.merge_schema = true}); },
              Fails(ErrorKind::InvalidArgument));
  tx.commit();
  EXPECT_THAT(stored("a"), ElementsAre("1 eu", "2 us", "3 eu"));
}

TEST_F(Transactions, WriteSkewIsRefusedOnlyWhenSerializable) {
  for (const Isolation isolation : {Isolation::Snapshot, Isolation::Serializable}) {
    Transaction first = catalog.transaction(isolation);
    Transaction second = rival.transaction(isolation);
    first.table("b").append(sales({{first.table("a").scan().count(), "count"}}));
    second.table("a").append(sales({{second.table("b").scan().count(), "count"}}));
    // The rival gets in after our checks have passed: only the swap itself can notice.
    just_before_next_swap([&] { second.commit(); });
    if (isolation == Isolation::Snapshot) {
      EXPECT_NO_THROW(first.commit());
    } else {
      EXPECT_THAT([&] { first.commit(); }, Fails(ErrorKind::Conflict, "default.a"));
    }
  }
}

TEST_F(Transactions, ReadingAnEmptyTableOrItsMetadataIsARead) {
  create("empty");
  for (const bool by_metadata : {false, true}) {
    Transaction tx = catalog.transaction();
    by_metadata ? tx.table("empty").inspect("snapshots") : tx.table("empty").scan().read();
    tx.table("a").append(sales({{3, "eu"}}));
    rival.table("empty").append(sales({{1, "eu"}}));
    EXPECT_THAT([&] { tx.commit(); }, Fails(ErrorKind::Conflict, "added rows"));
  }
}

TEST_F(Transactions, CompactionAndUnrelatedAppendsDoNotFailAReader) {
  Transaction tx = catalog.transaction();
  EXPECT_EQ(tx.table("a").scan({.where = "region = 'eu'"}).count(), 1);
  tx.table("b").append(sales({{3, "eu"}}));

  Table a = rival.table("a");
  a.append(sales({{4, "us"}}));
  a.rewrite_files({file_of(a, "id = 1")}, files_for(a, sales({{1, "eu"}})));
  tx.commit();
  EXPECT_EQ(rival.table("a").metadata_location(), a.metadata_location());
  EXPECT_THAT(stored("b"), ElementsAre("1 eu", "2 us", "3 eu"));
}

TEST_F(Transactions, AChangeThatFoundNothingToDoIsStillARead) {
  Transaction tx = catalog.transaction();
  tx.table("a").overwrite(sales({}), "region = 'asia'");
  tx.table("b").append(sales({{3, "eu"}}));
  rival.table("a").append(sales({{4, "asia"}}));
  EXPECT_THAT([&] { tx.commit(); }, Fails(ErrorKind::Conflict, "asia"));
}

TEST_F(Transactions, WhatNoSwapCanHoldIsRefused) {
  Transaction tx = catalog.transaction();
  EXPECT_THAT([&] { tx.drop_table("a"); }, Fails(ErrorKind::Unsupported, "drop a table"));
  EXPECT_THAT([&] { tx.transaction(); }, Fails(ErrorKind::Unsupported));
  EXPECT_THAT(tx.list_views({"default"}), IsEmpty());
}

TEST_F(Transactions, AnOverwriteNeverTakesARowThatARivalAddedUnseen) {
  create("seen", {}, {"region"}).append(sales({{1, "eu"}}));
  for (const bool by_partition : {false, true}) {
    Transaction transaction = catalog.transaction(Isolation::Snapshot);
    Table table = transaction.table("seen");
    by_partition ? table.overwrite_partitions(sales({{9, "eu"}}))
                 : table.overwrite(sales({{9, "eu"}}), "region = 'eu'");
    rival.table("seen").append(sales({{2, "eu"}}));
    EXPECT_THAT([&] { transaction.commit(); }, Fails(ErrorKind::Conflict, "added rows"));
  }
  EXPECT_THAT(stored("seen"), ElementsAre("1 eu", "2 eu", "2 eu"));
}

TEST_F(Transactions, AnUpdateThatARivalMadeImpossibleIsWorkedOutAgain) {
  const int64_t first = create("tagged").append(sales({{1, "eu"}})).snapshot->id;
  Transaction of_the_latest = catalog.transaction();
  of_the_latest.table("tagged").create_tag("latest");
  Transaction of_the_first = catalog.transaction();
  of_the_first.table("tagged").create_tag("first", {.snapshot_id = first});
  rival.table("tagged").append(sales({{2, "eu"}}));
  Maintenance(rival.table("tagged")).expire_snapshots({.snapshot_ids = {first}});

  EXPECT_THAT([&] { of_the_first.commit(); }, Fails(ErrorKind::NotFound, std::to_string(first)));
  of_the_latest.commit();
  EXPECT_THAT(stored("tagged", {.as_of = AtRef{"latest"}}), ElementsAre("1 eu", "2 eu"));
}

}  // namespace
}  // namespace bergy::test
