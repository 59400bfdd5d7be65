#include "data/data_writer.h"

#include "base/uuid.h"
#include "data/arrow_types.h"
#include "format/metadata_columns.h"
#include "format/value_codec.h"
#include "support/errors.h"
#include "support/faulty_file_io.h"
#include "write_fixture.h"

namespace bergy::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<Value>;

class DataWriterTest : public WritingTest {
 protected:
  void create_keyed(std::vector<std::string> partition_by = {},
                    std::vector<std::string> order_by = {}, Properties properties = {}) {
    create({.schema = {.fields = {required_field("id", "long"), required_field("key", "long")}},
            .partition_by = std::move(partition_by),
            .order_by = std::move(order_by),
            .properties = std::move(properties)});
  }

  // Ids count up from 0, and keys are random.
  static std::vector<Batch> keyed_rows(int64_t count, uint64_t distinct_keys) {
    std::mt19937_64 random(7);
    std::vector<int64_t> ids(count);
    std::vector<int64_t> keys(count);
    std::ranges::iota(ids, 0);
    for (int64_t& key : keys) key = static_cast<int64_t>(random() % distinct_keys);
    const Batch all = long_columns({{"id", ids}, {"key", keys}});
    std::vector<Batch> batches;
    for (int64_t row = 0; row < count; row += 999) batches.push_back(all->Slice(row, 999));
    return batches;
  }

  // Each file holds one key's rows in order, and together they hold every row.
  static void expect_one_file_for_each_key(const std::vector<DataFile>& files, int64_t rows) {
    std::vector<bool> seen(rows);
    for (const DataFile& file : files) {
      const Batch batch = read_with_arrow(file);
      const std::vector<int64_t> ids = longs_of(*batch->column(0));
      ASSERT_TRUE(std::ranges::is_sorted(ids));
      ASSERT_EQ(
          std::ranges::count(longs_of(*batch->column(1)), std::get<int64_t>(file.partition[0])),
          file.record_count);
      for (const int64_t id : ids) seen[id] = true;
      rows -= batch->num_rows();
    }
    EXPECT_EQ(rows, 0);
    EXPECT_FALSE(std::ranges::contains(seen, false));
  }

  // The partition of each file, in order, when `values` are partitioned by `term` of column x.
  Values partitions(std::string_view type, const std::string& term, const Values& values) {
    create({.schema = {.fields = {optional_field("x", type)}},
            .partition_by = {term},
            .properties = {{"format-version", "3"}}});
    // Not in the loop's head, whose temporaries Clang leaks if one of them throws.
    const auto files = write({batch_of({{"x", make_array(schema().fields[0].type, values)}})});
    Values found;
    for (const DataFile& file : files) found.push_back(file.partition.at(0));
    return found;
  }

  std::string path_with(Properties properties) {
    create_keyed({"key"}, {}, std::move(properties));
    return write_one({{1L, 5L}}).path;
  }
};

TEST_F(DataWriterTest, WritesNoFileForNoRows) {
  create_keyed();
  EXPECT_THAT(write({long_columns({{"id", {}}, {"key", {}}})}), testing::IsEmpty());
  EXPECT_EQ(files_on_disk(), 0);
}

