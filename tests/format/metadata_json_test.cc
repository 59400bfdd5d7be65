#include "format/metadata_json.h"

#include <filesystem>
#include <random>

#include "base/compression.h"
#include "format/metadata_printer.h"
#include "format/name_mapping.h"
#include "format/view_metadata.h"
#include "support/errors.h"
#include "support/folders.h"
#include "support/sample_metadata.h"

namespace bergy {
namespace {

namespace fs = std::filesystem;
using test::Fails;
using testing::HasSubstr;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string json_with_a_snapshot() {
  const TableMetadata table = test::sample_metadata();
  return to_json(apply_updates(&table, test::append_updates(table, 7), 0));
}

void expect_same(const TableMetadata& a, const TableMetadata& b) {
  const auto members = [](const TableMetadata& t) {
    return std::tie(t.format_version, t.uuid, t.location, t.last_sequence_number, t.last_updated_ms,
                    t.last_column_id, t.schemas, t.current_schema_id, t.specs, t.default_spec_id,
                    t.last_partition_id, t.sort_orders, t.default_sort_order_id, t.properties,
                    t.refs, t.snapshot_log, t.metadata_log, t.statistics, t.partition_statistics,
                    t.next_row_id, t.encryption_keys, t.unknown_fields);
  };
  const auto equal = [](const SnapshotPtr& x, const SnapshotPtr& y) { return *x == *y; };
  EXPECT_TRUE(members(a) == members(b) && std::ranges::equal(a.snapshots, b.snapshots, equal))
      << to_json(a) << "\n"
      << to_json(b);
}

TEST(MetadataJson, JavasTestFilesAreReadOrRefusedAsJavaDoes) {
  const auto corpus = test::corpus_folder();
  if (!corpus) GTEST_SKIP() << test::kNoCorpus;
  const std::map<std::string, std::string> refusals = {
      {"TableMetadataV1MissingSchemaType", "'type'"},
      {"TableMetadataV2CurrentSchemaNotFound", "'current-schema-id'"},
      {"TableMetadataV2MissingLastPartitionId", "'last-partition-id'"},
      {"TableMetadataV2MissingPartitionSpecs", "'partition-specs'"},
      {"TableMetadataV2MissingSchemas", "'schemas'"},
      {"TableMetadataV2MissingSortOrder", "'sort-orders'"},
      {"ViewMetadataInvalidCurrentSchema", "'schema-id'"},
      {"ViewMetadataInvalidCurrentVersion", "'current-version-id'"},
      {"ViewMetadataMissingCurrentVersion", "'current-version-id'"},
      {"ViewMetadataMissingLocation", "'location'"}};
  int seen = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(*corpus + "/files")) {
    if (file.extension() != ".json") continue;
    const std::string name = file.stem();
    const std::string json = test::read_file(file);
    SCOPED_TRACE(name);
    const auto round_trip = [&] {
      if (name.contains("View")) {
        const ViewMetadata view = parse_view_metadata(json);
        EXPECT_TRUE(parse_view_metadata(to_json(view)) == view);
      } else {
        const TableMetadata table = parse_table_metadata(json);
        expect_same(parse_table_metadata(to_json(table)), table);
      }
    };
    if (name.contains("Unsupported")) {
      EXPECT_THAT(round_trip, Fails(ErrorKind::Unsupported, "format version"));
    } else if (refusals.contains(name)) {
      EXPECT_THAT(round_trip, Fails(ErrorKind::Corrupt, refusals.at(name)));
    } else {
      EXPECT_NO_THROW(round_trip());
    }
    ++seen;
  }
  EXPECT_GE(seen, 19);
}

TEST(MetadataJson, OtherEnginesTablesSurviveARewrite) {
  const auto corpus = test::corpus_folder();
  if (!corpus) GTEST_SKIP() << test::kNoCorpus;
  int seen = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(*corpus + "/tables")) {
    if (!file.string().ends_with(".metadata.json")) continue;
    SCOPED_TRACE(file.string());
    const TableMetadata table = parse_table_metadata(test::read_file(file));
    expect_same(parse_table_metadata(to_json(table)), table);
    ++seen;
  }
  EXPECT_GE(seen, 26);
}

