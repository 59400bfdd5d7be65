#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "bergy/load.h"

namespace bergy::ingest {

// A date as it was written, perhaps with a time.
struct Moment {
  std::array<int, 3> parts{};
  // Absent where the spelling does not tell.
  std::optional<DateOrder> order;
  bool has_short_year = false;
  bool may_start_with_year = false;  // As "26/01/31" may.
  bool is_dotted = false;

  bool has_time = false;
  int64_t nanos_of_day = 0;
  std::optional<int> offset_seconds;
};

// Reads "2026-03-14", "14.03.2026", "3/14/26", "14 Mar 2026", "March 14th, 2026", "2026年3月14日"
// and the like, with a time such as "T10:30:00.5Z" or " 6:05 PM". It may be on no calendar.
bool scan_moment(std::string_view text, Moment& moment);

// Nanoseconds since midnight.
std::optional<int64_t> scan_time(std::string_view text);

// Days since 1970 of the moment's date, read in `order` unless it has its own. Nothing if there is
// no such day. A short year is in the century that starts with `years_from`.
std::optional<int32_t> days_of(const Moment& moment, DateOrder order, int years_from);

// The year as it was written.
int year_of(const Moment& moment, DateOrder order);

}  // namespace bergy::ingest
