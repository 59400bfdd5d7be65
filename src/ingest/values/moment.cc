#include "ingest/values/moment.h"

#include <chrono>

#include "base/text.h"
#include "format/calendar.h"

namespace bergy::ingest {
namespace {

// In English, German, French, Spanish, Italian, Portuguese and Dutch. A name may be cut short.
constexpr std::array<std::string_view, 12> kMonths = {
    " january januar jänner janvier enero gennaio janeiro januari",
    " february februar février febrero febbraio fevereiro februari",
    " march märz mrz mars marzo março maart mrt",
    " april avril abril aprile",
    " may mai mayo maggio maio mei",
    " june juni juin junio giugno junho",
    " july juli juillet julio luglio julho",
    " august août agosto augustus",
    " september septembre septiembre settembre setembro",
    " october oktober octobre octubre ottobre outubro",
    " november novembre noviembre novembro",
    " december dezember décembre diciembre dicembre dezembro",
};
constexpr std::string_view kWeekdays = " monday tuesday wednesday thursday friday saturday sunday";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool starts_a_name(const std::string& word, std::string_view names) {
  return word.size() >= 3 && names.contains(" " + word);
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  bool at_end() const { return text_.empty(); }
  bool at_digit() const { return !at_end() && is_digit(text_.front()); }

  bool take_date(Moment& moment) {
    if (!at_digit()) {
      std::string word = take_word();
      if (starts_a_name(word, kWeekdays)) {
        skip_gap();
        if (at_digit()) return take_date(moment);
        word = take_word();
      }
      return take_after_month(word, moment);
    }
    const Part first = take_number(4);
    const char separator = at_end() ? '\0' : text_.front();
    if ((separator == '-' || separator == '/' || separator == '.') && text_.size() > 1 &&
        is_digit(text_[1])) {
      return take_numeric(first, separator, moment);
    }
    return first.digits == 4 ? take_after_year(first, moment) : take_after_day(first, moment);
  }

  std::optional<int64_t> take_time() {
    const std::optional<Half> half = at_digit() ? std::nullopt : take_half_before();
    const Part hours = take_number(2);
    if (hours.digits == 0 || !take(":")) return {};
    const Part minutes = take_number(2);
    const Part seconds = take(":") ? take_number(2) : Part{0, 2};
    if (minutes.digits != 2 || seconds.digits != 2 || minutes.value > 59 || seconds.value > 59) {
      return {};
    }
    int64_t nanos = 0;
    if (take(".") || take(",")) {
      const Part fraction = take_number(9);
      if (fraction.digits == 0) return {};
      nanos = fraction.value;
      for (int digits = fraction.digits; digits < 9; ++digits) nanos *= 10;
    }
    const std::optional<int> hour = hour_of_day(hours.value, half ? half : take_half_after());
    if (!hour) return {};
    return ((((*hour * 60) + minutes.value) * 60) + seconds.value) * kNanosPerSecond + nanos;
  }

  bool take_time_separator() {
    if (take("T") || take("t")) return true;
    take(",");
    if (!skip_spaces()) return false;
    take("at ");
    return true;
  }

  // Abbreviations such as CST and IST each stand for several zones, and are refused.
  std::optional<int> take_offset() {
    skip_spaces();
    if (take("Z") || take("z")) return 0;
    if ((take("UTC") || take("GMT")) && at_end()) return 0;
    const int sign = take("-") ? -1 : take("+") ? 1 : 0;
    const Part hours = take_number(2);
    const Part minutes = take(":") || at_digit() ? take_number(2) : Part{0, 2};
    if (sign == 0 || hours.digits == 0 || hours.value > 18 || minutes.digits != 2 ||
        minutes.value > 59) {
      return {};
    }
    return sign * ((hours.value * 60) + minutes.value) * 60;
  }

 private:
  enum class Half : uint8_t { Morning, Afternoon };

  struct Part {
    int value = 0;
    int digits = 0;
  };

  bool take(std::string_view prefix) {
    if (!text_.starts_with(prefix)) return false;
    text_.remove_prefix(prefix.size());
    return true;
  }

  Part take_number(int most_digits) {
    Part part;
    for (; part.digits < most_digits && at_digit(); ++part.digits, text_.remove_prefix(1)) {
      part.value = (part.value * 10) + (text_.front() - '0');
    }
    return part;
  }

  std::string take_word() {
    const std::string_view word = text_.substr(0, text_.find_first_of("0123456789 .,-/+"));
    text_.remove_prefix(word.size());
    return word.size() < 16 ? to_lower(word) : "";
  }

  bool skip_spaces() {
    const size_t before = text_.size();
    while (take(" ") || take("\u00a0") || take("\u202f")) continue;
    return text_.size() < before;
  }

  void skip_gap() {
    take(".");
    if (!take(",") && !take("-")) take("/");
    skip_spaces();
    take("de ");
  }

  void skip_ordinal() { std::ignore = take("st") || take("nd") || take("rd") || take("th"); }

  // 0 for no month, or for several.
  static int month_named(const std::string& word) {
    int month = 0;
    for (int i = 0; i < 12; ++i) {
      if (starts_a_name(word, kMonths[i]) && std::exchange(month, i + 1) != 0) return 0;
    }
    return month;
  }

  bool take_numeric(Part first, char separator, Moment& moment) {
    text_.remove_prefix(1);
    const Part second = take_number(2);
    if (!take({&separator, 1})) return false;
    const Part third = take_number(first.digits == 4 ? 2 : 4);
    moment.parts = {first.value, second.value, third.value};
    if (first.digits == 4) {
      moment.order = DateOrder::YearFirst;
      return third.digits > 0;
    }
    moment.is_dotted = separator == '.';
    moment.has_short_year = third.digits == 2;
    moment.may_start_with_year = moment.has_short_year && first.digits == 2;
    // "1.2.10" is a version.
    if (moment.is_dotted && moment.has_short_year && first.digits + second.digits < 4) return false;
    return first.digits <= 2 && (third.digits == 2 || third.digits == 4);
  }

  // "2026 Mar 14", "2026. 3. 14.", "2026년 3월 14일".
  bool take_after_year(Part year, Moment& moment) {
    const bool has_units = take("年") || take("년");
    const bool has_dots = text_.starts_with('.');
    skip_gap();
    if (at_digit() && !has_units && !has_dots) return false;
    const int month = at_digit() ? take_number(2).value : month_named(take_word());
    if (has_units && !take("月") && !take("월")) return false;
    skip_gap();
    const Part day = take_number(2);
    if (has_units && !take("日") && !take("일")) return false;
    if (has_dots) take(".");
    moment.parts = {year.value, month, day.value};
    moment.order = DateOrder::YearFirst;
    return month > 0 && day.digits > 0;
  }

  // "14 March 2026", "14-Mar-26", "14MAR2026".
  bool take_after_day(Part day, Moment& moment) {
    skip_ordinal();
    skip_gap();
    return take_year(day, month_named(take_word()), moment);
  }

  // "March 14th, 2026".
  bool take_after_month(const std::string& word, Moment& moment) {
    const int month = month_named(word);
    skip_gap();
    const Part day = take_number(2);
    skip_ordinal();
    return !at_digit() && take_year(day, month, moment);
  }

  bool take_year(Part day, int month, Moment& moment) {
    skip_gap();
    const Part year = take_number(4);
    moment.parts = {day.value, month, year.value};
    moment.order = DateOrder::DayFirst;
    moment.has_short_year = year.digits == 2;
    return month > 0 && day.digits > 0 && day.digits <= 2 && (year.digits == 2 || year.digits == 4);
  }

  // As spreadsheets write it in Korean, Japanese and Chinese.
  std::optional<Half> take_half_before() {
    const bool is_morning = take("오전") || take("午前") || take("上午");
    if (!is_morning && !take("오후") && !take("午後") && !take("下午")) return {};
    skip_spaces();
    return is_morning ? Half::Morning : Half::Afternoon;
  }

  std::optional<Half> take_half_after() {
    if (at_end()) return {};
    const std::string_view before = text_;
    skip_spaces();
    if (take("AM") || take("am") || take("a.m.")) return Half::Morning;
    if (take("PM") || take("pm") || take("p.m.")) return Half::Afternoon;
    text_ = before;
    return {};
  }

  static std::optional<int> hour_of_day(int hour, std::optional<Half> half) {
    if (!half) return hour < 24 ? std::optional(hour) : std::nullopt;
    if (hour < 1 || hour > 12) return {};
    return (hour % 12) + (half == Half::Morning ? 0 : 12);
  }

  std::string_view text_;
};

}  // namespace

bool scan_moment(std::string_view text, Moment& moment) {
  if (text.size() < 6 || text.size() > 64) return false;
  moment = {};
  Scanner in(text);
  if (!in.take_date(moment)) return false;
  if (in.at_end()) return true;
  if (!in.take_time_separator()) return false;
  const std::optional<int64_t> nanos = in.take_time();
  if (!nanos) return false;
  moment.has_time = true;
  moment.nanos_of_day = *nanos;
  if (in.at_end()) return true;
  moment.offset_seconds = in.take_offset();
  return moment.offset_seconds && in.at_end();
}

std::optional<int64_t> scan_time(std::string_view text) {
  Scanner in(text);
  const std::optional<int64_t> nanos = in.take_time();
  return in.at_end() ? nanos : std::nullopt;
}

int year_of(const Moment& moment, DateOrder order) {
  return moment.parts[moment.order.value_or(order) == DateOrder::YearFirst ? 0 : 2];
}

std::optional<int32_t> days_of(const Moment& moment, DateOrder order, int years_from) {
  order = moment.order.value_or(order);
  if (order == DateOrder::YearFirst && !moment.order && !moment.may_start_with_year) return {};
  int year = year_of(moment, order);
  if (moment.has_short_year) year = years_from + ((year + 100 - (years_from % 100)) % 100);
  const auto [first, second, third] = moment.parts;
  const int month = order == DateOrder::MonthFirst ? first : second;
  const int day = order == DateOrder::DayFirst     ? first
                  : order == DateOrder::MonthFirst ? second
                                                   : third;
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month),
                                         std::chrono::day(day)};
  if (!date.ok()) return {};
  return static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

}  // namespace bergy::ingest
