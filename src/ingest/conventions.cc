#include "ingest/conventions.h"

#include "ingest/values/number.h"

namespace bergy::ingest {
namespace {

void for_each_column(Profile& profile, const std::function<void(Profile&)>& visit) {
  for (auto* children : {&profile.fields, &profile.members, &profile.elements}) {
    for (Profile& child : *children) {
      visit(child);
      for_each_column(child, visit);
    }
  }
}

// Where values disagree, the fewer are the bad ones.
std::optional<char> own_decimal(const Profile& column) {
  const auto& [point, comma] = column.only_with;
  if (!point && !comma) return std::nullopt;
  return point.count >= comma.count ? '.' : ',';
}

bool is_plainly_numbers(const Profile& column, char decimal) {
  const NumberProfile& numbers = column.numbers[decimal == ',' ? Profile::kComma : Profile::kPoint];
  return numbers.count + column.infinities == column.values && numbers.id_like < numbers.count &&
         (numbers.traits & Number::LeadingZero) == 0;
}

// The orders that fit the most values.
std::vector<DateOrder> possible_orders(const MomentProfile& moments) {
  const int64_t most = std::ranges::max(moments.fitting);
  std::vector<DateOrder> orders;
  for (const auto order : {DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst}) {
    if (most > 0 && moments.fitting[std::to_underlying(order)] == most) orders.push_back(order);
  }
  // Most dates such as 25/03/26 could start with the year, but a year varies less than a day,
  // unless the dates are the starts or the ends of months.
  const auto spread = [](const MomentProfile::Range& range) { return range.most - range.least; };
  const bool may_be_monthly = moments.last_parts.most == 1 || moments.last_parts.most == 31;
  if (orders.size() > 1 && !may_be_monthly &&
      spread(moments.first_parts) > spread(moments.last_parts)) {
    std::erase(orders, DateOrder::YearFirst);
  }
  return orders;
}

std::string_view flag_of(DateOrder order) {
  return std::array{"dmy", "mdy", "ymd"}[std::to_underlying(order)];
}

// What the columns that prove a convention say, if they agree.
template <typename T>
class Consensus {
 public:
  void add(T value, const std::string& column) { witnesses_.try_emplace(value, column); }
  bool is_split() const { return witnesses_.size() > 1; }
  std::optional<T> value() const {
    return witnesses_.size() == 1 ? std::optional(witnesses_.begin()->first) : std::nullopt;
  }
  std::string witness() const { return shown(witnesses_.begin()->second); }

 private:
  std::map<T, std::string> witnesses_;
};

Choice<char> choose_decimal(const Profile& column, const Consensus<char>& file, char delimiter) {
  if (const auto own = own_decimal(column)) return {own};
  if (!column.with_either) return {};
  const std::string& example = column.with_either.first;
  const auto noted = [&](char mark, const std::string& why) {
    return Choice<char>{mark, std::nullopt,
                        format_text("{} was read with a decimal {}{}. --decimal says otherwise.",
                                    example, mark == '.' ? "point" : "comma", why)};
  };
  const bool is_plain_point = !column.has_either_with_comma;
  // In a file that commas separate, "1.234" is not overruled by a column of "1,2".
  if (file.value() && !(file.value() == ',' && delimiter == ',' && is_plain_point)) {
    if (file.value() == '.' && is_plain_point) return {'.'};
    return noted(*file.value(), ", like column " + file.witness());
  }
  // Semicolons are what spreadsheets write where the comma is the decimal mark.
  if (!file.value() && !file.is_split() && is_plain_point && delimiter != ';') {
    return delimiter == ',' ? Choice<char>{'.'} : noted('.', "");
  }
  return {.doubt =
              Problem{format_text("{} may have a decimal mark or a thousands separator", example),
                      "Name the decimal mark with --decimal point or --decimal comma."}};
}

Choice<DateOrder> choose_order(const MomentProfile& moments, const Consensus<DateOrder>& file) {
  const std::vector<DateOrder> orders = possible_orders(moments);
  if (orders.empty()) return {};
  if (std::ranges::count(moments.fitting, std::ranges::max(moments.fitting)) == 1) {
    return {orders.front()};
  }
  const bool may_start_with_year = orders.back() == DateOrder::YearFirst;
  if (orders.size() > 1 && !moments.ambiguous && !may_start_with_year) return {};

  const std::string& example = (moments.ambiguous ? moments.ambiguous : moments.unordered).first;
  const auto noted = [&](DateOrder order, const std::string& why) {
    return Choice<DateOrder>{order, std::nullopt,
                             format_text("{} was read as {}, {}. --date-order says otherwise.",
                                         example, flag_of(order), why)};
  };
  if (orders.size() == 1) return noted(orders.front(), "as the last part varies least");
  if (file.value() && std::ranges::contains(orders, *file.value())) {
    return noted(*file.value(), "like column " + file.witness());
  }
  if (moments.dotted == moments.unordered.count && orders.front() == DateOrder::DayFirst &&
      !may_start_with_year) {
    return noted(DateOrder::DayFirst, "as dates with dots are written");
  }
  std::vector<std::string> flags;
  for (const DateOrder order : orders)
    flags.push_back(format_text("--date-order {}", flag_of(order)));
  return {.doubt = Problem{format_text("{} is ambiguous: nothing in the file tells which part is "
                                       "the day",
                                       example),
                           format_text("Pass {}.", join(flags, " or "))}};
}

}  // namespace

void choose_conventions(Profile& file, char delimiter, const TextOptions& options) {
  Consensus<char> decimals;
  Consensus<DateOrder> orders;
  for_each_column(file, [&](const Profile& column) {
    const std::optional<char> decimal = own_decimal(column);
    if (decimal && is_plainly_numbers(column, *decimal)) decimals.add(*decimal, column.name);
    const std::vector<DateOrder> possible = possible_orders(column.moments);
    if (possible.size() == 1 && column.moments.count == column.values) {
      orders.add(possible.front(), column.name);
    }
  });
  for_each_column(file, [&](Profile& column) {
    column.decimal = options.decimal ? Choice<char>{options.decimal}
                                     : choose_decimal(column, decimals, delimiter);
    column.order = options.date_order ? Choice<DateOrder>{options.date_order}
                                      : choose_order(column.moments, orders);
    column.numbers.fill(
        column.numbers[column.decimal.value == ',' ? Profile::kComma : Profile::kPoint]);
  });
}

}  // namespace bergy::ingest
