#include "ingest/convert_text.h"

#include <cmath>
#include <expected>

#include <arrow/util/bitmap_builders.h>

#include "data/arrow_types.h"
#include "format/calendar.h"
#include "format/decimal.h"
#include "format/json_writer.h"
#include "format/value_codec.h"
#include "format/variant.h"
#include "ingest/text/json_cells.h"
#include "ingest/values/moment.h"
#include "ingest/values/number.h"
#include "ingest/values/words.h"

namespace bergy::ingest {
namespace {

// Follows the value in a message. In the hint, `{}` stands for the column and its type.
struct Refusal {
  const char* reason;
  const char* hint = "";
};

template <typename T>
using Parsed = std::expected<T, Refusal>;

std::unexpected<Refusal> refuse(const char* reason, const char* hint = "") {
  return std::unexpected(Refusal{reason, hint});
}

constexpr int kUsualFirstYear = 1970;
constexpr int kFirstUnclearYear = 40;

class Converter {
 public:
  Converter(std::span<const Cell> cells, const Reading& reading, const Rules& rules,
            Findings& findings)
      : cells_(cells),
        reading_(reading),
        type_(reading.field.type),
        rules_(rules),
        findings_(findings) {}

  ArrayPtr convert() {
    using enum TypeKind;
    switch (type_.kind) {
      case Boolean: return fill<uint8_t, &Converter::to_boolean>();
      case Int: return fill<int32_t, &Converter::to_integer<int32_t>>();
      case Long: return fill<int64_t, &Converter::to_integer<int64_t>>();
      case Float: return fill<float, &Converter::to_real<float>>();
      case Double: return fill<double, &Converter::to_real<double>>();
      case Decimal: return fill<Int128, &Converter::to_decimal>();
      case Date: return fill<int32_t, &Converter::to_date>();
      case Time: return fill<int64_t, &Converter::to_time>();
      case Timestamp:
      case TimestampTz:
      case TimestampNs:
      case TimestampTzNs: return fill<int64_t, &Converter::to_timestamp>();
      case String: return to_strings();
      case Unknown:
      case Uuid:
      case Fixed:
      case Binary:
      case Variant:
      case Geometry:
      case Geography: return to_other_values();
      case Struct:
      case List:
      case Map: break;
    }
    std::unreachable();
  }

 private:
  bool is_inferred() const { return reading_.typing == Typing::Inferred; }
  bool is_declared() const { return reading_.typing == Typing::Declared; }

  void add_fault(size_t row, const Refusal& refusal) {
    std::string hint = refusal.hint;
    if (const size_t at = hint.find("{}"); at != std::string::npos) {
      hint.replace(at, 2, shown(reading_.path + "=" + to_string(type_)));
    }
    findings_.faults.push_back({row,
                                {format_text("{} {} (the column is {})", shown(cells_[row].text()),
                                             refusal.reason, to_string(type_)),
                                 std::move(hint), reading_.path}});
  }

  bool note_if_null(std::string_view text) {
    // Among inferred numbers, NaN would have made them doubles.
    const bool is_number = type_.kind == TypeKind::Long || type_.kind == TypeKind::Decimal;
    const std::optional<double> special = scan_special_number(text);
    if (special ? std::isinf(*special) || (is_inferred() && is_number) : !is_word_for_null(text)) {
      return false;
    }
    findings_.words_for_null.try_emplace(reading_.path, text);
    return true;
  }

