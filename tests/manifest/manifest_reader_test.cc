#include "manifest/manifest_reader.h"

#include <fstream>

#include "avro/container.h"
#include "expr/bounds.h"
#include "format/value_codec.h"
#include "manifest/manifest_list.h"
#include "support/errors.h"
#include "support/manifest_tables.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class ManifestReader : public testing::Test {
 protected:
  std::vector<ManifestEntry> read(const ManifestFile& manifest, const std::string& where = "") {
    return read_manifest(table_.context(), manifest, {.filter = table_.filter(where)});
  }

  std::vector<std::string> paths(const ManifestFile& manifest, const std::string& where) {
    std::vector<std::string> found;
    for (const ManifestEntry& entry : read(manifest, where)) found.push_back(entry.file.path);
    return found;
  }

  // One entry of only a status and a file, without field ids. `fields` follow the file's size.
  ManifestFile write_bare(EntryStatus status, const std::string& fields, const std::string& hex) {
    const avro::Node schema = avro::parse_schema(R"({"type":"record","name":"e","fields":[
        {"name":"status","type":"int"}, {"name":"data_file","type":{"type":"record","name":"f","fields":[
        {"name":"file_path","type":["string","null"]}, {"name":"file_format","type":"string"},
        {"name":"record_count","type":"long"}, {"name":"file_size_in_bytes","type":"int"})" +
                                                 fields + "]}}]}");
    ManifestFile manifest{
        .path = table_.new_location(), .sequence_number = 4, .added_snapshot_id = 44};
    avro::ContainerWriter writer(table_.context().io->create(manifest.path), schema, {}, {},
                                 *seeded_random(1));
    writer.encoder().write_long(static_cast<int64_t>(status));
    writer.encoder().write_long(0);
    writer.encoder().write_bytes("f");
    writer.encoder().write_bytes("parquet");
    writer.encoder().write_fixed(*from_hex("0204" + hex));
    writer.end_record();
    manifest.length = writer.close();
    return manifest;
  }

  ManifestTable table_{3};
};

TEST_F(ManifestReader, AddedEntriesInheritWhatTheyLack) {
  const auto entries =
      read(table_.write({added(data_file("new")), added(data_file("compacted"), 2)}, 7));
  EXPECT_EQ(entries[0].sequence_number, 7);
  EXPECT_EQ(entries[1].sequence_number, 2);
  EXPECT_EQ(entries[1].file_sequence_number, 7);
}

TEST_F(ManifestReader, RowIdsCountPrunedEntriesButNotDeletedOrNumberedOnes) {
  std::vector<ManifestEntry> entries;
  for (int i = 0; i < 5; ++i)
    entries.push_back(added(data_file("f", {}, {long_metrics(1, i, i)}), 1));
  entries[1].status = EntryStatus::Deleted;
  entries[2].file.first_row_id = 5;
  entries[3].status = EntryStatus::Existing;
  ManifestFile manifest = table_.write(entries);
  EXPECT_EQ(read(manifest, "id = 4").at(0).file.first_row_id, std::nullopt);
  manifest.first_row_id = 1000;
  EXPECT_EQ(read(manifest, "id = 2").at(0).file.first_row_id, 5);
  EXPECT_EQ(read(manifest, "id = 4").at(0).file.first_row_id, 1020);
}

TEST_F(ManifestReader, AFileIsReadByItsOwnSchemaWhateverItLeavesOut) {
  const ManifestEntry entry =
      read(write_bare(EntryStatus::Added,
                      R"(,{"name":"extra","type":{"type":"map","values":"boolean"}})",
                      "0202610100"))
          .at(0);
  EXPECT_TRUE(
      entry ==
      (ManifestEntry{
          EntryStatus::Added, 44, 4, 4, {.path = "f", .record_count = 1, .size_bytes = 2}}));
  EXPECT_EQ(read(write_bare(EntryStatus::Existing, "", "")).at(0).sequence_number, 0);
}

TEST_F(ManifestReader, MetricsMayBeUnorderedAndNullable) {
  const ManifestFile manifest = write_bare(
      EntryStatus::Added, R"(,{"name":"renamed","field-id":110,"type":{"type":"array","items":
      {"type":"record","name":"p","fields":[{"name":"key","type":"int"},{"name":"value","type":["null","long"]}]}}})",
      "06"
      "060200"
      "0400"
      "020200"
      "00");
  EXPECT_TRUE(read(manifest).at(0).file.metrics ==
              (std::vector<ColumnMetrics>{{.field_id = 1, .null_count = 0},
                                          {.field_id = 3, .null_count = 0}}));
  EXPECT_THAT(paths(manifest, "id IS NULL"), IsEmpty());
  EXPECT_THAT(paths(manifest, "region IS NULL"), ElementsAre("f"));
}

