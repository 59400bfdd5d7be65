#include <gmock/gmock.h>

#include "base/text.h"
#include "format/calendar.h"
#include "format/decimal.h"
#include "ingest/values/moment.h"
#include "ingest/values/number.h"

namespace bergy::ingest {
namespace {

std::string number_in(std::string_view text, char decimal) {
  Number number;
  if (!scan_number(text, decimal, number)) return "none";
  return format_decimal(*to_scaled(number, number.scale()), number.scale());
}

std::string moment_in(std::string_view text, DateOrder order = DateOrder::DayFirst) {
  Moment moment;
  if (!scan_moment(text, moment)) return "none";
  const std::optional<int32_t> days = days_of(moment, order, 1970);
  if (!days) return "none";
  if (!moment.has_time) return format_temporal(TypeKind::Date, *days);
  return format_temporal(TypeKind::TimestampNs,
                         (*days * kNanosPerDay) + moment.nanos_of_day -
                             (moment.offset_seconds.value_or(0) * kNanosPerSecond));
}

TEST(Number, IsReadInEitherConvention) {
  EXPECT_EQ(number_in("1,234,567.50", '.'), "1234567.5");
  EXPECT_EQ(number_in("1.234.567,50", ','), "1234567.5");
  EXPECT_EQ(number_in("12,34,567", '.'), "1234567");
  EXPECT_EQ(number_in("-1 200,05", ','), "-1200.05");
  EXPECT_EQ(number_in("(.005)", '.'), "-0.005");
  EXPECT_EQ(number_in("1,5E+3", ','), "1500");
  EXPECT_EQ(number_in("0.000", '.'), "0");
}

TEST(Number, NeedsEveryCharacterInItsPlace) {
  for (const char* text :
       {"", "-", ".", "1,23", "1,2345", "0,123", "1234,567", "1,234 567", "1e", "e5", "1.2.3",
        "--1", "-1-", "(1", "1 ", "0x1f", "1_000", "123,45,678"}) {
    EXPECT_EQ(number_in(text, '.'), "none") << text;
  }
  EXPECT_EQ(number_in("1.5", 0), "none");
}

TEST(Number, KeepsItsDigitsInAnyDoubleThatWasPrinted) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto value = std::bit_cast<double>(random());
    if (!std::isfinite(value)) continue;
    for (const std::string& text :
         {format_text("{}", value), format_text("{:.17g}", value), format_text("{:.18e}", value)}) {
      Number number;
      ASSERT_TRUE(scan_number(text, '.', number)) << text;
      ASSERT_EQ(to_nearest<double>(number), value) << text;
      ASSERT_TRUE(keeps_digits(number, value)) << text;
    }
  }
}

TEST(Moment, IsReadInTheUsualSpellings) {
  for (const char* text :
       {"2026-03-04", "2026/3/4", "2026.03.04", "04/03/2026", "4-3-26", "04.03.26", "4 Mar 2026",
        "04MAR2026", "4. März 2026", "4 de marzo de 2026", "March 4th, 2026", "Mar. 4, 2026",
        "Wed, 04 Mar 2026", "2026-Mar-04", "2026. 3. 4.", "2026年3月4日"}) {
    EXPECT_EQ(moment_in(text), "2026-03-04") << text;
  }
  EXPECT_EQ(moment_in("3/4/26", DateOrder::MonthFirst), "2026-03-04");
  EXPECT_EQ(moment_in("99/03/04", DateOrder::YearFirst), "1999-03-04");
}

TEST(Moment, HasItsTimeAndOffset) {
  for (const char* text : {"2026-03-04T00:05", "3/4/2026, 12:05:00 AM", "2026-03-04 05:35+05:30",
                           "2026-03-03 19:05:00.000 -0500", "4 Mar 2026 00:05:00 GMT"}) {
    EXPECT_EQ(moment_in(text, DateOrder::MonthFirst), "2026-03-04T00:05:00") << text;
  }
  EXPECT_EQ(moment_in("2026-03-04 12:00:00.000000001 pm"), "2026-03-04T12:00:00.000000001");
}

TEST(Moment, IsNotGuessedAt) {
  for (const char* text :
       {"2026-02-29", "2026-13-01", "1.2.10", "March 2026", "2026-03", "4 jui 2026", "04/03-2026",
        "2026-03-04 24:00", "2026-03-04 13:00 PM", "2026-03-04 10:00 CST", "2026-03-04x",
        "2026-03-04 10:00:00.0000000001", "123-45-6789"}) {
    EXPECT_EQ(moment_in(text), "none") << text;
  }
}

}  // namespace
}  // namespace bergy::ingest
