#include "data/write/key_order.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "data/arrow_types.h"
#include "data/write/batches.h"

namespace bergy {
namespace {

// Of few letters, NUL among them, so that keys are often equal or prefixes of each other.
std::vector<std::string> random_keys(std::mt19937& random) {
  const std::string stem(random() % 20, 'k');
  const size_t longest = 1 + (random() % 24);
  std::vector<std::string> keys(random() % 600, stem);
  for (std::string& key : keys) {
    for (size_t left = random() % longest; left > 0; --left) key += "\0a\xff"[random() % 3];
  }
  return keys;
}

TEST(KeyOrder, IsThatOfAStableSortAndRowsAreTakenInIt) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> keys = random_keys(random);
    arrow::BinaryBuilder builder;
    throw_if_failed(builder.Append("left out by the slice"));
    throw_if_failed(builder.AppendValues(keys));
    const arrow::BinaryArray column(value_or_throw(builder.Finish())->Slice(1)->data());
    std::vector<uint32_t> expected(keys.size());
    std::ranges::iota(expected, 0U);
    std::ranges::stable_sort(expected, {}, [&](uint32_t row) { return keys[row]; });

    const std::vector<uint32_t> order = order_by_key(column);
    ASSERT_EQ(order, std::ranges::is_sorted(keys) ? std::vector<uint32_t>() : expected) << seed;

    const auto schema = arrow::schema({arrow::field("key", arrow::binary())});
    const Batch taken =
        take_rows({}, arrow::RecordBatch::Make(schema, column.length(), {column.data()}), expected);
    throw_if_failed(taken->ValidateFull());
    std::ranges::sort(keys);
    const arrow::BinaryArray sorted(taken->column_data(0));
    for (size_t row = 0; row < keys.size(); ++row)
      ASSERT_EQ(sorted.GetView(row), keys[row]) << seed;
  }
}

}  // namespace
}  // namespace bergy