TEST_F(ManifestReader, ADayPartitionIsAnIntOrADate) {
  table_.metadata().specs[0].fields = {{3, 1000, "d", parse_transform("day")}};
  for (const std::string type : {R"("int")", R"({"type":"int","logicalType":"date"})"}) {
    const ManifestFile manifest = write_bare(
        EntryStatus::Added,
        R"(,{"name":"partition","type":{"type":"record","name":"p","fields":[{"name":"d","type":)" +
            type + "}]}}",
        "02");
    EXPECT_THAT(paths(manifest, "day = '1970-01-02'"), ElementsAre("f"));
    EXPECT_THAT(paths(manifest, "day = '1970-01-03'"), IsEmpty());
  }
}

TEST_F(ManifestReader, ASchemaThatCannotBeAManifestsIsCorrupt) {
  ManifestFile manifest =
      write_bare(EntryStatus::Added, R"(,{"name":"content","type":"string"})", "00");
  EXPECT_THAT([&] { read(manifest); }, Fails(ErrorKind::Corrupt, "content"));
  manifest = write_bare(EntryStatus::Added, "", "");
  manifest.spec_id = 1;
  EXPECT_THAT([&] { read(manifest); }, Fails(ErrorKind::Corrupt, "region"));
}

TEST_F(ManifestReader, AMissingMetricIsUnknownAndAnEmptyPartitionValueIsNotNull) {
  ColumnMetrics uncounted = long_metrics(1, 7, 7);
  uncounted.null_count.reset();
  const ManifestFile manifest = table_.write({added(data_file("a", "", {uncounted})),
                                              added(data_file("b", "", {long_metrics(1, 7, 7)})),
                                              added(data_file("c", "eu"))});
  EXPECT_THAT(paths(manifest, "id IS NULL"), ElementsAre("a", "c"));
  EXPECT_THAT(paths(manifest, "region = ''"), ElementsAre("a", "b"));
  EXPECT_THAT(paths(manifest, "region IS NULL"), IsEmpty());
}

TEST_F(ManifestReader, BoundsFromBeforeAPromotionPruneAndImpossibleOnesDoNot) {
  const std::string narrow = encode_value({TypeKind::Int}, int64_t{-5});
  const ManifestFile manifest = table_.write(
      {added(data_file("int", {}, {{.field_id = 1, .lower_bound = narrow, .upper_bound = narrow}})),
       added(data_file("inverted", {}, {long_metrics(1, 9, 1)})),
       added(data_file("malformed", {},
                       {{.field_id = 1, .lower_bound = "abc", .upper_bound = "abc"}}))});
  EXPECT_THAT(paths(manifest, "id < 0"), ElementsAre("int", "inverted", "malformed"));
  EXPECT_THAT(paths(manifest, "id = 5"), ElementsAre("inverted", "malformed"));
}

TEST_F(ManifestReader, AnEqualityDeleteIsJudgedOnlyByTheColumnsThatItCompares) {
  const ManifestFile manifest =
      table_.write({added(equality_deletes("by id", {1}, {}, {long_metrics(1, 1, 1)})),
                    added(equality_deletes("by region", {2}, {}, {long_metrics(1, 1, 1)}))});
  EXPECT_THAT(paths(manifest, "id = 2"), ElementsAre("by region"));
}

TEST_F(ManifestReader, PruningAgreesWithTheDecodedMetricsWhateverColumnsEachFileHas) {
  std::vector<Field>& fields = table_.metadata().schemas[0].fields;
  for (int32_t id = 5; id < 100; ++id)
    fields.push_back({.id = id, .name = format_text("c{}", id), .type = {TypeKind::Long}});
  std::mt19937_64 random(3);
  std::vector<ManifestEntry> entries(300, added(data_file("f")));
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i].file.path = std::to_string(i);
    for (int32_t id = 5; id < 100; ++id) {
      const auto lower = static_cast<int64_t>(random() % 10);
      if (random() % 50 != 0)
        entries[i].file.metrics.push_back(long_metrics(id, lower, lower + 2, lower % 2));
    }
  }
  const ManifestFile manifest = table_.write(entries);
  for (const char* where :
       {"c5 = 3", "c99 > 8", "c40 IS NULL", "c70 = 1 OR c6 = 9 AND c70 IS NULL", "price > 1"}) {
    std::vector<std::string> expected;
    for (const ManifestEntry& entry : entries) {
      if (might_match(table_.filter(where), entry.file)) expected.push_back(entry.file.path);
    }
    EXPECT_EQ(paths(manifest, where), expected) << where;
  }
}

