// Creates a table, appends twice, and reads it as it is and as it was.
// Usage: orders_example WAREHOUSE

#include <arrow/api.h>
#include <arrow/json/from_string.h>
#include <bergy/bergy.h>

#include <iostream>
#include <memory>
#include <string_view>

namespace {

// Any Arrow stream will do.
std::shared_ptr<arrow::RecordBatchReader> orders_from_json(std::string_view json) {
  const auto order = arrow::struct_(
      {{"id", arrow::int64()}, {"ordered_at", arrow::timestamp(arrow::TimeUnit::MICRO)}});
  const auto rows = arrow::json::ArrayFromJSONString(order, json).ValueOrDie();
  const auto batch = arrow::RecordBatch::FromStructArray(rows).ValueOrDie();
  return arrow::RecordBatchReader::Make({batch}).ValueOrDie();
}

void show_orders(const char* warehouse) {
  auto catalog = bergy::connect(warehouse);
  const auto first_rows = orders_from_json(R"([[1, "2026-09-23 09:30"], [2, "2026-09-24 17:05"]])");
  auto orders = catalog.create_table("orders",
                                     {.schema = bergy::schema_from_arrow(*first_rows->schema()),
                                      .partition_by = {"day(ordered_at)"}},
                                     {.if_exists = bergy::IfExists::Replace});
  const auto first = orders.append(first_rows);
  orders.append(orders_from_json(R"([[3, "2026-09-25 08:00"], [4, "2026-09-25 12:45"]])"));

  const auto recent = orders.scan({.where = "ordered_at >= '2026-09-24'"});
  std::cout << recent.to_table()->num_rows() << " orders since the 24th, in "
            << recent.plan().size() << " of " << orders.scan().plan().size() << " files\n";

  const auto earlier = orders.scan({.as_of = bergy::AtSnapshot{first.snapshot->id}});
  std::cout << earlier.count() << " orders after the first append\n";
}

}  // namespace

int main(int count, char** arguments) {
  try {
    show_orders(count > 1 ? arguments[1] : "warehouse");
  } catch (const bergy::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
