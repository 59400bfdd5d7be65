// Usage: bench_scan WAREHOUSE TABLE REF
//
// Reads every column of a table as Arrow batches. Prints, as JSON, the number of rows and the sum
// of the column `id`, which show whether they were the right rows.

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <bergy/bergy.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <numeric>

#include "data/arrow_status.h"

int main(int count, char** arguments) try {
  if (count != 4) {
    std::fputs("usage: bench_scan WAREHOUSE TABLE REF\n", stderr);
    return 2;
  }
  const bergy::Table table = bergy::connect(arguments[1]).table(arguments[2]);
  const bergy::BatchReader batches = table.scan({.as_of = bergy::AtRef{arguments[3]}}).read();
  int64_t rows = 0;
  int64_t ids = 0;
  while (const bergy::Batch batch = bergy::next_batch(*batches)) {
    const arrow::Int64Array column(batch->GetColumnByName("id")->data());
    rows += column.length();
    ids = std::accumulate(column.raw_values(), column.raw_values() + column.length(), ids);
  }
  std::printf("{\"row_count\":%ld,\"ids\":%ld}\n", rows, ids);
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_scan: %s\n", error.what());
  return 1;
}
