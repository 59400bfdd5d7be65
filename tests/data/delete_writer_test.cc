#include "data/delete_writer.h"

#include "format/metadata_columns.h"
#include "support/errors.h"
#include "support/faulty_file_io.h"
#include "write_fixture.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;

class DeleteWriterTest : public WritingTest {
 protected:
  void create_version(int version, Properties properties = {}) {
    properties["format-version"] = std::to_string(version);
    create({.schema = {.fields = {required_field("id", "long"), optional_field("key", "long"),
                                  optional_field("tags", list_type({TypeKind::Int}))}},
            .partition_by = {"key"},
            .properties = std::move(properties)});
  }

  static std::vector<FileDeletes> some_deletes() {
    std::vector<FileDeletes> deletes = {{"s3://bucket/a-long-enough/name.parquet", 0, {1L}},
                                        {"s3://bucket/untouched.parquet", 0, {1L}},
                                        {"s3://bucket/b.parquet", 0, {2L}}};
    deletes[0].positions.add(uint64_t{1} << 33);
    deletes[0].positions.add(uint64_t{4});
    deletes[2].positions.addRange(0, 20'000);
    return deletes;
  }
};

TEST_F(DeleteWriterTest, WritesOnePositionFileForEachDataFileInVersion2) {
  create_version(2, {{"write.metadata.metrics.default", "none"},
                     {"write.delete.target-file-size-bytes", "100"}});
  const std::vector<FileDeletes> deletes = some_deletes();
  const std::vector<DataFile> files = write_position_deletes(table, deletes);
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files[0].content, FileContent::PositionDeletes);
  EXPECT_EQ(files[0].partition, Partition{1L});
  EXPECT_EQ(files[0].referenced_data_file, deletes[0].data_file);
  EXPECT_EQ(files[0].sort_order_id, std::nullopt);
  EXPECT_EQ(files[0].find_metrics(reserved::kDeleteFilePath)->lower_bound, deletes[0].data_file);
  EXPECT_EQ(files[0].find_metrics(reserved::kDeleteFilePath)->upper_bound, deletes[0].data_file);
  EXPECT_EQ(read_with_arrow(files[1])->num_rows(), 20'000);

  const Batch rows = read_with_arrow(files[0]);
  EXPECT_THAT(longs_of(*rows->column(1)), ElementsAre(4, int64_t{1} << 33));
  const auto& path = *rows->schema()->field(0);
  EXPECT_FALSE(path.nullable());
  EXPECT_EQ(*path.metadata()->Get("PARQUET:field_id"), "2147483546");
}

TEST_F(DeleteWriterTest, WritesVectorsIntoOneFileInVersion3) {
  create_version(3);
  const std::vector<FileDeletes> deletes = some_deletes();
  const std::vector<DataFile> files = write_position_deletes(table, deletes);
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files_on_disk(), 1);
  EXPECT_TRUE(read_deletion_vector(*table.io, files[1]) == deletes[2].positions);
}

TEST_F(DeleteWriterTest, RefusesVersion1) {
  create_version(1);
  EXPECT_THAT([&] { write_position_deletes(table, some_deletes()); },
              Fails(ErrorKind::Unsupported, "version 1"));
}

TEST_F(DeleteWriterTest, LeavesNoFileWhenOneFails) {
  create_version(2);
  const auto io = std::make_shared<FaultyFileIO>();
  io->before = [](std::string_view operation, const std::string& location) {
    if (operation == "close" && location.contains("key=2/")) fail(ErrorKind::Io, "disk full");
  };
  table.io = io;
  EXPECT_THAT([&] { write_position_deletes(table, some_deletes()); }, Fails(ErrorKind::Io));
  EXPECT_EQ(files_on_disk(), 0);
}

TEST_F(DeleteWriterTest, WritesEqualityKeysInTheFormatForDeletes) {
  create_version(2, {{"write.delete.format.default", "orc"}});
  const auto files = write_equality_deletes(table, {1}, long_columns({{"id", {7, 3}}}), 0, {5L});
  ASSERT_EQ(files.size(), 1);
  EXPECT_EQ(files[0].content, FileContent::EqualityDeletes);
  EXPECT_EQ(files[0].format, FileFormat::Orc);
  EXPECT_THAT(files[0].equality_ids, ElementsAre(1));
  EXPECT_EQ(metrics(files[0], "id").lower_bound, from_hex("0300000000000000"));
  const Batch rows = read_with_arrow(files[0]);
  EXPECT_EQ(rows->num_columns(), 1);
  EXPECT_THAT(longs_of(*rows->column(0)), ElementsAre(7, 3));
}

TEST_F(DeleteWriterTest, RefusesKeysThatAreMissingOrNested) {
  create_version(2);
  const Batch ids = long_columns({{"id", {7}}});
  EXPECT_THAT([&] { write_equality_deletes(table, {1, 2}, ids, 0, {5L}); },
              Fails(ErrorKind::InvalidArgument, "'key'"));
  EXPECT_THAT([&] { write_equality_deletes(table, {4}, ids, 0, {5L}); },
              Fails(ErrorKind::InvalidArgument, "tags.element"));
}

}  // namespace
}  // namespace bergy::test
