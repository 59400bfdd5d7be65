#include "ingest/text/csv_footer.h"

#include <cmath>

#include "base/text.h"
#include "ingest/names.h"
#include "ingest/text/records.h"
#include "ingest/values/number.h"
#include "ingest/values/words.h"

namespace bergy::ingest {
namespace {

// With fewer, a value is often their sum by chance.
constexpr size_t kLeastSummedRows = 3;

auto texts_of(const Rows& rows, size_t row) {
  return rows.columns | std::views::transform([row](const CellColumn& column) {
           return without_padding(column.cells[row].text());
         });
}

bool is_word_for_total(const std::string& word) {
  static const std::set<std::string> words = {
      "total",       "totals", "grand total", "subtotal",      "sum",   "summe",          "gesamt",
      "gesamtsumme", "totale", "totaal",      "total général", "итого", "gesamtergebnis", "合計",
      "合计",        "総計",   "总计",        "합계",          "총계",  "총합계"};
  return words.contains(word);
}

// "Total Energies" may be a customer, but then its row has no gaps.
bool is_named_total(const Rows& rows, size_t row) {
  auto texts = texts_of(rows, row);
  const auto first = std::ranges::find_if_not(texts, &std::string_view::empty);
  if (first == texts.end() || std::ranges::none_of(texts, looks_typed)) return false;
  const std::string label = folded(*first);
  const bool has_gaps = std::ranges::any_of(texts, &std::string_view::empty);
  return is_word_for_total(label.substr(0, label.find(':'))) ||
         (has_gaps && is_word_for_total(label.substr(0, label.find(' '))));
}

std::optional<double> number_in(const Cell& cell, char decimal) {
  Number number;
  if (!scan_number(without_padding(cell.text()), decimal, number)) return std::nullopt;
  return to_nearest<double>(number);
}

bool is_sum_of_column(const CellColumn& column, size_t row, char decimal) {
  const double total = number_in(column.cells[row], decimal).value_or(0);
  if (total == 0) return false;
  double sum = 0;
  size_t terms = 0;
  for (const Cell& cell : std::span(column.cells).first(row)) {
    const double term = number_in(cell, decimal).value_or(0);
    sum += term;
    if (term != 0) ++terms;
  }
  return terms >= kLeastSummedRows && std::abs(sum - total) <= 1e-9 * std::abs(total);
}

// An empty first cell, and then nothing but the sums of the rows above.
bool is_bare_total(const Rows& rows, size_t row) {
  auto texts = texts_of(rows, row);
  return texts.front().empty() && !std::ranges::all_of(texts, &std::string_view::empty) &&
         std::ranges::all_of(rows.columns, [&](const CellColumn& column) {
           return column.cells[row].text().empty() || is_sum_of_column(column, row, '.') ||
                  is_sum_of_column(column, row, ',');
         });
}

bool is_remark(const Rows& rows, size_t row) {
  auto texts = texts_of(rows, row);
  return texts.size() > 1 && !texts.front().empty() && !looks_typed(texts.front()) &&
         std::ranges::all_of(texts | std::views::drop(1), &std::string_view::empty);
}

bool follows_gap(const Rows& rows, size_t row) {
  return row > 0 &&
         rows.lines[row] > rows.lines[row - 1] + count_line_ends(rows.texts[row - 1]) + 1;
}

}  // namespace

std::vector<Fault> find_footer(const Rows& rows) {
  size_t first = rows.size();
  while (first > 0 && rows.size() - first + 1 < kMostFooterRows && is_remark(rows, first - 1)) {
    --first;
  }
  const bool has_total =
      first > 0 && (is_named_total(rows, first - 1) || is_bare_total(rows, first - 1));
  if (has_total) {
    --first;
  } else {
    // Some files have a blank line after every row.
    while (first < rows.size() && (!follows_gap(rows, first) || follows_gap(rows, first - 1))) {
      ++first;
    }
  }
  if (first == rows.size()) return {};

  const auto is_below = [&](const BadRow& row) { return row.line > rows.lines[first]; };
  const std::string hint = format_text(
      "Leave the footer out with --skip-footer {}, or keep it with --skip-footer 0.",
      rows.size() - first + static_cast<size_t>(std::ranges::count_if(rows.bad, is_below)));
  std::vector<Fault> faults;
  for (size_t row = first; row < rows.size(); ++row) {
    faults.push_back({row,
                      {has_total && row == first ? "the row looks like a row of totals"
                                                 : "the row looks like a remark below the table",
                       hint}});
  }
  return faults;
}

}  // namespace bergy::ingest
