#include "plan/delete_index.h"

#include <gmock/gmock.h>

#include "format/metadata_columns.h"
#include "plan/range_index.h"
#include "support/manifest_tables.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class DeleteScope : public testing::Test {
 protected:
  void add(DataFile file, int64_t sequence_number = 5) {
    deletes_.push_back(added(std::move(file), sequence_number));
  }

  std::vector<std::string> applied_to(const DataFile& file, int64_t sequence_number = 1) {
    std::vector<std::string> paths;
    for (const auto& found :
         DeleteIndex(table_.metadata(), deletes_).deletes_for(file, sequence_number))
      paths.push_back(found->path);
    return paths;
  }

  ManifestTable table_{3};
  std::vector<ManifestEntry> deletes_;
};

TEST_F(DeleteScope, OnlyPositionDeletesApplyWithinTheirOwnCommit) {
  add(equality_deletes("equality", {1}), 2);
  add(position_deletes("position"), 2);
  EXPECT_THAT(applied_to(data_file("f"), 1), ElementsAre("equality", "position"));
  EXPECT_THAT(applied_to(data_file("f"), 2), ElementsAre("position"));
  EXPECT_THAT(applied_to(data_file("f"), 3), IsEmpty());
}

TEST_F(DeleteScope, OnlyUnpartitionedEqualityDeletesLeaveTheirSpecAndPartition) {
  table_.metadata().specs.push_back({.id = 3, .fields = table_.metadata().specs[1].fields});
  table_.metadata().specs.push_back(
      {.id = 4, .fields = {{2, 1000, "gone", parse_transform("void")}}});
  DataFile under_void = equality_deletes("void", {1});
  under_void.spec_id = 4;
  under_void.partition.resize(1);
  add(under_void);
  add(equality_deletes("global", {1}));
  add(position_deletes("unpartitioned"));
  add(equality_deletes("eu", {1}, "eu"));
  add(deletion_vector("eu vector", "f", "eu"));
  DataFile other_spec = data_file("f", "eu");
  other_spec.spec_id = 3;
  EXPECT_THAT(applied_to(data_file("f", "eu")), ElementsAre("void", "global", "eu", "eu vector"));
  EXPECT_THAT(applied_to(data_file("f", "us")), ElementsAre("void", "global"));
  EXPECT_THAT(applied_to(other_spec), ElementsAre("void", "global"));
}

TEST_F(DeleteScope, AVectorThatAppliesHidesPositionFiles) {
  add(position_deletes("position"), 9);
  add(equality_deletes("equality", {1}), 9);
  add(deletion_vector("vector", "a"), 5);
  EXPECT_THAT(applied_to(data_file("a")), ElementsAre("equality", "vector"));
  EXPECT_THAT(applied_to(data_file("b")), ElementsAre("position", "equality"));
  EXPECT_THAT(applied_to(data_file("a"), 6), ElementsAre("position", "equality"));
}

TEST_F(DeleteScope, PathBoundsNarrowPositionFilesEvenWhenShortened) {
  const auto add_bounded = [&](const char* name, const char* lower, const char* upper) {
    DataFile file = position_deletes(name);
    file.metrics = {
        {.field_id = reserved::kDeleteFilePath, .lower_bound = lower, .upper_bound = upper}};
    add(file);
  };
  add_bounded("exact", "s3a://t/a", "s3a://t/a");
  add_bounded("range", "s3a://t/b", "s3a://t/d");
  add_bounded("prefix", "s3a://t", "s3a://t");
  add_bounded("inverted", "z", "a");
  EXPECT_THAT(applied_to(data_file("s3a://t/a")), ElementsAre("exact", "prefix", "inverted"));
  EXPECT_THAT(applied_to(data_file("s3a://t/c")), ElementsAre("range", "prefix", "inverted"));
  EXPECT_THAT(applied_to(data_file("s3://t/a")), ElementsAre("inverted"));
}

TEST_F(DeleteScope, KeyBoundsAndNullsNarrowEqualityDeletes) {
  const ColumnMetrics only_nulls{.field_id = 1, .value_count = 10, .null_count = 10};
  add(equality_deletes("low", {1}, {}, {long_metrics(1, 0, 9)}));
  add(equality_deletes("high or null", {1}, {}, {long_metrics(1, 90, 99, 1)}));
  add(equality_deletes("null", {1}, {}, {only_nulls}));
  add(equality_deletes("other key", {2}, {}, {long_metrics(1, 50, 50)}));
  const auto applied = [&](const ColumnMetrics& ids) {
    return applied_to(data_file("f", {}, {ids}));
  };
  EXPECT_THAT(applied(long_metrics(1, 9, 20)), ElementsAre("low", "other key"));
  EXPECT_THAT(applied(long_metrics(1, 10, 20, 1)),
              ElementsAre("high or null", "null", "other key"));
  EXPECT_THAT(applied(only_nulls), ElementsAre("high or null", "null", "other key"));
  EXPECT_THAT(applied(long_metrics(1, 30, 20)), ElementsAre("low", "high or null", "other key"));
  EXPECT_THAT(applied({.field_id = 7}), testing::SizeIs(4));
}

TEST(RangeIndex, FindsWhatASearchOfEveryRangeFinds) {
  std::mt19937_64 random(1);
  const auto any_range = [&] {
    const auto lower = static_cast<int64_t>(random() % 1000);
    ValueRange range{lower, lower + static_cast<int64_t>(random() % 30)};
    if (random() % 20 == 0) range.lower = {};
    if (random() % 20 == 0) range.upper = {};
    return range;
  };
  std::vector<ValueRange> ranges(500);
  RangeIndex index;
  for (size_t id = 0; id < ranges.size(); ++id)
    index.add(ranges[id] = any_range(), static_cast<int64_t>(id % 10), id);
  index.seal();
  for (size_t round = 0; round < 300; ++round) {
    const ValueRange wanted = any_range();
    std::vector<size_t> expected;
    for (size_t id = 0; id < ranges.size(); ++id) {
      if (id % 10 >= round % 11 && ranges[id].overlaps(wanted)) expected.push_back(id);
    }
    std::vector<size_t> found;
    index.find(wanted, static_cast<int64_t>(round % 11), found);
    std::ranges::sort(found);
    ASSERT_EQ(found, expected);
  }
}

}  // namespace
}  // namespace bergy::test
