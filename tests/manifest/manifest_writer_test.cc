#include "manifest/manifest_writer.h"

#include "avro/container.h"
#include "format/metadata_json.h"
#include "format/value_codec.h"
#include "manifest/manifest_reader.h"
#include "support/errors.h"
#include "support/manifest_tables.h"

namespace bergy::test {
namespace {

class EntryGenerator {
 public:
  EntryGenerator(int version, bool deletes) : version_(version), deletes_(deletes) {}

  ManifestEntry next() {
    ManifestEntry entry = added(data_file(bytes(), bytes()));
    entry.status = static_cast<EntryStatus>(random_() % 3);
    entry.snapshot_id = number();
    entry.sequence_number = version_ == 1 ? 0 : number();
    entry.file_sequence_number = version_ == 1 ? 0 : number();
    DataFile& file = entry.file;
    if (chance()) file.partition[0] = {};
    file.format = static_cast<FileFormat>(random_() % 3);
    file.size_bytes = number() & ((int64_t{1} << 43) - 1);
    for (int32_t id = 1; id < 200; id += 1 + static_cast<int32_t>(random_() % 60)) {
      const ColumnMetrics column{id,
                                 maybe(number()),
                                 maybe(number()),
                                 maybe(number()),
                                 maybe(number()),
                                 maybe(bytes()),
                                 maybe(bytes())};
      if (column != ColumnMetrics{id}) file.metrics.push_back(column);
    }
    file.key_metadata = maybe(bytes());
    while (chance()) file.split_offsets.push_back(number());
    file.sort_order_id = maybe(3);
    if (deletes_) make_delete(file);
    if (!deletes_ && version_ >= 3) file.first_row_id = maybe(number());
    return entry;
  }

 private:
  void make_delete(DataFile& file) {
    if (chance()) {
      file.content = FileContent::EqualityDeletes;
      file.equality_ids = {2, 1};
    } else if (version_ >= 3 && chance()) {
      file = deletion_vector(bytes(), bytes(), bytes());
    } else {
      file.content = FileContent::PositionDeletes;
      file.referenced_data_file = maybe(bytes());
    }
  }

  bool chance() { return random_() % 2 == 0; }
  int64_t number() { return static_cast<int64_t>((random_() >> 1) >> (random_() % 63)); }
  std::string bytes() {
    std::string text(random_() % 100, static_cast<char>(random_()));
    return text;
  }
  template <typename T>
  std::optional<T> maybe(T value) {
    return chance() ? std::optional(value) : std::nullopt;
  }

