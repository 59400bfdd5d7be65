#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "format/type.h"

// The proleptic Gregorian calendar in UTC, over the whole range of dates and timestamps.
namespace bergy {

inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kNanosPerHour = 3600 * kNanosPerSecond;
inline constexpr int64_t kNanosPerDay = 24 * kNanosPerHour;

// For a positive divisor.
template <typename Integer>
constexpr Integer floor_divide(Integer dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

constexpr bool is_timestamp(TypeKind kind) {
  return kind >= TypeKind::Timestamp && kind <= TypeKind::TimestampTzNs;
}

constexpr bool is_date_or_timestamp(TypeKind kind) {
  return kind == TypeKind::Date || is_timestamp(kind);
}

// The length of the unit that a date, time or timestamp counts in.
constexpr int64_t nanos_per_unit(TypeKind kind) {
  if (kind == TypeKind::Date) return kNanosPerDay;
  return kind == TypeKind::TimestampNs || kind == TypeKind::TimestampTzNs ? 1 : 1000;
}

struct CivilDate {
  int64_t year = 1970;
  int month = 1;
  int day = 1;

  bool operator==(const CivilDate&) const = default;
};

CivilDate civil_from_days(int64_t days);
int64_t days_from_civil(const CivilDate& date);

// ISO 8601, for a date, time or timestamp. A fraction of zero is left out.
std::string format_temporal(TypeKind kind, int64_t value);

// Nanoseconds since midnight, from "10:30", "10:30:15" or "10:30:15.25".
std::optional<int64_t> parse_time_of_day(std::string_view text);
// Nanoseconds since 1970, from a date with an optional time and an optional offset.
std::optional<Int128> parse_instant(std::string_view text);

}  // namespace bergy
