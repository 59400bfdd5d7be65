// Manifests that other writers leave, and Bergy never would.

#include <arrow/table.h>

#include "format/value_codec.h"
#include "manifest/manifest_list.h"
#include "support/maintenance.h"

namespace bergy::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ForeignManifests : public MaintenanceTest {
 protected:
  Lines manifests_of(const Table& table) const {
    Lines paths;
    for (const auto& manifest : read_manifest_list(context_of(table), *table.metadata()->head())) {
      paths.push_back(path_of(manifest.path));
    }
    return paths;
  }
};

TEST_F(ForeignManifests, DaysStoredAsPlainIntsAreCompactedTogetherWithDates) {
  constexpr std::string_view kDate = R"({"type":"int","logicalType":"date"})";
  const Schema schema{.fields = {{.id = 1, .name = "ts", .type = {TypeKind::Timestamp}}}};
  Table table = catalog.create_table("t", {.schema = schema, .partition_by = {"day(ts)"}});
  const auto add = [&](std::string_view time) {
    table.append(rows_of(schema, {{parse_value(schema.fields[0].type, time)}}));
  };
  add("2024-03-01 01:00");
  const std::string first = manifests_of(table).at(0);
  std::string bytes = read_file(first);
  ASSERT_THAT(bytes, HasSubstr(kDate));
  bytes.replace(bytes.find(kDate), kDate.size(), format_text("{:{}}", R"("int")", kDate.size()));
  write_file(first, bytes);
  add("2024-03-01 02:00");

  EXPECT_EQ(stored("t", {.where = "ts >= '2024-03-01'"}).size(), 2);
  Maintenance(table).rewrite_data_files({.rewrite_all = true});
  EXPECT_EQ(tasks("t").size(), 1);
  EXPECT_THAT(stored("t"), ElementsAre("2024-03-01T01:00:00", "2024-03-01T02:00:00"));
  for (const std::string& path : manifests_of(table))
    EXPECT_THAT(read_file(path), HasSubstr(kDate));
}

TEST_F(ForeignManifests, BoundsThatAreNoValueOfTheirTypeHideNoRowAndAreNotShown) {
  const Schema schema{.fields = {{.id = 1, .name = "text", .type = {TypeKind::String}},
                                 {.id = 2, .name = "price", .type = decimal_type(3, 1)},
                                 {.id = 3, .name = "time", .type = {TypeKind::Time}},
                                 {.id = 4, .name = "count", .type = {TypeKind::Int}}}};
  const TableDefinition definition{.schema = schema, .partition_by = {"text"}};
  catalog.create_table("source", definition,
                       {.rows = rows_of(schema, {{std::string("aé"), Int128{15}, 1L, 2L}})});
  DataFile file = tasks("source").at(0).file;
  // Cut inside a character, and then raised by a byte.
  file.metrics.at(0).lower_bound = "a\xc3";
  file.metrics.at(0).upper_bound = "a\xc4";
  file.metrics.at(1).upper_bound = "\x7f\xff";
  file.metrics.at(2).upper_bound = encode_value({TypeKind::Long}, INT64_MAX);
  file.metrics.at(3).lower_bound = "odd";
  Table table = catalog.create_table("t", definition);
  table.append_files({file});

  std::vector<ManifestFile> list = read_manifest_list(context_of(table), *table.metadata()->head());
  list.at(0).partitions->at(0).lower_bound = "a\xc3";
  std::filesystem::remove(path_of(table.metadata()->head()->manifest_list));
  write_manifest_list(context_of(table), *table.metadata()->head(), list);

  EXPECT_EQ(stored("t", {.where = "text = 'aé' AND price = 1.5 AND count = 2"}).size(), 1);
  EXPECT_EQ(rival.table("t").scan({.where = "text > 'b'"}).plan().size(), 0);
  for (const std::string& name : metadata_table_names()) {
    const auto rows = value_or_throw(rival.table("t").inspect(name)->ToTable());
    EXPECT_EQ(rows->ValidateFull().ToString(), "OK") << name;
  }
  EXPECT_THAT(lines_of(table.inspect("files")), ElementsAre(HasSubstr("lower_bound: 1.5")));
  EXPECT_THAT(Maintenance(table).check({.deep = true}).damage, testing::IsEmpty());
}

}  // namespace
}  // namespace bergy::test