  template <typename T, auto parse>
  ArrayPtr fill() {
    std::vector<T> values(cells_.size());
    std::vector<uint8_t> is_valid(cells_.size());
    int64_t nulls = std::ssize(cells_);
    for (size_t row = 0; row < cells_.size(); ++row) {
      const std::string_view text = without_padding(cells_[row].text());
      if (text.empty()) continue;
      const Parsed<T> parsed = (this->*parse)(text, cells_[row].kind());
      if (parsed) {
        values[row] = *parsed;
        is_valid[row] = 1;
        --nulls;
      } else if (!note_if_null(text)) {
        add_fault(row, parsed.error());
      }
    }
    std::shared_ptr<arrow::Buffer> data;
    if constexpr (std::is_same_v<T, uint8_t>) {
      data = value_or_throw(arrow::internal::BytesToBits(values));
    } else {
      data = value_or_throw(arrow::AllocateBuffer(std::ssize(values) * int64_t{sizeof(T)}));
      std::ranges::copy(values, data->mutable_data_as<T>());
    }
    return arrow::MakeArray(arrow::ArrayData::Make(
        to_arrow(type_), std::ssize(cells_),
        {nulls == 0 ? nullptr : value_or_throw(arrow::internal::BytesToBits(is_valid)), data},
        nulls));
  }

  Parsed<uint8_t> to_boolean(std::string_view text, CellKind kind) const {
    const std::optional<bool> value = scan_boolean(text, !is_inferred());
    if (!value || (is_inferred() && kind == CellKind::String))
      return refuse("is not true or false");
    return *value ? 1 : 0;
  }

  Parsed<void> read_number(std::string_view text, CellKind kind, Number& number) const {
    const char decimal = kind == CellKind::Number ? '.' : reading_.decimal;
    if (!scan_number(text, decimal, number)) {
      if (decimal != 0 && scan_number(text, decimal == '.' ? ',' : '.', number)) {
        return refuse(decimal == '.' ? "is not a number with a decimal point, as the others are"
                                     : "is not a number with a decimal comma, as the others are",
                      "--decimal names the mark.");
      }
      return refuse("is not a number", "If it stands for no value, pass it to --null.");
    }
    if ((number.traits & Number::LeadingZero) != 0 && !is_declared()) {
      return refuse("would lose its leading zero", "To allow that, pass --type {}.");
    }
    if (((number.traits & Number::CodeLike) != 0 && !reading_.takes_codes) ||
        (is_inferred() && kind == CellKind::String)) {
      return refuse("may not be a number");
    }
    return {};
  }

  template <typename Integer>
  Parsed<Integer> to_integer(std::string_view text, CellKind kind) const {
    Number number;
    if (const auto read = read_number(text, kind, number); !read)
      return std::unexpected(read.error());
    if (number.scale() > 0) return refuse("is not a whole number");
    // A spreadsheet turns a long identifier into 1.23457E+15.
    if (number.whole_digits() > 11 && number.exponent > 0 && number.count > 1 && !is_declared() &&
        text.find_first_of("eE") != std::string_view::npos) {
      return refuse("may have lost its last digits", "To load it anyway, pass --type {}.");
    }
    const std::optional<Int128> value = to_scaled(number, 0);
    if (!value || *value != static_cast<Integer>(*value)) return refuse("is out of range");
    return static_cast<Integer>(*value);
  }

  template <typename Real>
  Parsed<Real> to_real(std::string_view text, CellKind kind) const {
    Number number;
    if (const auto read = read_number(text, kind, number); !read) {
      if (const auto special = scan_special_number(text)) return static_cast<Real>(*special);
      return std::unexpected(read.error());
    }
    const std::optional<Real> value = to_nearest<Real>(number);
    if (!value) return refuse("is out of range");
    if (!is_declared() && !keeps_digits(number, *value)) {
      return refuse("would be rounded", "To allow that, pass --type {}.");
    }
    return *value;
  }

  Parsed<Int128> to_decimal(std::string_view text, CellKind kind) const {
    Number number;
    if (const auto read = read_number(text, kind, number); !read)
      return std::unexpected(read.error());
    if (number.scale() > type_.scale) return refuse("would be rounded");
    if (number.whole_digits() > type_.precision - type_.scale) return refuse("is out of range");
    return *to_scaled(number, type_.scale);
  }

