#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "data/read/file_table.h"
#include "format/metadata_columns.h"

namespace bergy::read_test {
namespace {

using Builder = parquet::WriterProperties::Builder;

Builder pages_of(int64_t rows) {
  Builder properties;
  properties.enable_write_page_index()->max_rows_per_page(rows)->write_batch_size(rows);
  return properties;
}

class ParquetPages : public FileTable {
 protected:
  // `n` counts the rows, and `key` has each of the same numbers once, in no order.
  DataFile write_keys(int64_t rows, Builder properties) {
    evolve({column(1, "n", "long"), column(2, "key", "long")});
    arrow::Int64Builder keys;
    for (int64_t row = 0; row < rows; ++row) throw_if_failed(keys.Append(row * 7919 % rows));
    return write_parquet(value_or_throw(numbers(1, 0, rows)
                                            ->AddColumn(1, with_id(2, "key", arrow::int64()),
                                                        value_or_throw(keys.Finish()))),
                         {.properties = properties.build()});
  }

  size_t rows_read(const DataFile& file, std::string_view predicate) const {
    return scan({{file}}, {schema(), where(predicate), true}).size();
  }
};

TEST_F(ParquetPages, AreSkippedByTheirStatisticsAndKeepTheirPositions) {
  const DataFile file = write_keys(1000, *pages_of(100).disable_dictionary());
  EXPECT_EQ(rows_read(file, "n = 250"), 100);
  EXPECT_EQ(rows_read(file, "n IN (0, 999) OR n BETWEEN 499 AND 500"), 400);
  EXPECT_EQ(rows_read(file, "n > 100"), 1000);
  EXPECT_THAT(scan({{file}}, {select({"_pos", "key"}), where("n IN (250, 999)")}),
              ElementsAre("250|750", "999|81"));
}

TEST_F(ParquetPages, AreAllReadWhereEachRunOfThemWouldNeedALargeDictionaryAgain) {
  const DataFile file = write_keys(1000, pages_of(100));
  EXPECT_EQ(rows_read(file, "n = 250"), 100);
  EXPECT_EQ(rows_read(file, "n IN (0, 500, 999)"), 1000);
}

TEST_F(ParquetPages, LoseTheRowsThatAreDeletedByPosition) {
  const DataFile file = write_keys(1000, pages_of(100));
  DataFile deletes =
      write_parquet(batch_of({with_id(reserved::kDeleteFilePath, "file_path", arrow::utf8()),
                              with_id(reserved::kDeletePosition, "pos", arrow::int64())},
                             format_text(R"([["{0}", 1], ["{0}", 701]])", file.path)));
  deletes.content = FileContent::PositionDeletes;
  const ScanTask task{.file = file, .deletes = {std::make_shared<const DataFile>(deletes)}};
  EXPECT_THAT(scan({task}, {select({"n"}), where("n BETWEEN 700 AND 702")}),
              ElementsAre("700", "702"));
}

TEST_F(ParquetPages, AreAllReadWithoutAnIndexOrWithADamagedOne) {
  const DataFile bare = write_keys(1000, *pages_of(100).disable_write_page_index());
  EXPECT_EQ(rows_read(bare, "n = 250"), 1000);

  const DataFile file = write_keys(1000, pages_of(100));
  const auto footer = parquet::ParquetFileReader::OpenFile(file.path)->metadata();
  const auto index = footer->RowGroup(0)->ColumnChunk(1)->GetOffsetIndexLocation().value();
  std::string bytes = test::read_file(file.path);
  bytes.replace(index.offset, index.length, index.length, '\xFF');
  test::write_file(file.path, bytes);
  EXPECT_THAT(scan(file, "n = 250"), ElementsAre("250|750"));
}

TEST_F(ParquetPages, AreCheckedAgainstTheirChecksums) {
  const DataFile file =
      write_keys(1000, *pages_of(100).disable_dictionary()->enable_page_checksum());
  std::string bytes = test::read_file(file.path);
  bytes[400] ^= 1;
  test::write_file(file.path, bytes);
  EXPECT_THAT([&] { scan(file, "n = 5"); }, Fails(ErrorKind::Corrupt, file.path));
  EXPECT_THAT(scan(file, "n = 250"), ElementsAre("250|750"));
}

TEST_F(ParquetPages, OfOtherColumnsAreReadOnlyWhereAKeyWithABloomFilterIsFound) {
  const DataFile file = write_keys(
      100'000, *pages_of(1000).disable_dictionary()->enable_bloom_filter("key", {.ndv = 100'000}));
  EXPECT_EQ(rows_read(file, "key IN (50500, 50501)"), 2);
  EXPECT_THAT(scan({{file}}, {select({"n", "key", "_pos"}), where("key = 50500")}),
              ElementsAre("89500|50500|89500"));
  EXPECT_EQ(scan(file, "key BETWEEN 50000 AND 50099").size(), 100);
  EXPECT_EQ(scan(file, "key BETWEEN 50000 AND 50999").size(), 1000);
}