TEST_F(DataWriterTest, MakesOneFileOfAStreamOnManyThreads) {
  create_keyed();
  table.runtime.memory_bytes = 4 << 20;
  const std::vector<DataFile> files = write(keyed_rows(100'000, 50));
  ASSERT_EQ(files.size(), 1);
  EXPECT_EQ(files[0].record_count, 100'000);
  EXPECT_EQ(files[0].size_bytes, table.io->open(files[0].path, {})->size());
  EXPECT_TRUE(std::ranges::is_sorted(longs_of(*read_with_arrow(files[0])->column(0))));
}

TEST_F(DataWriterTest, NeedsNoHelpFromAnExecutorThatNeverRuns) {
  struct Idle final : Executor {
    int concurrency() const override { return 4; }
    void submit(std::function<void()> /*job*/) override {}
  };
  create_keyed({"key"});
  table.runtime.executor = std::make_shared<Idle>();
  table.runtime.memory_bytes = 1 << 20;
  expect_one_file_for_each_key(write(keyed_rows(50'000, 3)), 50'000);
}

TEST_F(DataWriterTest, RollsNearTheTargetSizeInEveryFormat) {
  constexpr int64_t kTarget = 200'000;
  for (const char* format : {"parquet", "orc", "avro"}) {
    create_keyed({}, {},
                 {{"write.format.default", format},
                  {"write.target-file-size-bytes", std::to_string(kTarget)}});
    const std::vector<DataFile> files = write(keyed_rows(100'000, uint64_t{1} << 40));
    ASSERT_GT(files.size(), 2) << format;
    int64_t rows = 0;
    for (const DataFile& file : files) {
      EXPECT_EQ(decode_value({TypeKind::Long}, *metrics(file, "id").lower_bound), ValueView(rows));
      rows += file.record_count;
      if (format[0] != 'a') {
        EXPECT_EQ(read_with_arrow(file)->num_rows(), file.record_count);
      }
      EXPECT_LT(file.size_bytes, kTarget * 1.15) << format;
      EXPECT_GT(file.size_bytes, &file == &files.back() ? 0 : kTarget * 0.75) << format;
    }
    EXPECT_EQ(rows, 100'000);
  }
}

TEST_F(DataWriterTest, GivesEachOfManyShuffledPartitionsOneFileWithFewOpen) {
  create_keyed({"key"});
  const auto io = std::make_shared<FaultyFileIO>();
  table.io = io;
  table.runtime.memory_bytes = 512 << 10;
  const std::vector<DataFile> files = write(keyed_rows(60'000, 150));
  EXPECT_EQ(files.size(), 150);
  expect_one_file_for_each_key(files, 60'000);
  int open = 0;
  for (const auto& call : io->calls()) {
    open += call.operation == "create" ? 1 : call.operation == "close" ? -1 : 0;
    ASSERT_LE(open, table.runtime.executor->concurrency());
  }
}

TEST_F(DataWriterTest, KeepsOrderWhenTheSmallSlicesOfManyPartitionsAreJoined) {
  create_keyed({"key"});
  table.runtime.memory_bytes = 2 << 20;
  const std::vector<DataFile> files = write(keyed_rows(130'000, 60));
  EXPECT_EQ(files.size(), 60);
  expect_one_file_for_each_key(files, 130'000);
}

TEST_F(DataWriterTest, KeepsOrderWhenAPartitionIsPartlySpilledAndPartlyWritten) {
  create_keyed({"key"});
  table.runtime.memory_bytes = 4 << 20;
  const std::vector<DataFile> files = write(keyed_rows(1'000'000, 3));
  EXPECT_EQ(files.size(), 3);
  expect_one_file_for_each_key(files, 1'000'000);
}

TEST_F(DataWriterTest, RoundsNegativeValuesDownIntoTheirPartitions) {
  EXPECT_EQ(partitions("int", "truncate(10, x)", {-1L, -10L, -11L, 0L, 9L, {}}),
            (Values{{}, -20L, -10L, 0L}));
  EXPECT_EQ(partitions("decimal(9, 2)", "truncate(50, x)", {Int128{-1}}), Values{Int128{-50}});
  const Values before_1970 = {-1L, -86'400'000'000L, 0L};
  EXPECT_EQ(partitions("timestamp", "hours(x)", before_1970), (Values{-24L, -1L, 0L}));
  for (const char* term : {"days(x)", "months(x)", "years(x)"}) {
    EXPECT_EQ(partitions("timestamptz", term, before_1970), (Values{-1L, 0L}));
  }
  EXPECT_EQ(partitions("timestamp_ns", "days(x)", {-1L, 86'399'999'999'999L}), (Values{-1L, 0L}));
  EXPECT_EQ(partitions("date", "months(x)", {0L, 30L, 31L}), (Values{0L, 1L}));
}

TEST_F(DataWriterTest, BucketsByTheSpecificationsBytes) {
  EXPECT_EQ(partitions("decimal(9, 2)", "bucket(16, x)", {Int128{-128}, Int128{128}, Int128{0}}),
            (Values{5L, 7L, 13L}));
  EXPECT_EQ(partitions("string", "bucket(16, x)", {"a😀", {}}), (Values{{}, 4L}));
  EXPECT_EQ(
      partitions("uuid", "bucket(16, x)", {*parse_uuid("f79c3e09-677c-4bbd-a479-3f349cb785e7")}),
      Values{12L});
  EXPECT_EQ(partitions("timestamp_ns", "bucket(16, x)", {-1L}), Values{8L});
}

TEST_F(DataWriterTest, TellsEmptyValuesZerosAndNullsApart) {
  EXPECT_EQ(partitions("string", "x", {"", {}, "null"}), (Values{{}, "", "null"}));
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(partitions("double", "x", {0.0, nan, -0.0, -nan}), (Values{-0.0, 0.0, nan}));
  EXPECT_EQ(partitions("boolean", "x", {true, {}, false, true}), (Values{{}, false, true}));
  EXPECT_EQ(partitions("string", "truncate(1, x)", {"éa", "éb", "e"}), (Values{"e", "é"}));
}

TEST_F(DataWriterTest, RefusesAPartitionValueOutsideItsType) {
  EXPECT_THAT([&] { partitions("int", "truncate(10, x)", {int64_t{INT32_MIN}}); },
              Fails(ErrorKind::InvalidArgument, "-2147483648"));
}

TEST_F(DataWriterTest, TakesDaysInUtcWhateverTheZoneOfTheInput) {
  create(
      {.schema = {.fields = {optional_field("ts", "timestamptz")}}, .partition_by = {"day(ts)"}});
  const auto type = arrow::timestamp(arrow::TimeUnit::SECOND, "+05:30");
  const auto files = write({batch_of({{"ts", json_array(type, R"(["2024-03-01 01:00+05:30"])")}})});
  EXPECT_EQ(files.at(0).partition, Partition{19782L});
  EXPECT_THAT(files[0].path, HasSubstr("/data/ts_day=2024-02-29/"));
}

TEST_F(DataWriterTest, PartitionsBySeveralFieldsAndByFieldsOfStructs) {
  create({.schema = {.fields = {optional_field("a", "long"),
                                optional_field("p", struct_type({required_field("x", "long")}))}},
          .partition_by = {"a", "p.x"}});
  const std::vector<Values> rows = {{1L, Values{2L}}, {2L, Values{1L}}, {1L, {}}, {1L, Values{2L}}};
  std::vector<std::pair<Partition, int64_t>> found;
  for (const DataFile& file : write({make_batch(schema(), rows)})) {
    found.emplace_back(file.partition, file.record_count);
  }
  EXPECT_EQ(found, (decltype(found){{{1L, {}}, 1L}, {{1L, 2L}, 2L}, {{2L, 1L}, 1L}}));
}

TEST_F(DataWriterTest, EscapesAndShortensPartitionFolders) {
  create({.schema = {.fields = {optional_field("k#1", "string")}}, .partition_by = {"`k#1`"}});
  EXPECT_THAT(write_one({{"a/b c%"}}).path, HasSubstr("/data/k%231=a%2Fb%20c%25/"));
  const std::string long_value(1000, '/');
  EXPECT_EQ(write_one({{long_value}}).partition, Partition{long_value});
}

TEST_F(DataWriterTest, KeepsThePathOfManyLongPartitionValuesWithinAnObjectStoresLimit) {
  Schema schema;
  std::vector<std::string> names;
  for (int i = 0; i < 20; ++i) {
    schema.fields.push_back(optional_field(names.emplace_back(format_text("k{}", i)), "string"));
  }
  create({.schema = schema, .partition_by = names});
  const Partition values(names.size(), Value(std::string(300, 'x')));
  const DataFile file = write_one({values});
  EXPECT_EQ(file.partition, values);
  EXPECT_LT(file.path.size() - table.metadata->location.size(), 700);
}

TEST_F(DataWriterTest, PutsFilesWhereThePropertiesSay) {
  const std::string elsewhere = "file://" + (folder / "shared");
  const std::string spread = "[01]{4}/[01]{4}/[01]{4}/[01]{8}";
  const std::pair<std::string, std::string> enabled = {"write.object-storage.enabled", "true"};
  EXPECT_THAT(path_with({{"write.data.path", elsewhere + "/"}}),
              testing::StartsWith(elsewhere + "/key=5/00000-"));
  EXPECT_THAT(path_with({enabled}), ContainsRegex("/db/t/data/" + spread + "/key=5/00000-"));
  EXPECT_THAT(path_with({enabled, {"write.object-storage.partitioned-paths", "false"}}),
              ContainsRegex("/db/t/data/" + spread + "-00000-"));
  EXPECT_THAT(path_with({enabled, {"write.data.path", elsewhere}}),
              ContainsRegex("/shared/" + spread + "/db/t/key=5/00000-"));
}

TEST_F(DataWriterTest, LeavesNoFileWhenARowIsRefusedAndCannotCarryOn) {
  create_keyed({}, {}, {{"write.target-file-size-bytes", "20000"}});
  table.runtime.memory_bytes = 1 << 20;
  DataWriter writer(table);
  for (const Batch& batch : keyed_rows(50'000, 1000)) writer.write(batch);
  EXPECT_THAT([&] { writer.write(long_columns({{"id", {1}}})); },
              Fails(ErrorKind::InvalidArgument, "'key'"));
  EXPECT_EQ(files_on_disk(), 0);
  EXPECT_THAT([&] { writer.finish(); }, Fails(ErrorKind::InvalidArgument, "failed"));
}

TEST_F(DataWriterTest, LeavesNoFileWhenStorageFailsOrTheWriteIsCancelled) {
  create_keyed({"key"});
  const auto io = std::make_shared<FaultyFileIO>();
  table.io = io;
  io->before = [](std::string_view operation, const std::string& location) {
    if (operation == "close" && location.contains("key=7/")) fail(ErrorKind::Io, "disk full");
  };
  EXPECT_THAT([&] { write(keyed_rows(1000, 20)); }, Fails(ErrorKind::Io, "disk full"));
  EXPECT_EQ(files_on_disk(), 0);

  io->before = [&](std::string_view operation, const std::string&) {
    if (operation == "close") table.runtime.cancellation->request();
  };
  EXPECT_THAT([&] { write(keyed_rows(1000, 20)); }, Fails(ErrorKind::Cancelled));
  EXPECT_EQ(files_on_disk(), 0);
}

TEST_F(DataWriterTest, SortsEachPartitionBeyondItsMemory) {
  for (const std::vector<std::string>& partition_by :
       {std::vector<std::string>{}, std::vector<std::string>{"bucket(2, id)"}}) {
    create_keyed(partition_by, {"key DESC"});
    table.runtime.memory_bytes = 128 << 10;
    int64_t rows = 0;
    const std::vector<DataFile> files = write(keyed_rows(150'000, 1000));
    EXPECT_EQ(files.size(), 1 + partition_by.size());
    for (const DataFile& file : files) {
      EXPECT_EQ(file.sort_order_id, table.metadata->default_sort_order_id);
      const Batch batch = read_with_arrow(file);
      const std::vector<int64_t> ids = longs_of(*batch->column(0));
      const std::vector<int64_t> keys = longs_of(*batch->column(1));
      for (size_t i = 1; i < ids.size(); ++i) {
        ASSERT_TRUE(keys[i - 1] > keys[i] || (keys[i - 1] == keys[i] && ids[i - 1] < ids[i]));
      }
      rows += batch->num_rows();
    }
    EXPECT_EQ(rows, 150'000);
  }
}

TEST_F(DataWriterTest, SortsByTheSpecificationsOrderOfValues) {
  const auto order_of = [&](std::string_view type, const std::string& term, const Values& values) {
    create({.schema = {.fields = {required_field("id", "long"), optional_field("x", type)}},
            .order_by = {term, "id DESC"}});
    std::vector<Values> rows;
    for (const Value& value : values) rows.push_back({std::ssize(rows), value});
    return longs_of(*read_with_arrow(write_one(rows))->column(0));
  };
  using namespace std::string_literals;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(order_of("double", "x NULLS LAST", {-nan, {}, 0.0, -0.0, -1e300, 2.0}),
              ElementsAre(4, 3, 2, 5, 0, 1));
  EXPECT_THAT(order_of("string", "x DESC NULLS FIRST", {"a", "é", "", {}, "a\0"s, "ab"}),
              ElementsAre(3, 1, 5, 4, 0, 2));
  EXPECT_THAT(order_of("decimal(38, 0)", "x", {Int128{1} << 64, Int128{-1}, Int128{1}}),
              ElementsAre(1, 2, 0));
  EXPECT_THAT(order_of("int", "truncate(10, x)", {11L, 19L, -1L, {}}), ElementsAre(3, 2, 1, 0));
}

TEST_F(DataWriterTest, SortsByTheCallersKeysWithoutClaimingTheTablesOrder) {
  create_keyed({}, {"id"});
  const SortOrder by_key{.fields = {{.source_id = schema().fields[1].id}}};
  const auto files = write({long_columns({{"id", {1, 2, 3}}, {"key", {9, 7, 8}}})},
                           {.sort_keys = sort_keys_for(by_key, schema())});
  EXPECT_THAT(longs_of(*read_with_arrow(files.at(0))->column(0)), ElementsAre(2, 3, 1));
  EXPECT_EQ(files[0].sort_order_id, 0);
}

TEST_F(DataWriterTest, StoresRowLineageUnderItsReservedIds) {
  create_keyed({}, {}, {{"format-version", "3"}});
  const auto files = write({long_columns({{"id", {1}}, {"key", {2}}, {"_row_id", {40}}})},
                           {.keep_row_lineage = true});
  const Batch batch = read_with_arrow(files.at(0));
  EXPECT_THAT(longs_of(*batch->column(2)), ElementsAre(40));
  EXPECT_EQ(*batch->schema()->field(2)->metadata()->Get("PARQUET:field_id"),
            std::to_string(reserved::kRowId));
  EXPECT_TRUE(batch->column(3)->IsNull(0));
}

}  // namespace
}  // namespace bergy::test