TEST(MetadataJson, AnEmptyTableIsSpelledAsItsVersionExpectsAndReadInAnySpelling) {
  const std::string json = to_json(test::sample_metadata());
  for (const auto* spelling :
       {R"("current-snapshot-id":-1,)", R"("current-snapshot-id":null,)", ""}) {
    EXPECT_FALSE(
        parse_table_metadata(replaced(json, R"("current-snapshot-id":-1,)", spelling)).head());
  }
  EXPECT_THAT(to_json(test::sample_metadata(test::sample_definition({{"format-version", "3"}}))),
              HasSubstr(R"("current-snapshot-id":null)"));
}

TEST(MetadataJson, AMissingOrUnknownOperationCountsAsAnOverwrite) {
  const std::string json = json_with_a_snapshot();
  const TableMetadata missing =
      parse_table_metadata(replaced(json, R"("operation":"append",)", ""));
  EXPECT_EQ(missing.head()->operation, Operation::Overwrite);
  EXPECT_THAT(to_json(missing), HasSubstr(R"("operation":"overwrite")"));

  const std::string later = replaced(json, "append", "shuffle");
  EXPECT_EQ(parse_table_metadata(later).head()->operation, Operation::Overwrite);
  EXPECT_EQ(to_json(parse_table_metadata(later)), later);
}

TEST(MetadataJson, APrinterGivesTheSameTextWhateverItPrintedBefore) {
  std::vector<TableMetadata> versions{test::sample_metadata()};
  const auto append_to = [&](const TableMetadata& table, int64_t id) {
    versions.push_back(apply_updates(&table, test::append_updates(table, id), id));
  };
  for (const int64_t id : {7, 8, 9}) append_to(versions.back(), id);
  append_to(versions[1], 10);
  versions.push_back(versions[3]);
  versions.back().snapshots.erase(versions.back().snapshots.begin());

  MetadataPrinter printer;
  for (const TableMetadata& before : versions) {
    for (const TableMetadata& version : versions) {
      printer.print(before);
      EXPECT_EQ(printer.print(version), to_json(version));
    }
  }
}

TEST(MetadataJson, UnknownMembersAreWrittenBack) {
  const std::string member = R"("x\"y":{"a":[1.50,null,true,123456789012345678901234,"\n"]})";
  std::string json = replaced(json_with_a_snapshot(), "{", "{" + member + ",");
  json = replaced(json, R"("manifest-list")", R"("vendor":[],"manifest-list")");
  EXPECT_THAT(to_json(parse_table_metadata(json)),
              testing::AllOf(HasSubstr(member), HasSubstr(R"("vendor":[])")));
}

TEST(MetadataJson, VersionFourIsRefusedByNameWhereverItSaysSo) {
  EXPECT_THAT([] { parse_table_metadata(R"({"snapshots":[{"root":1}],"format-version":4})"); },
              Fails(ErrorKind::Unsupported, "format version 4"));
}

TEST(MetadataJson, GzipIsRecognisedByItsContent) {
  const std::string json = json_with_a_snapshot();
  EXPECT_EQ(to_json(parse_table_metadata(compress(Codec::Gzip, json))), json);
}