TEST_F(ManifestReader, OnlyTheMetricsAskedForAreKept) {
  const ManifestFile manifest =
      table_.write({added(data_file("f", {}, {long_metrics(1, 0, 1), long_metrics(3, 0, 1)}))});
  for (const std::vector<int32_t>& ids : {std::vector{9, 3, 3}, std::vector{9, 8, 7, 6, 5, 3}}) {
    const auto entries = read_manifest(table_.context(), manifest, {.metrics_for = ids});
    EXPECT_TRUE(entries.at(0).file.metrics == std::vector{long_metrics(3, 0, 1)});
  }
}

TEST_F(ManifestReader, SummariesRuleOutAManifestByItsOwnSpec) {
  ManifestFile manifest = table_.write({added(data_file("f", "eu"))});
  const auto holds = [&](const char* where) {
    return might_hold(table_.metadata(), manifest, {.filter = table_.filter(where)});
  };
  EXPECT_TRUE(holds("region = 'eu' AND id = 1"));
  EXPECT_FALSE(holds("region = 'us'"));
  manifest.partitions.reset();
  EXPECT_TRUE(holds("region = 'us'"));
  manifest.added_files = 0;
  EXPECT_FALSE(holds(""));
}

TEST_F(ManifestReader, EveryTruncationIsCorruptAndNamesTheFile) {
  // Two blocks, so that one cut falls between them.
  const ManifestFile manifest =
      table_.write({added(data_file(std::string(70'000, 'a'))), added(data_file("b"))});
  for (int64_t size = manifest.length - 1; size >= 0; --size) {
    std::filesystem::resize_file(manifest.path, size);
    ASSERT_THAT([&] { read(manifest); }, Fails(ErrorKind::Corrupt, manifest.path)) << size;
  }
}

TEST_F(ManifestReader, AStaleLengthIsForgivenWhenEveryEntryIsThere) {
  ManifestFile manifest = table_.write({added(data_file("f"))});
  manifest.length += 10;
  EXPECT_THAT(paths(manifest, ""), ElementsAre("f"));
}

// Deflate has no checksum, so a changed byte may also give a valid manifest.
TEST_F(ManifestReader, AChangedByteGivesEntriesOrCorruptWithTheFilesName) {
  std::mt19937_64 random(4);
  for (const char* codec : {"uncompressed", "gzip", "zstd", "snappy"}) {
    table_.metadata().properties["write.avro.compression-codec"] = codec;
    std::vector<ManifestEntry> entries;
    for (int i = 0; i < 40; ++i)
      entries.push_back(added(data_file(std::to_string(random()), "eu", {long_metrics(1, i, i)})));
    const ManifestFile manifest = table_.write(entries);
    const std::string whole = read_file(manifest.path);
    int refused = 0;
    for (int round = 0; round < 400; ++round) {
      const size_t position =
          round % 2 == 0 ? random() % whole.size() : whole.size() - 1 - (random() % 600);
      std::fstream file(manifest.path, std::ios::in | std::ios::out | std::ios::binary);
      file.seekp(static_cast<std::streamoff>(position))
          .put(static_cast<char>(whole[position] ^ (1 << (random() % 8))))
          .flush();
      try {
        read(manifest, "id > 20 AND region = 'eu'");
      } catch (const Error& error) {
        ++refused;
        ASSERT_EQ(error.kind(), ErrorKind::Corrupt) << error.what();
        ASSERT_EQ(error.context().file, manifest.path);
      }
      file.seekp(static_cast<std::streamoff>(position)).put(whole[position]);
    }
    EXPECT_GT(refused, 50) << codec;
  }
}

TEST_F(ManifestReader, OtherEnginesManifestsAgreeWithTheirListsAndSurviveARewrite) {
  const std::vector<CorpusManifests> corpus = corpus_manifests();
  if (corpus.empty()) GTEST_SKIP() << kNoCorpus;
  for (const auto& [name, table, rows] : corpus) {
    SCOPED_TRACE(name);
    if (table.metadata->head() == nullptr) continue;
    ManifestTable copy;
    const std::string location = copy.metadata().location;
    copy.metadata() = *table.metadata;
    copy.metadata().properties = {{"write.metadata.path", location}};
    for (const ManifestFile& manifest : read_manifest_list(table, *table.metadata->head())) {
      const auto entries = read_manifest(table, manifest, {.include_deleted = true});
      const ManifestFile rewritten = copy.write(entries, manifest.sequence_number);
      EXPECT_TRUE(read_manifest(copy.context(), rewritten, {.include_deleted = true}) == entries);
      if (!manifest.added_files) continue;
      EXPECT_EQ(rewritten.added_files, manifest.added_files);
      EXPECT_EQ(rewritten.added_rows, manifest.added_rows);
      EXPECT_EQ(rewritten.existing_rows, manifest.existing_rows);
      EXPECT_EQ(rewritten.deleted_files, manifest.deleted_files);
      EXPECT_EQ(rewritten.partitions, manifest.partitions);
    }
  }
}

}  // namespace
}  // namespace bergy::test
