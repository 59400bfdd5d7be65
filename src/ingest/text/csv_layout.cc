#include "ingest/text/csv_layout.h"

#include "ingest/names.h"
#include "ingest/values/words.h"

namespace bergy::ingest {
namespace {

using SampleRows = std::span<const SampleRow>;

constexpr size_t kMostTitleRows = 30;

[[noreturn]] void refuse(std::string message, std::string hint) {
  throw Error(ErrorKind::InvalidArgument, std::move(message), {.hint = std::move(hint)});
}

bool is_word(const std::string& cell) {
  return !cell.empty() && !is_word_for_null(cell) && !looks_typed(cell);
}

bool has_typed_cell(const SampleRow& row) { return std::ranges::any_of(row.cells, looks_typed); }

// In how many columns the first row has a word, and the others numbers or dates.
int words_above_values(SampleRows rows) {
  int count = 0;
  for (int column = 0; column < rows.front().width(); ++column) {
    if (!is_word(rows.front().cells[column])) continue;
    int typed = 0;
    int words = 0;
    for (const SampleRow& row : rows.subspan(1)) {
      if (column >= row.width()) continue;
      typed += looks_typed(row.cells[column]) ? 1 : 0;
      words += is_word(row.cells[column]) ? 1 : 0;
    }
    if (typed > words) ++count;
  }
  return count;
}

bool starts_with_data(SampleRows rows) {
  return has_typed_cell(rows.front()) && words_above_values(rows) == 0;
}

std::optional<size_t> row_with_known_names(SampleRows rows, std::span<const std::string> known,
                                           int width) {
  std::optional<size_t> best;
  int64_t most = 0;
  for (size_t i = 0; i < std::min(rows.size(), kMostTitleRows) && !known.empty(); ++i) {
    const int64_t matches =
        std::ranges::count_if(match_names(rows[i].cells, known), &std::optional<size_t>::has_value);
    if (matches > most && 2 * matches > rows[i].filled() && 2 * rows[i].width() > width) {
      best = i;
      most = matches;
    }
  }
  return best;
}

// Titles, remarks and the names of groups of columns fill far fewer cells than the table does.
size_t count_title_rows(const CsvSample& sample) {
  int most_filled = 1;
  for (const SampleRow& row : sample.rows) {
    if (row.width() == sample.usual_width) most_filled = std::max(most_filled, row.filled());
  }
  const auto is_title = [&](const SampleRow& row) {
    if (row.width() == 0) return true;
    if (row.cells[0].starts_with('#') && row.width() != sample.usual_width) return true;
    // A dataframe's index has no name.
    if (row.cells[0].empty() && row.filled() == sample.usual_width - 1) return false;
    return row.filled() < std::min(3, most_filled) || 2 * row.filled() <= most_filled;
  };
  const size_t count = std::ranges::find_if_not(sample.rows, is_title) - sample.rows.begin();
  return count < std::min(sample.rows.size(), kMostTitleRows) ? count : 0;
}

[[noreturn]] void refuse_two_headers(const SampleRow& first, const SampleRow& second) {
  refuse(format_text("the header may be on line {} or on line {}", first.line, second.line),
         "Say which with --header-line.");
}

// Details of an export may fill as many cells as the table does, but a blank line ends them.
size_t skip_details(const CsvSample& sample, size_t first) {
  const SampleRows rows = sample.rows;
  for (size_t i = first + 1; i < std::min(rows.size(), kMostTitleRows); ++i) {
    const SampleRow& row = rows[i];
    if (!row.follows_blank || row.filled() != sample.usual_width || has_typed_cell(row) ||
        row.cells == rows[first].cells || words_above_values(rows.subspan(i)) == 0) {
      continue;
    }
    if (rows[first].width() != row.width()) return i;
    refuse_two_headers(rows[first], row);
  }
  return first;
}

size_t find_header(const CsvSample& sample, const SourceOptions& options) {
  const SampleRows rows = sample.rows;
  if (const auto line = options.load.text.header_line) {
    if (rows.front().line == *line) return 0;
    refuse(format_text("line {} is blank, or starts no row", *line), "Check --header-line.");
  }
  if (const auto known = row_with_known_names(rows, options.known_columns, sample.usual_width)) {
    return *known;
  }
  const size_t titles = skip_details(sample, count_title_rows(sample));
  // Where all is text, nothing shows that the line above is a title and not a short header, as
  // "name" is above "Smith, John".
  if (titles > 0 && !rows[titles].follows_blank &&
      (rows[titles - 1].filled() > 1 || (titles == 1 && rows.front().width() == 1)) &&
      !rows[titles - 1].cells[0].starts_with('#') && !has_typed_cell(rows[titles - 1]) &&
      !has_typed_cell(rows[titles]) && words_above_values(rows.subspan(titles)) == 0) {
    refuse_two_headers(rows[titles - 1], rows[titles]);
  }
  if (!starts_with_data(rows.subspan(titles))) return titles;
  // A header that is too short for its rows is still the header, and they are bad rows.
  if (titles > 0 && rows[titles - 1].filled() > 1 && !has_typed_cell(rows[titles - 1])) {
    return titles - 1;
  }
  const SampleRow& row = rows[titles];
  refuse(format_text("line {} looks like data, not like the names of columns: it has {}", row.line,
                     shown(*std::ranges::find_if(row.cells, looks_typed))),
         format_text("If it is the header, pass --header-line {}. If there is none, pass "
                     "--no-header, and the names with --columns.",
                     row.line));
}

// Taken as data, a row of units would turn every column of numbers into text.
void refuse_second_header(const SampleRow& header, SampleRows body) {
  if (body.size() < 3 || has_typed_cell(body.front()) || body.front().cells == header.cells ||
      words_above_values(body) == 0) {
    return;
  }
  refuse(format_text("line {} looks like a row of units or a second header", body.front().line),
         format_text("Skip it with --data-line {}, take it as the header with --header-line {}, or "
                     "keep it with --data-line {}.",
                     body[1].line, body.front().line, body.front().line));
}

// The header's, unless it or the rows end in separators that the other lacks.
int width_of_rows(const std::vector<std::string>& header, SampleRows body) {
  const int width = static_cast<int>(header.size());
  if (body.empty() || body.front().width() == 0) return width;
  const int other = body.front().width();
  const auto is_empty_from = [](const std::vector<std::string>& cells, int start) {
    return std::ranges::all_of(cells | std::views::drop(start), &std::string::empty);
  };
  const auto agreeing = std::ranges::count_if(body, [&](const SampleRow& row) {
    return row.width() == other && is_empty_from(row.cells, width);
  });
  const bool is_rule = other < width ? 2 * agreeing > std::ssize(body)
                                     : 10 * agreeing >= 9 * std::ssize(body) && agreeing > 1;
  return is_rule && is_empty_from(header, other) ? other : width;
}

void refuse_repeated_names(const CsvLayout& layout, std::span<const std::string> known) {
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i < layout.names.size(); ++i) {
    const std::string& name = layout.names[i];
    if (!is_utf8(name)) {
      refuse(format_text("the name {} is not valid text", shown(name)),
             "Name the file's encoding with --encoding.");
    }
    const auto [first, is_new] =
        positions.emplace(std::ranges::contains(known, name) ? "=" + name : folded(name), i);
    if (is_new) continue;
    refuse(
        format_text("columns {} and {} are both named {}", first->second + 1, i + 1, shown(name)),
        "Name them all with --columns, or another line as the header with --header-line.");
  }
}

void name_columns(CsvLayout& layout, const SourceOptions& options) {
  const std::vector<std::string>& given = options.load.text.columns;
  layout.names = layout.header;
  layout.names.resize(std::min<size_t>(layout.names.size(), layout.width));
  if (!given.empty() || (layout.header_line == 0 && !options.known_columns.empty())) {
    layout.names = given.empty() ? options.known_columns : given;
    if (std::ssize(layout.names) != layout.width) {
      refuse(format_text("the file has {} columns, and {} {}", layout.width,
                         given.empty() ? "the table has" : "--columns names", layout.names.size()),
             "Name each of the file's columns, in order, with --columns.");
    }
  } else if (layout.header_line == 0) {
    layout.names.resize(layout.width);
  }
  for (size_t i = 0; i < layout.names.size(); ++i) {
    if (!layout.names[i].empty()) continue;
    layout.names[i] = format_text("column_{}", i + 1);
    if (layout.header_line > 0) layout.unnamed.insert(layout.names[i]);
  }
  refuse_repeated_names(layout, options.known_columns);
}

void place_header(CsvLayout& layout, const CsvSample& sample, const SourceOptions& options) {
  const size_t index = find_header(sample, options);
  const SampleRow& header = sample.rows[index];
  if (header.width() == 0) {
    refuse(format_text("line {}: the header has a stray quote", header.line),
           "If quotes are ordinary text in this file, pass --quote none.");
  }
  const std::optional<int64_t> data_line = options.load.text.data_line;
  if (data_line && *data_line <= header.line) {
    refuse(format_text("the header is on line {}, so the rows cannot start on line {}", header.line,
                       *data_line),
           "Check --data-line, or pass --no-header.");
  }
  layout.header = header.cells;
  layout.header_line = header.line;
  layout.data_line = data_line.value_or(header.line + 1);
  const SampleRows body(
      std::ranges::lower_bound(sample.rows, layout.data_line, {}, &SampleRow::line),
      sample.rows.end());
  // Where the table has types already, such a row is a bad one.
  if (!data_line && options.known_columns.empty()) refuse_second_header(header, body);
  layout.width = width_of_rows(header.cells, body);
  layout.is_all_quoted =
      header.is_all_quoted && std::ranges::all_of(body, &SampleRow::is_all_quoted);
  if (index > 0) {
    layout.notes.push_back(format_text(
        "The header is on line {}, and what is above it was skipped. --header-line names another.",
        header.line));
  }
}

}  // namespace

CsvLayout find_layout(const CsvSample& sample, const SourceOptions& options) {
  const TextOptions& text = options.load.text;
  CsvLayout layout{.dialect = sample.dialect};
  if (text.no_header) {
    layout.data_line = sample.rows.front().line;
    layout.width = text.fill_short_rows
                       ? std::max(1, std::ranges::max(sample.rows, {}, &SampleRow::width).width())
                       : sample.usual_width;
    layout.is_all_quoted = std::ranges::all_of(sample.rows, &SampleRow::is_all_quoted);
  } else {
    place_header(layout, sample, options);
  }
  name_columns(layout, options);
  if (layout.dialect.delimiter == kNoDelimiter && layout.width == 1 &&
      layout.names[0].find_first_of(" ,;") != std::string::npos) {
    layout.notes.emplace_back("The file was read as one column. --delimiter names a separator.");
  }
  if (!text.delimiter && layout.dialect.delimiter == ':') {
    layout.notes.emplace_back("The rows were split at ':'. --delimiter names another separator.");
  }
  return layout;
}

}  // namespace bergy::ingest