TEST(MetadataJson, ContradictionsAndWrongTypesNameTheMember) {
  const std::string json = json_with_a_snapshot();
  for (const auto& [member, wrong] :
       std::vector<std::pair<std::string, std::string>>{{R"("current-snapshot-id":7)", "8"},
                                                        {R"("last-sequence-number":1)", "0"},
                                                        {R"("default-spec-id":0)", "5"},
                                                        {R"("last-column-id":3)", "4294967296"},
                                                        {R"("timestamp-ms":7000)", "\"7000\""},
                                                        {R"("required":true)", "1"},
                                                        {R"("type":"long")", "\"huge\""}}) {
    const size_t colon = member.find(':');
    const std::string broken = replaced(json, member, member.substr(0, colon + 1) + wrong);
    EXPECT_THAT([&] { parse_table_metadata(broken); },
                Fails(ErrorKind::Corrupt, member.substr(1, colon - 2)));
  }
}

TEST(MetadataJson, DamagedFilesAreRefusedWithoutACrash) {
  const std::string json = json_with_a_snapshot();
  for (size_t size = 0; size < json.size(); ++size) {
    EXPECT_THAT([&] { parse_table_metadata(json.substr(0, size)); }, Fails(ErrorKind::Corrupt));
  }
  const std::string deep = "{\"a\":" + std::string(100'000, '[') + std::string(100'000, ']') + "}";
  for (const std::string& bad : {json + "{}", deep, std::string("[]"), std::string("7")}) {
    EXPECT_THAT([&] { parse_table_metadata(bad); }, Fails(ErrorKind::Corrupt));
  }
  std::mt19937 random(1);
  for (int i = 0; i < 3000; ++i) {
    std::string damaged = json;
    damaged[random() % json.size()] = "{}[]\",:\\0-nte \xff"[random() % 15];
    try {
      const TableMetadata table = parse_table_metadata(damaged);
      EXPECT_EQ(to_json(parse_table_metadata(to_json(table))), to_json(table));
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::Corrupt) << error.what();
    }
  }
}

TEST(MetadataJson, DefaultsUseTheSingleValueForm) {
  const std::string list =
      R"({"type":"list","element-id":2,"element":"int","element-required":false})";
  const std::string map =
      R"({"type":"map","key-id":2,"key":"string","value-id":3,"value":"int","value-required":false})";
  const std::string record =
      R"({"type":"struct","fields":[{"id":2,"name":"a","required":false,"type":"int"}]})";
  for (const auto& [type, text, value] : std::vector<std::tuple<std::string, std::string, Value>>{
           {R"("boolean")", "true", true},
           {R"("long")", "-9223372036854775808", INT64_MIN},
           {R"("float")", "0.1", double{0.1F}},
           {R"("double")", "1.0", 1.0},
           {R"-("decimal(9, 2)")-", R"("14.20")", Int128{1420}},
           {R"("date")", R"("1969-12-31")", int64_t{-1}},
           {R"("time")", R"("00:00:01.000002")", int64_t{1'000'002}},
           {R"("timestamp")", R"("1970-01-01T00:00:01.000002")", int64_t{1'000'002}},
           {R"("timestamptz_ns")", R"("1970-01-01T00:00:00.000000003+00:00")", int64_t{3}},
           {R"("uuid")", R"("61616161-6161-6161-6161-616161616161")", std::string(16, 'a')},
           {R"("fixed[2]")", R"("0110")", std::string("\x01\x10")},
           {list, "[1,null]", std::vector<Value>{int64_t{1}, {}}},
           {map, R"({"keys":["a"],"values":[1]})",
            std::vector<Value>{std::string("a"), int64_t{1}}},
           {record, "{}", std::vector<Value>(1)}}) {
    const std::string json =
        R"({"type":"struct","schema-id":0,"fields":[{"id":1,"name":"c","required":false,"type":)" +
        type + R"(,"initial-default":)" + text + "}]}";
    const Schema schema = parse_schema(json);
    EXPECT_TRUE(schema.fields[0].initial_default == value) << type;
    EXPECT_EQ(to_json(schema), json);
  }
}

