#include "format/table_update.h"

#include "format/metadata_json.h"
#include "format/table_requirement.h"
#include "format/view_metadata.h"
#include "support/errors.h"
#include "support/sample_metadata.h"

namespace bergy {
namespace {

using test::append_updates;
using test::Fails;
using test::sample_definition;
using test::sample_metadata;
using testing::ElementsAre;

constexpr int64_t kNow = 50'000;

TableMetadata after(const TableMetadata& table, const TableUpdates& updates) {
  return apply_updates(&table, updates, kNow);
}

TableMetadata with_snapshots(int64_t count, TableMetadata table = sample_metadata()) {
  for (int64_t id = 1; id <= count; ++id) table = after(table, append_updates(table, id));
  return table;
}

TableMetadata partitioned(const std::string& version, const std::vector<std::string>& terms) {
  TableDefinition definition = sample_definition({{"format-version", version}});
  definition.partition_by = terms;
  return sample_metadata(definition);
}

TableUpdates add_column(const TableMetadata& table, const std::string& name) {
  Schema schema = table.schema();
  schema.fields.push_back({table.last_column_id + 1, name, {TypeKind::Int}});
  return {update::AddSchema{schema}, update::SetCurrentSchema{}};
}

TableUpdates drop_kind(const TableMetadata& table) {
  return {update::AddSchema{table.schema().select(std::vector{1, 3})}, update::SetCurrentSchema{}};
}

std::vector<int64_t> ids_of(const std::vector<SnapshotPtr>& snapshots) {
  std::vector<int64_t> ids;
  for (const SnapshotPtr& snapshot : snapshots) ids.push_back(snapshot->id);
  return ids;
}

TEST(TableUpdates, StepByStepAndAllAtOnceDifferOnlyInStatesThatNobodySaw) {
  TableUpdates all = updates_to_create(sample_definition({{"format-version", "3"}}), "uuid");
  TableMetadata staged = apply_updates(nullptr, all, kNow);
  const Schema first = staged.schema();
  const auto step = [&](const TableUpdates& updates) {
    staged = after(staged, updates);
    all.append_range(updates);
  };
  step(append_updates(staged, 1));
  step(add_column(staged, "a"));
  step(add_column(staged, "b"));
  step({update::AddSchema{first}, update::SetCurrentSchema{}});
  step(append_updates(staged, 2));

  const TableMetadata at_once = apply_updates(nullptr, all, kNow);
  EXPECT_THAT(at_once.snapshot_log, ElementsAre(SnapshotLogEntry{2000, 2}));
  EXPECT_EQ(at_once.current_schema_id, 0);
  EXPECT_EQ(at_once.last_column_id, 5);
  EXPECT_EQ(at_once.next_row_id, 20);
  staged.snapshot_log = at_once.snapshot_log;
  EXPECT_EQ(to_json(at_once), to_json(staged));
}

TEST(TableUpdates, ARollbackIsLoggedWhenItHappens) {
  const TableMetadata table = after(with_snapshots(2), {update::SetRef{"main", {1}}});
  EXPECT_EQ(table.snapshot_log.back(), (SnapshotLogEntry{kNow, 1}));
}

TEST(TableUpdates, ASlowClockDoesNotMakeTheLogsRunBackwards) {
  const TableMetadata base = after(with_snapshots(2), {update::SetRef{"main", {1}}});
  const TableMetadata table = apply_updates(&base, append_updates(base, 3), 0);
  EXPECT_EQ(table.snapshot_log.back(), (SnapshotLogEntry{kNow, 3}));
  EXPECT_EQ(table.last_updated_ms, kNow);
}

TEST(TableUpdates, ARemovedSnapshotTakesItsRefsStatisticsAndAllEarlierLogEntries) {
  const TableMetadata base = after(
      with_snapshots(3), {update::SetRef{"t", {2, RefKind::Tag}}, update::SetStatistics{{2}}});
  const TableMetadata table = after(base, {update::RemoveSnapshots{{2}}});
  EXPECT_THAT(table.snapshot_log, ElementsAre(SnapshotLogEntry{3000, 3}));
  EXPECT_FALSE(table.refs.contains("t"));
  EXPECT_TRUE(table.statistics.empty());
  EXPECT_THAT(ids_of(table.ancestors(table.head())), ElementsAre(3));
}

TEST(TableUpdates, WritersOfDifferentBranchesCannotShareASequenceNumberOrRowIds) {
  const TableMetadata base = sample_metadata(sample_definition({{"format-version", "3"}}));
  TableMetadata winner = after(base, append_updates(base, 1, "x"));
  const TableUpdates loser = append_updates(base, 2, "y");
  check_requirements(&winner, requirements_for(&base, loser));
  EXPECT_THAT([&] { after(winner, loser); }, Fails(ErrorKind::Conflict, "sequence number 1"));
  winner.last_sequence_number = 0;
  EXPECT_THAT([&] { after(winner, loser); }, Fails(ErrorKind::Conflict, "row id 0"));
}

TEST(TableUpdates, UpdatesThatWouldBreakTheTableAreRefused) {
  const TableMetadata table = with_snapshots(1);
  for (const TableUpdate& update : TableUpdates{
           update::AssignUuid{"another"}, update::UpgradeFormatVersion{1},
           update::SetCurrentSchema{}, update::SetDefaultSpec{9}, update::RemoveSchemas{{0}},
           update::RemoveSpecs{{0}}, update::AddSnapshot{table.head()}, update::SetRef{"b", {9}},
           update::SetRef{"main", {1, RefKind::Tag}}, update::SetLocation{""},
           update::SetRef{"t", {1, RefKind::Tag, {.min_snapshots_to_keep = 1}}}}) {
    EXPECT_THAT([&] { after(table, {update}); }, Fails(ErrorKind::InvalidArgument))
        << update.index();
  }
}

TEST(TableUpdates, OnlyTheCurrentSpecNeedsItsSourceColumn) {
  TableMetadata table = partitioned("2", {"kind"});
  EXPECT_THAT([&] { after(table, drop_kind(table)); }, Fails(ErrorKind::InvalidArgument));
  table = after(table, {update::AddSpec{}, update::SetDefaultSpec{}});
  table = parse_table_metadata(to_json(after(table, drop_kind(table))));
  EXPECT_EQ(table.partition_type(table.spec(0)).fields[0].type.kind, TypeKind::String);
  EXPECT_TRUE(table.unified_partition_type().fields.empty());
  table = after(table, {update::RemoveSchemas{{0}}});
  EXPECT_EQ(table.partition_type(table.spec(0)).fields[0].type.kind, TypeKind::Unknown);
}

TEST(TableRequirements, ARivalConflictsOnlyWithWhatItChanged) {
  const TableMetadata base = with_snapshots(1);
  const std::vector<TableUpdates> changes = {
      append_updates(base, 2),
      add_column(base, "a"),
      {update::AddSpec{{.fields = {{2, 1000, "kind"}}}}, update::SetDefaultSpec{}},
      {update::AddSortOrder{{.fields = {{1}}}}, update::SetDefaultSortOrder{}},
      {update::SetRef{"t", {1, RefKind::Tag}}}};
  for (const TableUpdates& theirs : changes) {
    const TableMetadata current = after(base, theirs);
    for (const TableUpdates& ours : changes) {
      const auto check = [&] { check_requirements(&current, requirements_for(&base, ours)); };
      if (&ours == &theirs) {
        EXPECT_THAT(check, Fails(ErrorKind::Conflict, "another commit"));
      } else {
        EXPECT_NO_THROW(check());
      }
    }
  }
}

TEST(TableHistory, AncestorsAreFoundInAnyOrderAndACycleEnds) {
  TableMetadata table = with_snapshots(4);
  std::swap(table.snapshots[0], table.snapshots[2]);
  EXPECT_THAT(ids_of(table.ancestors(table.head())), ElementsAre(4, 3, 2, 1));
  table.snapshots[2] = std::make_shared<const Snapshot>(Snapshot{.id = 1, .parent_id = 3});
  EXPECT_THAT(ids_of(table.ancestors(table.head())), ElementsAre(4, 3, 2, 1));
}

TEST(TableDefinition, FieldsAreRenumberedAndTheSpecFollowsThem) {
  TableDefinition definition = sample_definition({{"format-version", "1"}});
  definition.schema.fields = {{10, "a", {TypeKind::Int}}, {20, "b", {TypeKind::Int}}};
  definition.partition_by = {"b"};
  definition.order_by = {"a"};
  const TableMetadata table = sample_metadata(definition);
  EXPECT_TRUE(table.specs == (std::vector<PartitionSpec>{{0, {{2, 1000, "b"}}}}));
  EXPECT_TRUE(table.sort_order() == (SortOrder{1, {{1}}}));
  EXPECT_EQ(table.format_version, 1);
  EXPECT_EQ(table.properties, (Properties{{"write.parquet.compression-codec", "zstd"}}));
}

TEST(TableDefinition, AReplacementKeepsIdsByNameAndHistoryButNoRows) {
  const TableMetadata base = with_snapshots(1, partitioned("2", {"id", "kind"}));
  const TableDefinition definition{
      .schema = {.fields = {{1, "kind", {TypeKind::String}}, {2, "z", {TypeKind::Int}}}},
      .partition_by = {"z", "kind"}};
  const TableMetadata table = after(base, updates_to_replace(base, definition));
  EXPECT_TRUE(table.spec() == (PartitionSpec{1, {{4, 1002, "z"}, {2, 1001, "kind"}}}));
  EXPECT_EQ(table.location, base.location);
  EXPECT_FALSE(table.head());
  EXPECT_THAT(ids_of(table.snapshots), ElementsAre(1));
}

TEST(TableDefinition, AReplacementInVersionOneLeavesOldPartitionFieldsVoid) {
  const TableMetadata base = partitioned("1", {"day(ts)"});
  TableDefinition definition = sample_definition();
  definition.partition_by = {"kind"};
  const TableMetadata table = after(base, updates_to_replace(base, definition));
  EXPECT_TRUE(table.spec() ==
              (PartitionSpec{1, {{3, 1000, "ts_day", {TransformKind::Void}}, {2, 1001, "kind"}}}));
  const Type unified = table.unified_partition_type();
  EXPECT_EQ(to_string(unified), "struct<ts_day: date, kind: string>");
  EXPECT_TRUE(table.unify_partition(unified, 0, {int64_t{5}}) == (Partition{int64_t{5}, {}}));
}

TEST(TableDefinition, PropertiesAreCheckedWhenTheyAreSet) {
  const TableMetadata table = sample_metadata();
  for (const auto& [key, value] : Properties{{"write.target-file-size-bytes", "big"},
                                             {"commit.retry.num-retries", "-1"},
                                             {"gc.enabled", "maybe"},
                                             {"write.metadata.metrics.column.id", "truncate(0)"},
                                             {"schema.name-mapping.default", "{"},
                                             {"current-snapshot-id", "1"}}) {
    EXPECT_THAT([&] { updates_to_properties(table, {{key, value}}, {}); },
                Fails(ErrorKind::InvalidArgument, key));
  }
  const TableMetadata upgraded =
      after(table, updates_to_properties(table, {{"format-version", "3"}}, {}));
  EXPECT_EQ(upgraded.format_version, 3);
  EXPECT_EQ(upgraded.properties, table.properties);
  EXPECT_THAT([&] { updates_to_properties(table, {{"format-version", "4"}}, {}); },
              Fails(ErrorKind::Unsupported, "format version 4"));
}

ViewDefinition view_of_query(const std::string& sql, const std::string& dialect = "duckdb") {
  return {.schema = sample_definition().schema,
          .representations = {{.sql = sql, .dialect = dialect}}};
}

TEST(ViewMetadata, ANewVersionKeepsTheOtherDialects) {
  ViewMetadata view = define_view({}, view_of_query("SELECT 1", "spark"), 1);
  view = define_view(view, view_of_query("SELECT 2"), 2);
  view = define_view(view, view_of_query("SELECT 3", "DuckDB"), 3);
  ASSERT_EQ(view.version().representations.size(), 2);
  EXPECT_EQ(view.version().representations[0].sql, "SELECT 3");
  EXPECT_EQ(view.version().representations[1].sql, "SELECT 1");
  EXPECT_EQ(view.schemas.size(), 1);
}

TEST(ViewMetadata, EqualVersionsAreReusedAndOldOnesExpire) {
  ViewMetadata view{.properties = {{"version.history.num-entries", "2"}}};
  for (const char* sql : {"a", "b", "c", "b"}) view = define_view(view, view_of_query(sql), 0);
  EXPECT_EQ(view.versions.size(), 2);
  EXPECT_THAT(view.version_log,
              ElementsAre(ViewLogEntry{0, 2}, ViewLogEntry{0, 3}, ViewLogEntry{0, 2}));
}

}  // namespace
}  // namespace bergy
