#include <cmath>

#include <arrow/compute/api_vector.h>

#include "data/read/file_table.h"
#include "data/row_filter.h"

namespace bergy::read_test {
namespace {

using List = std::vector<Value>;

Schema every_type() {
  Schema schema;
  for (const char* name : {"unknown",
                           "boolean",
                           "int",
                           "long",
                           "float",
                           "double",
                           "decimal(38, 2)",
                           "date",
                           "time",
                           "timestamp",
                           "timestamptz",
                           "timestamp_ns",
                           "timestamptz_ns",
                           "string",
                           "uuid",
                           "fixed[2]",
                           "binary",
                           "variant",
                           "geometry(srid:3857)",
                           "geography(OGC:CRS84, karney)"}) {
    schema.fields.push_back(column(0, name, name));
  }
  schema.fields.push_back(column(
      0, "struct", struct_type({{.name = "u", .type = {TypeKind::Uuid}, .required = true}})));
  schema.fields.push_back(column(0, "list", list_type({TypeKind::Int})));
  schema.fields.push_back(column(0, "map", map_type({TypeKind::String}, {TypeKind::Double})));
  int32_t last_id = 0;
  return assign_fresh_ids(schema, last_id);
}

TEST(ArrowTypes, MapEveryIcebergTypeThereAndBack) {
  EXPECT_TRUE(from_arrow(*to_arrow(every_type()), 3) == every_type());
}

TEST(ArrowTypes, WidenWhatIcebergLacksAndRefuseTheRestByName) {
  const auto type_of = [](std::shared_ptr<arrow::DataType> type, int version = 2) {
    return to_string(
        from_arrow(arrow::Schema({arrow::field("c", std::move(type))}), version).fields[0].type);
  };
  EXPECT_EQ(type_of(arrow::uint16()), "int");
  EXPECT_EQ(type_of(arrow::uint32()), "long");
  EXPECT_EQ(type_of(arrow::uint64()), "decimal(20, 0)");
  EXPECT_EQ(type_of(arrow::dictionary(arrow::int8(), arrow::large_utf8())), "string");
  EXPECT_EQ(type_of(arrow::timestamp(arrow::TimeUnit::NANO, "Asia/Tokyo")), "timestamptz");
  EXPECT_EQ(type_of(arrow::timestamp(arrow::TimeUnit::NANO), 3), "timestamp_ns");
  EXPECT_THAT([&] { type_of(arrow::list(arrow::duration(arrow::TimeUnit::SECOND))); },
              Fails(ErrorKind::Unsupported, "c.element"));
  EXPECT_THAT([&] { type_of(arrow::null()); }, Fails(ErrorKind::Unsupported, "format version 3"));
}

TEST(ArrowValues, ComeOutOfABatchAsTheyWentIn) {
  const Schema schema = every_type();
  const std::string uuid(16, 'u');
  const List values = {Value(),
                       true,
                       -1L,
                       INT64_MIN,
                       0.5,
                       -0.0,
                       -(Int128{1} << 100),
                       -1L,
                       1L,
                       2L,
                       3L,
                       4L,
                       5L,
                       "s",
                       uuid,
                       "ff",
                       "",
                       List{"m", "v"},
                       "g",
                       "h",
                       List{uuid},
                       List{1L, Value()},
                       List{"k", 1.5}};
  const Batch batch = make_batch(schema, std::vector{List(values.size()), values});
  ASSERT_TRUE(batch->ValidateFull().ok());
  for (int i = 0; i < batch->num_columns(); ++i) {
    const Type& type = schema.fields[i].type;
    SCOPED_TRACE(to_string(type));
    EXPECT_TRUE(value_at(type, *batch->column(i), 0).is_null());
    EXPECT_TRUE(value_at(type, *batch->column(i)->Slice(1), 0) == values[i]);
    EXPECT_TRUE(value_at(type, *make_constant_array(type, values[i], 3), 2) == values[i]);
  }
  EXPECT_THAT([] { make_array({TypeKind::Uuid}, List{"short"}); },
              Fails(ErrorKind::InvalidArgument, "uuid"));
}

void expect_as_row_by_row(const Field& field, const List& samples) {
  const Schema schema{.fields = {field}};
  std::vector<List> rows;
  for (size_t i = 0; i < 150; ++i)
    rows.push_back({i % 7 == 0 ? Value() : samples[i % samples.size()]});
  const Batch batch = make_batch(schema, rows)->Slice(3);
  for (int op = 0;
       op <= static_cast<int>(field.type.kind == TypeKind::String ? Op::NotStartsWith : Op::NotIn);
       ++op) {
    for (const size_t first : {0, 1}) {
      Filter::Test test{field.id, field.type, static_cast<Op>(op)};
      if (test.op >= Op::Lt) test.values = {samples[first]};
      if (test.op == Op::In || test.op == Op::NotIn) test.values.push_back(samples[first + 1]);
      const auto mask = evaluate({test}, schema, *batch);
      ASSERT_EQ(mask->null_count(), 0);
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        ASSERT_EQ(mask->Value(row), matches(test, view_of(rows[row + 3][0])))
            << to_string(Filter{test}, schema) << " in row " << row;
      }
    }
  }
}

TEST(RowFilter, SelectsTheRowsOfAMask) {
  const Schema schema{.fields = {column(1, "i", "int"), column(2, "l", "long"),
                                 column(3, "u", "uuid"), column(4, "s", "string")}};
  std::vector<List> rows;
  for (int64_t i = 0; i < 200; ++i)
    rows.push_back({i, i % 3 == 0 ? Value() : Value(-i), std::string(16, static_cast<char>(i)),
                    std::to_string(i)});
  const Batch batch = make_batch(schema, rows)->Slice(5);
  for (const char* predicate :
       {"i < 0", "i > 0", "i > 20", "i = 70", "i NOT IN (6, 64, 199)", "l IS NULL"}) {
    const auto mask = evaluate(bind_predicate(predicate, schema), schema, *batch);
    const Batch selected = select_rows(batch, mask);
    ASSERT_TRUE(selected->ValidateFull().ok());
    EXPECT_TRUE(
        selected->Equals(*value_or_throw(arrow::compute::Filter(batch, mask)).record_batch()))
        << predicate;
  }
}

TEST(RowFilter, AgreesWithTheRuleForOneValue) {
  expect_as_row_by_row(column(1, "c", "int"), {-1L, 0L, 5L, 9L});
  expect_as_row_by_row(column(1, "c", "timestamp"), {INT64_MIN, 0L, INT64_MAX});
  expect_as_row_by_row(column(1, "c", "float"), {0.0, 0.5, 2.0, -0.0, std::nan("")});
  expect_as_row_by_row(column(1, "c", "double"), {-1.0, 0.5, HUGE_VAL, -0.0, std::nan("")});
  expect_as_row_by_row(column(1, "c", "decimal(38, 0)"), {Int128{-1}, Int128{1}, Int128{1} << 70});
  expect_as_row_by_row(column(1, "c", "string"), {"", "a", "ab", "é"});
  expect_as_row_by_row(column(1, "c", "fixed[1]"), {"\x01", "\x7f", "\xf0"});
}

}  // namespace
}  // namespace bergy::read_test