  std::mt19937_64 random_{7};
  int version_;
  bool deletes_;
};

TEST(ManifestWriter, EntriesComeBackInEveryVersionAndCodec) {
  for (const int version : {1, 2, 3}) {
    for (const char* codec : {"gzip", "zstd", "snappy", "uncompressed"}) {
      for (const bool deletes : {false, version > 1}) {
        ManifestTable table(version);
        table.metadata().properties["write.avro.compression-codec"] = codec;
        EntryGenerator generator(version, deletes);
        std::vector<ManifestEntry> entries(300);
        std::ranges::generate(entries, [&] { return generator.next(); });
        const ManifestFile manifest = table.write(entries, version == 1 ? 0 : 5);
        EXPECT_TRUE(read_manifest(table.context(), manifest, {.include_deleted = true}) == entries)
            << version << " " << codec << " " << deletes;
      }
    }
  }
}

TEST(ManifestWriter, TheDescriptionCountsEntriesAndBoundsPartitions) {
  ManifestTable table;
  table.metadata().specs[1].fields[0] = {4, 1000, "1st price", parse_transform("identity")};
  std::vector<ManifestEntry> entries;
  for (const Value& price : {Value(0.0), Value(-0.0), Value(std::nan("")), Value()}) {
    entries.push_back(added(data_file("f", ""), 7));
    entries.back().file.partition[0] = price;
  }
  entries[1].status = EntryStatus::Existing;
  entries[1].sequence_number = 0;
  entries[2].status = EntryStatus::Deleted;
  const ManifestFile manifest = table.write(entries, 9);

  EXPECT_EQ(manifest.length, std::ssize(read_file(manifest.path)));
  EXPECT_EQ(manifest.added_files, 2);
  EXPECT_EQ(manifest.added_rows, 20);
  EXPECT_EQ(manifest.existing_files, 1);
  EXPECT_EQ(manifest.deleted_rows, 10);
  EXPECT_EQ(manifest.min_sequence_number, 0);
  const Type type{TypeKind::Double};
  EXPECT_EQ(manifest.partitions->at(0),
            (PartitionSummary{true, true, encode_value(type, -0.0), encode_value(type, 0.0)}));
  EXPECT_THAT(read_file(manifest.path), testing::HasSubstr(R"("name":"_1st_x20price")"));
  EXPECT_EQ(read_manifest(table.context(), manifest)[1].sequence_number, 0);
}

TEST(ManifestWriter, TheHeaderHasWhatOtherReadersNeed) {
  ManifestTable table;
  table.metadata().properties = {{"write.avro.compression-codec", "snappy"},
                                 {"write.manifest.compression-codec", "zstd"}};
  const std::string bytes = read_file(table.write({added(position_deletes("d", "eu"))}).path);
  const avro::ContainerReader file(bytes);
  const Properties& header = file.metadata();
  EXPECT_TRUE(parse_schema(header.at("schema")) == table.metadata().schema());
  EXPECT_TRUE(parse_partition_fields(header.at("partition-spec")) ==
              table.metadata().spec(1).fields);
  EXPECT_THAT(header, testing::IsSupersetOf(Properties{{"schema-id", "0"},
                                                       {"partition-spec-id", "1"},
                                                       {"format-version", "2"},
                                                       {"content", "deletes"},
                                                       {"avro.codec", "zstandard"}}));
  EXPECT_THAT(header.at("avro.schema"),
              testing::HasSubstr(R"({"name":"file_path","type":"string","field-id":100})"));
}

TEST(ManifestWriter, ARefusedEntryLeavesTheManifestWhole) {
  ManifestTable table;
  ManifestWriter writer(table.context(), {.location = table.new_location(), .spec_id = 1});
  const auto adding = [&](const ManifestEntry& entry) {
    return [&writer, entry] { writer.add(entry); };
  };
  ManifestEntry mistyped = added(data_file("f", "eu"));
  mistyped.file.partition[0] = int64_t{1};
  ManifestEntry too_short = mistyped;
  too_short.file.partition.clear();

  EXPECT_THAT(adding(added(data_file("f"))), Fails(ErrorKind::InvalidArgument, "spec 0"));
  EXPECT_THAT(adding(added(position_deletes("f", "eu"))),
              Fails(ErrorKind::InvalidArgument, "content"));
  EXPECT_THAT(adding(mistyped), Fails(ErrorKind::InvalidArgument, "region"));
  EXPECT_THAT(adding(too_short), Fails(ErrorKind::InvalidArgument, "0 partition values"));
  EXPECT_THAT(adding({.status = EntryStatus::Existing, .file = data_file("f", "eu")}),
              Fails(ErrorKind::InvalidArgument, "sequence number"));
  writer.add(added(data_file("good", "eu")));
  const std::vector<ManifestEntry> entries = read_manifest(table.context(), writer.finish());
  EXPECT_TRUE(entries == std::vector{added(data_file("good", "eu"))});
}

TEST(ManifestWriter, DeletesThatTheVersionLacksAreRefusedAndLeaveNoFile) {
  ManifestTable v1(1);
  ManifestTable v2(2);
  EXPECT_THAT([&] { v1.write({added(position_deletes("d"))}); },
              Fails(ErrorKind::InvalidArgument, "version 1"));
  EXPECT_THAT([&] { v2.write({added(deletion_vector("d", "f"))}); },
              Fails(ErrorKind::InvalidArgument, "version 3"));
  v2.context().io->list(v2.metadata().location,
                        [](const FileInfo& file) { ADD_FAILURE() << file.location; });
}

TEST(ManifestWriter, FiguresThatWouldOverflowATotalAreRefused) {
  ManifestTable table;
  for (const auto figure : {&DataFile::record_count, &DataFile::size_bytes}) {
    for (const int64_t absurd : {INT64_MAX, INT64_MIN}) {
      DataFile file = data_file("f");
      file.*figure = absurd;
      EXPECT_THAT([&] { table.write({added(file)}); }, Fails(ErrorKind::InvalidArgument, "claims"));
    }
  }
}

TEST(MetadataFileLocation, TheMetadataPathPropertyWins) {
  TableMetadata table{.location = "s3://b/t/"};
  EXPECT_EQ(metadata_file_location(table, "m.avro"), "s3://b/t/metadata/m.avro");
  table.properties["write.metadata.path"] = "s3://other/";
  EXPECT_EQ(metadata_file_location(table, "m.avro"), "s3://other/m.avro");
}

}  // namespace
}  // namespace bergy::test