// Columns whose pages end at different rows, and whose dictionaries give out part of the way.
TEST_F(ParquetPages, GiveTheRowsThatAWholeRowGroupGives) {
  const Type pair = struct_type({column(7, "a", "int"), column(8, "b", "string")});
  evolve({column(1, "n", "long"), column(2, "s", "string"), column(3, "x", "double"),
          column(4, "l", list_type({TypeKind::Long}, false, 6)), column(5, "p", pair)});
  const auto random = seeded_random(1);
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random->next() % limit); };
  std::vector<std::vector<Value>> rows;
  for (int64_t row = 0; row < 2000; ++row) {
    const auto or_null = [&](Value value) { return below(9) == 0 ? Value() : std::move(value); };
    const std::string text = format_text("{:04}{}", row, std::string(below(30), 'x'));
    rows.push_back({row / 200 == 3 ? Value() : Value(row + below(20)), or_null(text),
                    row % 700 == 9 ? std::nan("") : static_cast<double>(row - 1000),
                    or_null(std::vector<Value>(below(5), Value(row))),
                    or_null(std::vector<Value>{or_null(row / 10), text})});
  }
  const Batch batch = make_batch(schema(), rows);
  const DataFile whole =
      write_parquet(batch, {.properties = Builder().disable_statistics()->build()});

  using Version = parquet::ParquetDataPageVersion;
  size_t skipping = 0;
  for (const Version version : {Version::V1, Version::V2}) {
    Builder properties = pages_of(90);
    properties.write_batch_size(7)->data_pagesize(600)->dictionary_pagesize_limit(2000);
    properties.data_page_version(version)->compression(arrow::Compression::ZSTD);
    const DataFile paged = write_parquet(batch, {1200, properties.build()});
    const auto test = [&] {
      const int64_t row = below(2000);
      const Rows tests{format_text("n = {}", row),
                       format_text("n BETWEEN {} AND {}", row, row + below(300)),
                       format_text("s >= '{:04}'", row),
                       format_text("s LIKE '{:03}%'", row / 10),
                       format_text("x < {}", row - 1000),
                       format_text("x != {}", row - 1000),
                       format_text("p.a IN ({}, {})", row / 10, 199 - (row / 10)),
                       "n IS NULL",
                       "p.a IS NULL",
                       "x IS NAN"};
      return tests[below(std::ssize(tests))];
    };
    for (int round = 0; round < 40; ++round) {
      const std::string predicate = join(Rows{test(), round % 3 == 0 ? "OR" : "AND", test()}, " ");
      const ReadRequest request{select({"_pos", "n", "s", "x", "l", "p"}), where(predicate)};
      ASSERT_EQ(scan({{paged}}, request), scan({{whole}}, request)) << predicate;
      skipping += rows_not_skipped(paged, predicate) % 400 != 0 ? 1 : 0;
    }
  }
  EXPECT_GT(skipping, 20);
}

}  // namespace
}  // namespace bergy::read_test
