#include <nlohmann/json.hpp>

#include "data/read/file_table.h"
#include "format/metadata_json.h"
#include "plan/scan_plan.h"

namespace bergy::read_test {
namespace {

// In the shape of an entry of expected.json. Sums are doubles because some exceed 64 bits.
nlohmann::json measure(const std::string& folder, const std::string& metadata_file) {
  const auto metadata = std::make_shared<const TableMetadata>(
      parse_table_metadata(test::read_file(folder + "/metadata/" + metadata_file)));
  const TableContext table{metadata, relocate(make_file_io(), metadata->location, folder)};
  const std::vector<Field>& fields = metadata->schema().fields;
  const BatchReader reader =
      read_tasks(table, {metadata->schema()}, plan_scan(table, {metadata->head()}));

  int64_t rows = 0;
  std::map<std::string, int64_t> nulls;
  std::vector<Int128> sums(fields.size());
  const auto is_summed = [](const Field& field) {
    return field.type.kind == TypeKind::Int || field.type.kind == TypeKind::Long;
  };
  while (const Batch batch = next_batch(*reader)) {
    throw_if_failed(batch->ValidateFull());
    rows += batch->num_rows();
    for (int i = 0; i < batch->num_columns(); ++i) {
      const auto values = batch->column(i);
      if (values->null_count() > 0) nulls[fields[i].name] += values->null_count();
      for (int64_t row = 0; is_summed(fields[i]) && row < values->length(); ++row) {
        if (values->IsValid(row))
          sums[i] += std::get<int64_t>(view_at(fields[i].type, *values, row));
      }
    }
  }
  nlohmann::json figures = {{"rows", rows},
                            {"nulls", nulls},
                            {"columns", reader->schema()->field_names()},
                            {"sums", nlohmann::json::object()}};
  for (size_t i = 0; i < fields.size(); ++i) {
    if (is_summed(fields[i])) figures["sums"][fields[i].name] = static_cast<double>(sums[i]);
  }
  return figures;
}

TEST(CorpusTables, GiveTheFiguresThatOtherEnginesDo) {
  const std::optional<std::string> corpus = test::corpus_folder();
  if (!corpus) GTEST_SKIP() << test::kNoCorpus;
  auto tables = nlohmann::json::parse(test::read_file(*corpus + "/expected.json"));
  ASSERT_FALSE(tables.empty());
  // These figures come from PyIceberg 0.11.1, which reads the partition values false and 0 as null.
  for (const char* name : {"partition_bool", "partition_decimal_bigint"})
    tables.at(name)["nulls"].erase("partition_col");
  for (const auto& [name, expected] : tables.items()) {
    SCOPED_TRACE(name);
    nlohmann::json figures;
    EXPECT_NO_THROW(figures = measure(*corpus + "/tables/" + name, expected["metadata"]));
    for (const char* key : {"rows", "columns", "nulls", "sums"})
      EXPECT_TRUE(figures[key] == expected[key]) << key << " is " << figures[key].dump();
  }
}

}  // namespace
}  // namespace bergy::read_test
