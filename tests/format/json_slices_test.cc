#include "format/json_slices.h"

#include <numeric>

#include "base/text.h"
#include "support/errors.h"

namespace bergy {
namespace {

constexpr int64_t kItems = 30'000;

// Numbered from 0, each with `extra` members.
std::string long_array(const std::function<std::string(int64_t)>& extra,
                       std::string_view comma = ",") {
  std::string text = "[";
  for (int64_t n = 0; n < kItems; ++n) {
    text += format_text(R"({}{{"n":{},"pad":"0123456789"{}}})", n == 0 ? "" : comma, n, extra(n));
  }
  return text + "]";
}

std::string plain_array() {
  return long_array([](int64_t) { return ""; });
}

struct Reading {
  std::vector<int64_t> numbers;
  size_t taken_early = 0;
};

Reading read_list(const std::string& document) {
  const auto number_of = [](JsonStream& item) { return item.parse()["n"].int64(); };
  Reading reading;
  const std::string rest =
      take_leading_items(StoredText::of(document), "list", reading.numbers, number_of)
          .value_or(document);
  reading.taken_early = reading.numbers.size();
  JsonStream::read(rest, [&](JsonStream& top) {
    top.for_each_member([&](JsonStream& member) {
      if (member.name() != "list") return;
      member.for_each_item([&](JsonStream& item) { reading.numbers.push_back(number_of(item)); });
    });
  });
  return reading;
}

std::vector<int64_t> all_numbers() {
  std::vector<int64_t> numbers(kItems);
  std::ranges::iota(numbers, 0);
  return numbers;
}

TEST(JsonSlices, MostOfALongArrayIsTakenInOrderAndNothingOfTheNext) {
  for (const std::string_view comma : {",", " ,\r\n\t"}) {
    const std::string array = long_array([](int64_t) { return ""; }, comma);
    const Reading reading = read_list(format_text(R"({{"list" : {0},"next":{0}}})", array));
    EXPECT_TRUE(reading.numbers == all_numbers());
    EXPECT_GT(reading.taken_early, kItems / 2);
  }
}

TEST(JsonSlices, WhatOnlyLooksLikeTheStartOfAnItemIsNotTakenForOne) {
  for (const char* decoy : {R"(,"text":"},{\"n\":-1}")", R"(,"inner":[{"n":-1},{"n":-2}])"}) {
    const auto later = [&](int64_t n) { return n > kItems / 2 ? decoy : ""; };
    const Reading reading = read_list(format_text(R"({{"list":{}}})", long_array(later)));
    EXPECT_TRUE(reading.numbers == all_numbers()) << decoy;
    EXPECT_GT(reading.taken_early, 0);
  }
}

TEST(JsonSlices, AnArrayOfTheSameNameElsewhereIsLeftAlone) {
  for (const std::string& document :
       {format_text(R"({{"a":{{"list":{}}}}})", plain_array()),
        format_text(R"({{"list":[{{"n":0,"list":{}}}]}})", plain_array()),
        format_text(R"({{"a\"list":{}}})", plain_array())}) {
    const Reading reading = read_list(document);
    EXPECT_EQ(reading.taken_early, 0);
    EXPECT_LE(reading.numbers.size(), 1);
  }
}

TEST(JsonSlices, AFaultInTheMiddleIsStillReported) {
  const auto fault = [](int64_t n) { return n == kItems / 2 ? R"(,"bad":tru)" : ""; };
  const std::string document = format_text(R"({{"list":{}}})", long_array(fault));
  EXPECT_THAT([&] { read_list(document); }, test::Fails(ErrorKind::Corrupt, "'bad'"));
}

}  // namespace
}  // namespace bergy
