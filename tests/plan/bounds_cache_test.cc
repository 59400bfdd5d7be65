#include "plan/bounds_cache.h"

#include "base/text.h"
#include "format/value_codec.h"
#include "plan/scan_plan.h"
#include "support/faulty_file_io.h"
#include "support/manifest_tables.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;

class RememberedBounds : public testing::Test {
 protected:
  RememberedBounds() { table_.context().io = io_; }

  std::pair<std::vector<std::string>, int64_t> plan(const TableContext& table,
                                                    const std::string& where) {
    std::vector<std::string> paths;
    const PlanSummary summary =
        plan_scan(table, {table_.snapshot(manifests_), table_.filter(where)},
                  [&](ScanTask&& task) { paths.push_back(task.file.path); });
    return {paths, summary.files_skipped};
  }

  std::vector<std::string> manifests_opened_for(const std::string& where) {
    io_->clear_calls();
    plan(table_.context(), where);
    std::vector<std::string> opened = io_->locations("open");
    opened.erase(opened.begin());
    return opened;
  }

  TableContext as_other_table(int number) {
    TableContext other = table_.context();
    TableMetadata metadata = *other.metadata;
    metadata.uuid = std::to_string(number);
    other.metadata = std::make_shared<const TableMetadata>(std::move(metadata));
    return other;
  }

  void add_ids(const std::vector<int64_t>& ids) {
    std::vector<ManifestEntry> entries;
    entries.reserve(ids.size());
    for (const int64_t id : ids) {
      entries.push_back(added(data_file(std::to_string(id), {}, {long_metrics(1, id, id)})));
    }
    manifests_.push_back(table_.write(entries));
  }

  ManifestTable table_;
  std::shared_ptr<FaultyFileIO> io_ = std::make_shared<FaultyFileIO>();
  std::vector<ManifestFile> manifests_;
};

TEST_F(RememberedBounds, ASecondFilterOnAColumnOpensOnlyTheManifestsWithAMatch) {
  add_ids({1, 9});
  add_ids({2, 5});
  add_ids({20, 30});
  EXPECT_EQ(manifests_opened_for("id = 30").size(), 3);
  EXPECT_THAT(manifests_opened_for("id = 5"), ElementsAre(manifests_[1].path));
  EXPECT_THAT(manifests_opened_for("id = 6"), ElementsAre());
  EXPECT_EQ(manifests_opened_for("id = 6 OR price = 1").size(), 3);
}

TEST_F(RememberedBounds, WhatIsKnownOfOneTableSaysNothingOfAnother) {
  add_ids({1, 9});
  manifests_opened_for("id = 5");
  table_.context() = as_other_table(1);
  EXPECT_EQ(manifests_opened_for("id = 5").size(), 1);
}

TEST_F(RememberedBounds, TheOldestAreForgottenAtTheCapacity) {
  BoundsCache cache(16'000);
  const Filter filter = table_.filter("id = 5");
  const auto manifest = [](int number) { return ManifestFile{.path = std::to_string(number)}; };
  const auto known = [&](int number) {
    return cache.count_if_none_match(table_.context(), manifest(number), filter,
                                     BoundsCache::columns_of(filter));
  };
  for (int number = 0; number < 100; ++number) {
    std::vector<ColumnBounds> columns = BoundsCache::columns_of(filter);
    columns[0].add(bounds_from_constant(int64_t{7}));
    cache.remember(table_.context(), manifest(number), std::move(columns));
  }
  EXPECT_EQ(known(0), std::nullopt);
  EXPECT_EQ(known(99), 1);
}

// Some are missing, inverted or NaN, as other writers leave them.
ColumnMetrics random_metrics(std::mt19937& random, const Field& field) {
  const auto bound = [&]() -> std::optional<std::string> {
    const auto number = static_cast<int64_t>(random() % 12);
    if (number == 11) return std::nullopt;
    if (field.type.kind == TypeKind::String) return std::to_string(number);
    if (field.type.kind == TypeKind::Long) return encode_value(field.type, number);
    return encode_value(field.type, number == 10 ? std::nan("") : static_cast<double>(number));
  };
  const auto count = [&] {
    return std::to_array<std::optional<int64_t>>({0, 0, 0, 0, 3, 10, {}})[random() % 7];
  };
  return {.field_id = field.id,
          .value_count = 10,
          .null_count = count(),
          .nan_count = count(),
          .lower_bound = bound(),
          .upper_bound = bound()};
}

std::string random_test(std::mt19937& random) {
  const std::string column = std::to_array({"id", "region", "price"})[random() % 3];
  if (random() % 6 == 0) return column + (random() % 2 == 0 ? " IS NULL" : " IS NOT NULL");
  const std::string op = std::to_array({"=", "!=", "<", ">", "<=", ">="})[random() % 6];
  return format_text("{0} {1} {3}{2}{3}", column, op, random() % 12, column == "region" ? "'" : "");
}

TEST_F(RememberedBounds, PlansAreTheSameAsWithoutThem) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  const Schema& schema = table_.metadata().schema();
  for (int i = 0; i < 40; ++i) {
    std::vector<ManifestEntry> entries;
    for (int j = 0; j <= i % 3; ++j) {
      std::vector<ColumnMetrics> metrics;
      for (const int id : {1, 2, 4}) metrics.push_back(random_metrics(random, *schema.find(id)));
      entries.push_back(added(data_file(format_text("{}/{}", i, j), {}, metrics)));
    }
    manifests_.push_back(table_.write(entries));
  }
  for (int i = 0; i < 200; ++i) {
    std::string where = random_test(random);
    if (i % 3 != 0) where += (i % 3 == 1 ? " AND " : " OR ") + random_test(random);
    ASSERT_EQ(plan(table_.context(), where), plan(as_other_table(i), where)) << where;
  }
}

}  // namespace
}  // namespace bergy::test
