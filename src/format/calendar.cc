#include "format/calendar.h"

#include <algorithm>
#include <chrono>

#include "base/text.h"
#include "format/decimal.h"

namespace bergy {
namespace {

// The calendar repeats after 400 years, which carries <chrono> beyond its 16-bit years.
constexpr int64_t kYearsPerEra = 400;
constexpr int64_t kDaysPerEra = 146'097;

bool take(std::string_view& text, std::string_view any_of) {
  if (text.empty() || !any_of.contains(text.front())) return false;
  text.remove_prefix(1);
  return true;
}

size_t count_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

std::optional<int64_t> take_number(std::string_view& text, size_t least_digits,
                                   size_t most_digits) {
  const size_t count = std::min(count_digits(text), most_digits);
  if (count < least_digits) return std::nullopt;
  const auto number = parse_integer(text.substr(0, count));
  text.remove_prefix(count);
  return number;
}

std::optional<int64_t> take_date(std::string_view& text) {
  const bool negative = text.starts_with('-');
  take(text, "+-");
  const auto year = take_number(text, 4, 9);
  if (!year || !take(text, "-")) return std::nullopt;
  const auto month = take_number(text, 1, 2);
  if (!month || !take(text, "-")) return std::nullopt;
  const auto day = take_number(text, 1, 2);
  if (!day || *month < 1 || *month > 12) return std::nullopt;
  const CivilDate date{negative ? -*year : *year, static_cast<int>(*month), static_cast<int>(*day)};
  const int64_t days = days_from_civil(date);
  if (civil_from_days(days) != date) return std::nullopt;
  return days;
}

std::optional<int64_t> take_fraction(std::string_view& text) {
  const auto digits = static_cast<int32_t>(std::min<size_t>(count_digits(text), 9));
  const auto fraction = take_number(text, 1, 9);
  if (!fraction) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
  return *fraction * static_cast<int64_t>(power_of_ten(9 - digits));
}

std::optional<int64_t> take_time(std::string_view& text) {
  const auto hour = take_number(text, 1, 2);
  if (!hour || !take(text, ":")) return std::nullopt;
  const auto minute = take_number(text, 2, 2);
  std::optional<int64_t> second = 0;
  std::optional<int64_t> fraction = 0;
  if (take(text, ":")) {
    second = take_number(text, 2, 2);
    if (take(text, ".")) fraction = take_fraction(text);
  }
  if (!minute || !second || !fraction || *hour > 23 || *minute > 59 || *second > 59)
    return std::nullopt;
  return (*hour * 3600 + *minute * 60 + *second) * kNanosPerSecond + *fraction;
}

std::optional<int64_t> parse_offset(std::string_view text) {
  if (text.empty() || text == "Z" || text == "z" || equals_ignoring_case(text, "UTC")) return 0;
  const bool negative = text.starts_with('-');
  if (!take(text, "+-")) return std::nullopt;
  const auto hours = take_number(text, 2, 2);
  std::optional<int64_t> minutes = 0;
  if (take(text, ":") || !text.empty()) minutes = take_number(text, 2, 2);
  if (!hours || !minutes || !text.empty() || *hours > 18 || *minutes > 59) return std::nullopt;
  return (*hours * 60 + *minutes) * 60 * kNanosPerSecond * (negative ? -1 : 1);
}

std::string format_date(int64_t days) {
  const CivilDate date = civil_from_days(days);
  const std::string_view sign = date.year < 0 ? "-" : (date.year > 9999 ? "+" : "");
  return format_text("{}{:04}-{:02}-{:02}", sign, std::abs(date.year), date.month, date.day);
}

std::string format_time(int64_t units, int64_t units_per_second) {
  const int64_t seconds = units / units_per_second;
  std::string text =
      format_text("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (const int64_t fraction = units % units_per_second; fraction != 0) {
    text += format_text(".{:0{}}", fraction, units_per_second == kNanosPerSecond ? 9 : 6);
  }
  return text;
}

}  // namespace

CivilDate civil_from_days(int64_t days) {
  const int64_t era = floor_divide(days, kDaysPerEra);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(days - era * kDaysPerEra))};
  return {.year = static_cast<int>(date.year()) + era * kYearsPerEra,
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day()))};
}

int64_t days_from_civil(const CivilDate& date) {
  const int64_t era = floor_divide(date.year, kYearsPerEra);
  const std::chrono::year year(static_cast<int>(date.year - era * kYearsPerEra));
  const std::chrono::sys_days first = year / date.month / 1;
  return first.time_since_epoch().count() + (date.day - 1) + era * kDaysPerEra;
}

std::string format_temporal(TypeKind kind, int64_t value) {
  if (kind == TypeKind::Date) return format_date(value);
  const int64_t per_second = kNanosPerSecond / nanos_per_unit(kind);
  if (kind == TypeKind::Time) return format_time(value, per_second);
  const int64_t per_day = kNanosPerDay / nanos_per_unit(kind);
  const bool has_zone = kind == TypeKind::TimestampTz || kind == TypeKind::TimestampTzNs;
  return format_date(floor_divide(value, per_day)) + 'T' +
         format_time((value % per_day + per_day) % per_day, per_second) +
         (has_zone ? "+00:00" : "");
}

std::optional<int64_t> parse_time_of_day(std::string_view text) {
  const auto time = take_time(text);
  return text.empty() ? time : std::nullopt;
}

std::optional<Int128> parse_instant(std::string_view text) {
  const auto days = take_date(text);
  if (!days) return std::nullopt;
  std::optional<int64_t> time = 0;
  if (!text.empty()) time = take(text, "Tt ") ? take_time(text) : std::nullopt;
  const auto offset = parse_offset(trim(text));
  if (!time || !offset) return std::nullopt;
  return Int128{*days} * kNanosPerDay + *time - *offset;
}

}  // namespace bergy