  // "20260314" is a date only where the column is known to hold dates.
  bool scan_compact_date(std::string_view text, Moment& moment) const {
    const std::optional<int64_t> digits = parse_integer(text);
    if (is_inferred() || text.size() != 8 || digits < 15'000'000 || digits >= 23'000'000)
      return false;
    const int packed = static_cast<int>(*digits);
    moment = {{packed / 10'000, packed / 100 % 100, packed % 100}, DateOrder::YearFirst};
    return true;
  }

  Parsed<int32_t> read_date(std::string_view text, Moment& moment) const {
    if (!scan_moment(text, moment) && !scan_compact_date(text, moment)) {
      if (Number number; scan_number(text, '.', number)) {
        return refuse(
            "is a number, not a date",
            "If it is a spreadsheet's serial number or a Unix time, export it as a date.");
      }
      return refuse("is not a date or time that Bergy knows", "Write it like 2026-03-14 18:05:09.");
    }
    const std::optional<int> years_from = rules_.options.text.years_from;
    const DateOrder order = reading_.order.value_or(DateOrder::DayFirst);
    const std::optional<int32_t> days =
        days_of(moment, order, years_from.value_or(kUsualFirstYear));
    if (!moment.order && (reading_.order ? !days : moment.parts[0] != moment.parts[1])) {
      constexpr std::array kReasons = {"is not a date with the day first",
                                       "is not a date with the month first",
                                       "is not a date with the year first"};
      return refuse(reading_.order ? kReasons[std::to_underlying(order)]
                                   : "has its day and month in an order that is not known",
                    "--date-order names the order.");
    }
    if (!days) return refuse("is not a day of the calendar");
    const int year = year_of(moment, order);
    if (moment.has_short_year && !years_from && year >= kFirstUnclearYear &&
        year < kUsualFirstYear % 100) {
      return refuse("may be in either of two centuries",
                    "Name the first of the hundred years, such as --years-from 1930.");
    }
    return *days;
  }

  Parsed<int32_t> to_date(std::string_view text, CellKind) const {
    Moment moment;
    const Parsed<int32_t> days = read_date(text, moment);
    if (days && (moment.nanos_of_day != 0 || moment.offset_seconds.value_or(0) != 0)) {
      return refuse("would lose its time of day");
    }
    return days;
  }

  Parsed<int64_t> in_units(int64_t seconds, int64_t nanos) const {
    const int64_t unit = nanos_per_unit(type_.kind);
    if (nanos % unit != 0 && !rules_.options.truncate_nanos) {
      return refuse("has digits beyond the microsecond",
                    "Drop them with --truncate-nanos. A table of format version 3 can keep them.");
    }
    const Int128 value = (Int128{seconds} * (kNanosPerSecond / unit)) + (nanos / unit);
    if (value != static_cast<int64_t>(value)) return refuse("is out of range");
    return static_cast<int64_t>(value);
  }

  Parsed<int64_t> to_time(std::string_view text, CellKind) const {
    const std::optional<int64_t> nanos = scan_time(text);
    return nanos ? in_units(0, *nanos) : refuse("is not a time of day");
  }

  // Seconds east of UTC that a clock in the load's zone is, when it shows `seconds`.
  Parsed<int64_t> offset_of_clock(int64_t seconds) const {
    if (reading_.needs_offset) {
      return refuse("has no offset, while others have", "Name its zone with --timezone.");
    }
    if (rules_.zone == nullptr) return 0;
    const auto info =
        rules_.zone->get_info(std::chrono::local_seconds(std::chrono::seconds(seconds)));
    if (info.result == std::chrono::local_info::unique) return info.first.offset.count();
    return refuse(info.result == std::chrono::local_info::ambiguous
                      ? "came twice in that zone, as the clocks went back"
                      : "never came in that zone, as the clocks went forward",
                  "Write it with its offset.");
  }

  Parsed<int64_t> to_timestamp(std::string_view text, CellKind) const {
    Moment moment;
    const Parsed<int32_t> days = read_date(text, moment);
    if (!days) return std::unexpected(days.error());
    int64_t seconds = (int64_t{*days} * 86'400) + (moment.nanos_of_day / kNanosPerSecond) -
                      moment.offset_seconds.value_or(0);
    const bool is_instant =
        type_.kind == TypeKind::TimestampTz || type_.kind == TypeKind::TimestampTzNs;
    if (is_instant && !moment.offset_seconds) {
      const Parsed<int64_t> offset = offset_of_clock(seconds);
      if (!offset) return offset;
      seconds -= *offset;
    } else if (!is_instant && moment.offset_seconds && rules_.zone != nullptr) {
      seconds += rules_.zone->get_info(std::chrono::sys_seconds(std::chrono::seconds(seconds)))
                     .offset.count();
    } else if (!is_instant && moment.offset_seconds &&
               (moment.offset_seconds != 0 || is_inferred())) {
      return refuse("would lose its offset",
                    "Name the zone of the column's times with --timezone.");
    }
    return in_units(seconds, moment.nanos_of_day % kNanosPerSecond);
  }

  ArrayPtr to_strings() {
    int64_t bytes = 0;
    for (const Cell& cell : cells_) bytes += std::ssize(cell.text());
    arrow::StringBuilder strings;
    throw_if_failed(strings.Reserve(std::ssize(cells_)));
    throw_if_failed(strings.ReserveData(bytes));
    for (size_t row = 0; row < cells_.size(); ++row) {
      const Cell& cell = cells_[row];
      cell.has_value() ? strings.UnsafeAppend(cell.text()) : strings.UnsafeAppendNull();
      if (cell.kind() >= CellKind::Object && !is_valid_json(cell)) {
        add_fault(row, {"is not valid JSON"});
      } else if (reading_.is_blank && is_telling(without_padding(cell.text()))) {
        add_fault(row, {"is the column's first value"});
      }
    }
    note_word_kept();
    return value_or_throw(strings.Finish());
  }

  void note_word_kept() {
    const auto kept = std::ranges::find_if(cells_, [](const Cell& cell) {
      return cell.kind() == CellKind::Text && is_word_for_null(cell.text());
    });
    if (kept != cells_.end() && !std::ranges::contains(rules_.options.text.nulls, kept->text())) {
      findings_.words_kept.try_emplace(reading_.path, kept->text());
    }
  }

  static bool is_telling(std::string_view text) {
    const std::optional<double> special = scan_special_number(text);
    return !text.empty() && (special ? std::isinf(*special) : !is_word_for_null(text));
  }

  // Text of a CSV file is JSON if it can be.
  static Value to_variant(const Cell& cell) {
    const auto from = [](std::string_view json) {
      auto [metadata, value] = variant_from_json(json);
      return std::vector<Value>{std::move(metadata), std::move(value)};
    };
    try {
      if (cell.kind() != CellKind::String) return from(cell.text());
    } catch (const Error&) {
      if (cell.kind() != CellKind::Text) throw;
    }
    JsonWriter json;
    json.value(cell.text());
    return from(json.finish());
  }

  ArrayPtr to_other_values() {
    std::vector<Value> values(cells_.size());
    for (size_t row = 0; row < cells_.size(); ++row) {
      const Cell& cell = cells_[row];
      if (!cell.has_value()) continue;
      try {
        values[row] = type_.kind == TypeKind::Variant
                          ? to_variant(cell)
                          : parse_value(type_, without_padding(cell.text()));
      } catch (const Error&) {
        if (cell.text().empty() || note_if_null(cell.text())) continue;
        add_fault(row, {"is not of that type"});
      }
    }
    return make_array(type_, values);
  }

  std::span<const Cell> cells_;
  const Reading& reading_;
  const Type& type_;
  const Rules& rules_;
  Findings& findings_;
};

}  // namespace

ArrayPtr convert_text(std::span<const Cell> cells, const Reading& reading, const Rules& rules,
                      Findings& findings) {
  return Converter(cells, reading, rules, findings).convert();
}

}  // namespace bergy::ingest