TEST(MetadataJson, WhatCouldNotBeReadBackIsNotWritten) {
  const Field not_a_number{.name = "f", .type = {TypeKind::Double}, .write_default = std::nan("")};
  EXPECT_THAT([&] { to_json(Schema{.fields = {not_a_number}}); },
              Fails(ErrorKind::InvalidArgument));
  EXPECT_THAT([] { to_json(Schema{.fields = {{.name = "\xff"}}}); },
              Fails(ErrorKind::InvalidArgument, "UTF-8"));
}

TEST(MetadataJson, PartitionFieldsMayLackIdsOrHaveSeveralSources) {
  const std::vector<PartitionField> fields = parse_partition_fields(
      R"([{"name":"a","transform":"identity","source-id":1},
          {"name":"b","transform":"zorder","source-ids":[2,3]}])");
  EXPECT_EQ(fields[1].field_id, 1001);
  EXPECT_THAT(to_json(fields), HasSubstr(R"("transform":"zorder","source-ids":[2,3])"));
}

TEST(MetadataJson, ANameMappingKeepsItsShape) {
  const std::string json = R"([{"field-id":1,"names":["a","b"],"fields":[{"names":[]}]}])";
  EXPECT_EQ(to_json(parse_name_mapping(json)), json);
}

std::string random_text(std::mt19937_64& random) {
  const std::vector<std::string> pieces = {
      "a",    "\"", "\\",           "\n", std::string(1, '\0'),
      "\x1f", "é",  "plain text  ", "😀", std::string(130, 'x')};
  std::string text = "t";
  for (uint64_t i = random() % 6; i > 0; --i) text += pieces[random() % pieces.size()];
  return text;
}

TableUpdates random_updates(const TableMetadata& table, int64_t step, std::mt19937_64& random) {
  const auto text = [&] { return random_text(random); };
  const auto number = [&] { return static_cast<int64_t>(random()); };
  switch (random() % 7) {
    case 0: return {update::SetProperties{{{text(), text()}}}};
    case 1: {
      Schema schema = table.schema();
      schema.fields.push_back(
          {.id = table.last_column_id + 1,
           .name = text() + std::to_string(step),
           .type = {TypeKind::String},
           .doc = text(),
           .write_default = table.format_version > 2 ? Value(text()) : Value()});
      return {update::AddSchema{schema}, update::SetCurrentSchema{}};
    }
    case 2:
      return {update::SetStatistics{
                  {step, text(), number(), number(), {{text(), 1, 2, {3}, {{"k", text()}}}}}},
              update::SetPartitionStatistics{{step, text(), number()}},
              update::AddEncryptionKey{{text(), "AA==", text(), {{text(), text()}}}}};
    case 3: return {update::RemoveSnapshots{{static_cast<int64_t>(random() % step)}}};
    default: break;
  }
  TableUpdates updates = test::append_updates(table, step, random() % 2 == 0 ? "main" : text());
  SnapshotPtr& added = std::get<update::AddSnapshot>(updates[0]).snapshot;
  Snapshot snapshot = *added;
  snapshot.operation = static_cast<Operation>(random() % 4);
  snapshot.summary = Summary(Properties{{text(), text()}, {"total-records", text()}});
  added = std::make_shared<const Snapshot>(snapshot);
  if (random() % 2 == 0) std::get<update::SetRef>(updates[1]).ref.retention = {1, 2, INT64_MAX};
  return updates;
}

TEST(MetadataJson, RandomTablesSurviveARoundTrip) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    auto definition = test::sample_definition({{"format-version", std::to_string(1 + (seed % 3))}});
    definition.partition_by = {"bucket(4, id)", "day(ts)"};
    definition.order_by = {"kind DESC NULLS FIRST"};
    TableMetadata table = test::sample_metadata(definition);
    for (int64_t step = 1; step < 30; ++step) {
      table = apply_updates(&table, random_updates(table, step, random), step);
      table.metadata_log.push_back({step, random_text(random)});
    }
    expect_same(parse_table_metadata(to_json(table)), table);
  }
}

}  // namespace
}  // namespace bergy
