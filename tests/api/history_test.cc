#include "bergy/maintenance.h"
#include "support/warehouse.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class History : public WarehouseTest {
 protected:
  SnapshotPtr add(int64_t id, const WriteOptions& options = {}) {
    runtime.clock->sleep(std::chrono::seconds(1));
    return table.append(sales({{id, "eu"}}), options).snapshot;
  }
  Lines ids(const AsOf& as_of = {}) { return stored("t", {.select = {"id"}, .as_of = as_of}); }

  Table table = create("t", {{"write.wap.enabled", "true"}});
};

TEST_F(History, ATimeIsLookedUpInTheLogSoARollbackCounts) {
  const SnapshotPtr first = add(1);
  const SnapshotPtr second = add(2);
  runtime.clock->sleep(std::chrono::seconds(10));
  EXPECT_EQ(table.rollback_to_snapshot(first->id).previous, second->id);

  EXPECT_THAT(ids(AtTime{first->timestamp_ms}), ElementsAre("1"));
  EXPECT_THAT(ids(AtTime{second->timestamp_ms + 5000}), ElementsAre("1", "2"));
  EXPECT_THAT(ids(AtTime{runtime.clock->now_ms()}), ElementsAre("1"));
  EXPECT_THAT([&] { ids(AtTime{first->timestamp_ms - 1}); },
              Fails(ErrorKind::NotFound, "history starts at"));
  EXPECT_THAT([&] { table.rollback_to_snapshot(second->id); },
              Fails(ErrorKind::InvalidArgument, "not an ancestor"));
  table.set_current_snapshot(second->id);
  EXPECT_EQ(table.rollback_to_timestamp(second->timestamp_ms).current, first->id);
}

TEST_F(History, ARollbackDoesNotSilentlyUndoARivalsCommit) {
  const SnapshotPtr first = add(1);
  add(2);
  just_before_next_swap([&] { rival.table("t").append(sales({{3, "eu"}})); });
  EXPECT_THAT([&] { table.rollback_to_snapshot(first->id); }, Fails(ErrorKind::Conflict));
  EXPECT_THAT(ids(), ElementsAre("1", "2", "3"));
}

TEST_F(History, ATagKeepsItsSchemaAndABranchFollowsTheTables) {
  const SnapshotPtr first = add(1);
  table.create_tag("v1");
  table.create_branch("dev");
  table.update_schema({RenameColumn{{"region"}, "area"}});
  const auto second_column = [&](const AsOf& as_of) {
    return table.scan({.as_of = as_of}).schema().fields[1].name;
  };
  EXPECT_EQ(second_column(AtRef{"v1"}), "region");
  EXPECT_EQ(second_column(AtSnapshot{first->id}), "region");
  EXPECT_EQ(second_column(AtRef{"dev"}), "area");
  EXPECT_THAT([&] { second_column(AtRef{"deb"}); }, Fails(ErrorKind::NotFound, "mean 'dev'"));
}

TEST_F(History, ABranchIsWrittenApartAndFastForwarded) {
  add(1);
  table.create_branch("dev", {.retention = {.min_snapshots_to_keep = 3}});
  add(2, {.branch = "dev"});
  EXPECT_THAT(ids(), ElementsAre("1"));
  EXPECT_EQ(table.metadata()->refs.at("dev").retention.min_snapshots_to_keep, 3);

  table.fast_forward("main", "dev");
  EXPECT_THAT(ids(), ElementsAre("1", "2"));
  add(3);
  EXPECT_THAT([&] { table.fast_forward("main", "dev"); }, Fails(ErrorKind::InvalidArgument));
}

TEST_F(History, WritersToTwoBranchesGetDifferentSequenceNumbers) {
  add(1);
  just_before_next_swap([&] { rival.table("t").append(sales({{2, "eu"}}), {.branch = "x"}); });
  EXPECT_EQ(add(3, {.branch = "y"})->sequence_number, 3);
  EXPECT_THAT(ids(AtRef{"x"}), ElementsAre("1", "2"));
  EXPECT_THAT(ids(AtRef{"y"}), ElementsAre("1", "3"));
}

