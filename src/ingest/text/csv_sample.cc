#include "ingest/text/csv_sample.h"

#include "base/error.h"
#include "ingest/values/number.h"

namespace bergy::ingest {
namespace {

constexpr size_t kMostRows = 200;
constexpr std::string_view kUsualDelimiters = "\t,;|\x01";
// These are common in text too, so they count only if every row agrees.
constexpr std::string_view kRareDelimiters = "~^:";

class Sampler {
 public:
  Sampler(const std::string& start, bool is_whole, const TextOptions& options)
      : text_{.text = start}, is_whole_(is_whole), options_(options) {
    // Excel's way to name the separator.
    std::string_view first(start.data(), end_of_line(start, 0));
    if (first.size() == 7 && first.starts_with('"')) first = first.substr(1, 5);
    if (first.size() == 5 && equals_ignoring_case(first.substr(0, 4), "sep=")) {
      declared_ = first.back();
    }
  }

  CsvSample choose() const {
    if (options_.delimiter || declared_) {
      return sample_with(options_.delimiter ? *options_.delimiter : *declared_);
    }
    std::vector<CsvSample> samples;
    for (const char delimiter : kUsualDelimiters) {
      if (!text_.text.contains(delimiter)) continue;
      if (CsvSample sample = sample_with(delimiter); is_table(sample)) {
        samples.push_back(std::move(sample));
      }
    }
    if (samples.empty()) return choose_rare();
    std::ranges::stable_sort(samples, std::greater(), &CsvSample::usual_rows);
    if (samples.size() > 1) refuse_tie(samples[0], samples[1]);
    return std::move(samples.front());
  }

 private:
  SampleRow split_row(const Dialect& dialect, const Record& record) const {
    SampleRow row{.line = record.line, .is_all_quoted = true};
    if (record.flaw != Flaw::None) return row;
    const CsvTable table(dialect, text_, {&record, 1});
    std::vector<RawCell> cell;
    for (int column = 0; column < table.width(); ++column) {
      table.read_column(column, cell);
      row.cells.emplace_back(without_padding(cell.front().text));
      row.is_all_quoted &= cell.front().is_quoted;
    }
    return row;
  }

  CsvSample sample_in(const Dialect& dialect) const {
    CsvSample sample{dialect};
    const int64_t first_line =
        options_.header_line.value_or(options_.no_header ? options_.data_line.value_or(1) : 1);
    std::map<int, int> widths;
    Place place;
    Record record;
    for (int64_t next_line = 0;
         sample.rows.size() < kMostRows && dialect(text_.text, is_whole_, place, record);) {
      if (record.line < first_line || (declared_ && record.line == 1) ||
          dialect.is_blank(text_.text_of(record))) {
        continue;
      }
      SampleRow row = split_row(dialect, record);
      if (row.width() > 0 && row.filled() == 0) continue;
      row.follows_blank = std::exchange(next_line, place.line) != record.line;
      if (row.width() == 0) ++sample.flawed_rows;
      if (row.width() > 1) ++widths[row.width()];
      sample.rows.push_back(std::move(row));
    }
    for (const auto& [width, count] : widths) {
      if (count < sample.usual_rows) continue;
      sample.usual_width = width;
      sample.usual_rows = count;
    }
    return sample;
  }

  CsvSample sample_with(char delimiter) const {
    Dialect dialect{delimiter, options_.quote, options_.backslash_escapes.value_or(false)};
    CsvSample sample = sample_in(dialect);
    if (options_.backslash_escapes || sample.flawed_rows == 0) return sample;
    dialect.backslash_escapes = true;
    CsvSample escaped = sample_in(dialect);
    return escaped.flawed_rows < sample.flawed_rows ? escaped : sample;
  }

  bool is_table(const CsvSample& sample) const {
    if (sample.usual_rows == 0) return false;
    if (options_.header_line && sample.rows.front().width() == 1) return false;
    if (sample.dialect.delimiter == ',' && is_column_of_numbers(sample)) return false;
    return sample.rows.front().width() > 1 || 2 * sample.usual_rows > std::ssize(sample.rows) ||
           (sample.usual_rows > 1 && sample.rows.back().width() == sample.usual_width);
  }

  // One name above "1,5" and "2,25".
  static bool is_column_of_numbers(const CsvSample& sample) {
    return sample.rows.front().width() == 1 &&
           std::ranges::all_of(std::span(sample.rows).subspan(1), [](const SampleRow& row) {
             Number number;
             const std::string text = join(row.cells, ",");
             return scan_number(text, ',', number) || scan_number(text, '.', number);
           });
  }

  CsvSample choose_rare() const {
    for (const char delimiter : kRareDelimiters) {
      if (!text_.text.contains(delimiter)) continue;
      CsvSample sample = sample_with(delimiter);
      if (sample.usual_rows > 1 && sample.usual_rows == std::ssize(sample.rows)) return sample;
    }
    return sample_with(kNoDelimiter);
  }

  // A tab is seldom part of a value.
  static void refuse_tie(const CsvSample& best, const CsvSample& second) {
    if (best.usual_rows > second.usual_rows || best.dialect.delimiter == '\t') return;
    throw Error(ErrorKind::InvalidArgument,
                format_text("the cells may be separated by {} or by {}",
                            describe_delimiter(best.dialect.delimiter),
                            describe_delimiter(second.dialect.delimiter)),
                {.hint = "Say which with --delimiter."});
  }

  Records text_;
  bool is_whole_;
  const TextOptions& options_;
  std::optional<char> declared_;
};

}  // namespace

int SampleRow::filled() const { return width() - static_cast<int>(std::ranges::count(cells, "")); }

CsvSample sample_csv(const std::string& start, bool is_whole, const TextOptions& options) {
  return Sampler(start, is_whole, options).choose();
}

std::string describe_delimiter(char delimiter) {
  return delimiter == '\t' ? "tabs" : shown({&delimiter, 1});
}

}  // namespace bergy::ingest
