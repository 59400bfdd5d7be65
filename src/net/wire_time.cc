#include "net/wire_time.h"

#include <curl/curl.h>

#include <array>
#include <ctime>

#include "base/text.h"

namespace bergy {
namespace {

std::tm civil_time(int64_t time_ms) {
  const std::time_t seconds = time_ms / 1000;
  std::tm time{};
  gmtime_r(&seconds, &time);
  return time;
}

std::optional<int64_t> parse_iso_time(const std::string& text) {
  std::tm time{};
  const char* end = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (end == nullptr) return std::nullopt;
  int64_t time_ms = int64_t{timegm(&time)} * 1000;
  if (*end == '.') {
    ++end;
    for (int64_t unit = 100; *end >= '0' && *end <= '9'; ++end, unit /= 10) {
      time_ms += (*end - '0') * unit;
    }
  }
  if (*end == '\0' || std::string_view(end) == "UTC") return time_ms;
  end = strptime(end, "%z", &time);
  if (end == nullptr || *end != '\0') return std::nullopt;
  return time_ms - (int64_t{time.tm_gmtoff} * 1000);
}

}  // namespace

std::string format_compact_time(int64_t time_ms) {
  const std::tm time = civil_time(time_ms);
  return format_text("{:04}{:02}{:02}T{:02}{:02}{:02}Z", time.tm_year + 1900, time.tm_mon + 1,
                     time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
}

std::string format_http_time(int64_t time_ms) {
  // `strftime` would follow the locale.
  constexpr std::array kDays{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
  constexpr std::array kMonths{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                               "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  const std::tm time = civil_time(time_ms);
  return format_text("{}, {:02} {} {} {:02}:{:02}:{:02} GMT", kDays.at(time.tm_wday), time.tm_mday,
                     kMonths.at(time.tm_mon), time.tm_year + 1900, time.tm_hour, time.tm_min,
                     time.tm_sec);
}

std::optional<int64_t> parse_wire_time(std::string_view text) {
  const std::string terminated(text);
  if (!text.contains(',')) return parse_iso_time(terminated);
  const std::time_t seconds = curl_getdate(terminated.c_str(), nullptr);
  return seconds < 0 ? std::nullopt : std::optional(int64_t{seconds} * 1000);
}

}  // namespace bergy