TEST_F(History, ATagCannotBeWrittenToOrDroppedAsABranch) {
  add(1);
  table.create_tag("v1");
  EXPECT_THAT([&] { add(2, {.branch = "v1"}); }, Fails(ErrorKind::InvalidArgument, "is a tag"));
  EXPECT_THAT([&] { table.drop_branch("v1"); }, Fails(ErrorKind::InvalidArgument, "is a tag"));
  EXPECT_THAT([&] { table.create_tag("v1"); }, Fails(ErrorKind::AlreadyExists));
}

TEST_F(History, ABranchOfAnEmptyTableIsEmpty) {
  table.create_branch("dev");
  EXPECT_THAT(ids(AtRef{"dev"}), IsEmpty());
  EXPECT_EQ(table.metadata()->head(), nullptr);
}

TEST_F(History, AStagedWriteIsPublishedOnce) {
  add(1);
  const SnapshotPtr staged = add(2, {.wap_id = "audit"});
  add(3);
  EXPECT_THAT(ids(), ElementsAre("1", "3"));

  const RefMove move = table.publish_changes("audit");
  EXPECT_EQ(move.source, staged->id);
  EXPECT_EQ(table.metadata()->snapshot(move.current)->summary.get("published-wap-id"), "audit");
  EXPECT_THAT([&] { table.cherry_pick(staged->id); }, Fails(ErrorKind::AlreadyExists));
  EXPECT_THAT(ids(), ElementsAre("1", "2", "3"));
}

TEST_F(History, ReplacingATableKeepsItsPast) {
  const SnapshotPtr first = add(1);
  just_before_next_swap([&] { rival.table("t").append(sales({{2, "eu"}})); });
  const Table replaced =
      catalog.create_table("t", {.schema = sales_schema()},
                           {.if_exists = IfExists::Replace, .rows = sales({{9, "us"}})});
  EXPECT_THAT(ids(), ElementsAre("9"));
  EXPECT_THAT(ids(AtSnapshot{first->id}), ElementsAre("1"));
  EXPECT_EQ(replaced.metadata()->snapshots.size(), 3);
}

TEST_F(History, ARetriedReplacementRevivesNoExpiredSnapshotAndReusesNoRowId) {
  table.update_properties({{"format-version", "3"}});
  const SnapshotPtr expired = add(1);
  SnapshotPtr kept;
  just_before_next_swap([&] {
    kept = rival.table("t").append(sales({{2, "eu"}, {3, "eu"}})).snapshot;
    Maintenance(rival.table("t")).expire_snapshots({.older_than_ms = kept->timestamp_ms});
  });
  const Table replaced =
      catalog.create_table("t", {.schema = sales_schema()},
                           {.if_exists = IfExists::Replace, .rows = sales({{9, "us"}})});
  EXPECT_FALSE(replaced.metadata()->find_snapshot(expired->id));
  EXPECT_THAT(ids(AtSnapshot{kept->id}), ElementsAre("1", "2", "3"));
  EXPECT_THAT(stored("t", {.select = {"id", "_row_id"}}), ElementsAre("9 3"));
  EXPECT_EQ(replaced.metadata()->head()->schema_id, replaced.schema().id);
}

TEST_F(History, EveryMetadataTableReadsOnAnEmptyAndAnEvolvedTable) {
  const auto count = [&](const std::string& name) {
    return value_or_throw(table.inspect(name)->ToTable())->num_rows();
  };
  for (const std::string& name : metadata_table_names()) {
    EXPECT_EQ(count(name), name == "metadata_log_entries" ? 1 : 0) << name;
  }
  add(1);
  table.update_spec({AddPartitionField{parse_term("region")}});
  table.overwrite(sales({{2, "eu"}, {3, "us"}}));
  const std::map<std::string, int64_t> expected = {
      {"snapshots", 2},       {"history", 2},       {"refs", 1},
      {"manifests", 2},       {"entries", 3},       {"metadata_log_entries", 4},
      {"files", 2},           {"data_files", 2},    {"delete_files", 0},
      {"partitions", 2},      {"all_manifests", 3}, {"position_deletes", 0},
      {"all_entries", 4},     {"all_files", 3},     {"all_data_files", 3},
      {"all_delete_files", 0}};
  for (const std::string& name : metadata_table_names()) {
    EXPECT_EQ(count(name), expected.at(name)) << name;
  }
}

}  // namespace
}  // namespace bergy::test
