#include "ingest/source.h"
#include "ingest/text/csv_footer.h"
#include "ingest/text/csv_layout.h"
#include "ingest/values/words.h"

namespace bergy::ingest {
namespace {

constexpr size_t kMostRecords = 64 << 10;

std::string_view without_spaces(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

class CsvParser {
 public:
  CsvParser(CsvLayout layout, std::string encoding, const TextOptions& options)
      : layout_(std::move(layout)), encoding_(std::move(encoding)), options_(options) {}

  bool is_blank(std::string_view record) const {
    if (!layout_.is_all_quoted) return layout_.dialect.is_blank(record);
    return std::ranges::all_of(record, [&](char c) {
      return c == layout_.dialect.quote || c == layout_.dialect.delimiter || c == ' ';
    });
  }

  Rows parse(const Records& text, bool is_last) const {
    Rows rows;
    const std::vector<Record> records = sift(text, is_last, rows);
    const std::shared_ptr<const CsvTable> table = split(text, records);
    rows.borrowed_from.push_back(table);
    rows.lines.reserve(records.size());
    rows.texts.reserve(records.size());
    auto ragged = table->ragged().begin();
    for (size_t i = 0; i < records.size(); ++i) {
      if (ragged != table->ragged().end() && ragged->index == i) {
        rows.bad.push_back({records[i].line, std::string(text.text_of(records[i])),
                            width_problem((ragged++)->cells, is_last && i + 1 == records.size())});
        continue;
      }
      rows.lines.push_back(records[i].line);
      rows.texts.push_back(text.text_of(records[i]));
    }
    std::vector<RawCell> raw;
    for (int column = 0; column < layout_.width; ++column) {
      table->read_column(column, raw);
      rows.columns.push_back(
          {column < std::ssize(layout_.names) ? layout_.names[column] : "", to_cells(raw)});
    }
    drop_strays(rows);
    if (is_last && !options_.skip_footer) drop_rows(rows, find_footer(rows));
    return rows;
  }

 private:
  // The records that may be rows.
  std::vector<Record> sift(const Records& text, bool is_last, Rows& rows) const {
    std::span<const Record> all = text.records;
    for (int64_t left = is_last ? options_.skip_footer.value_or(0) : 0; left > 0 && !all.empty();
         all = all.first(all.size() - 1)) {
      if (!is_blank(text.text_of(all.back()))) --left;
    }
    while (is_last && !all.empty() && !options_.keep_blank_rows &&
           is_blank(text.text_of(all.back()))) {
      all = all.first(all.size() - 1);
    }
    const bool is_all_valid = is_utf8(text.text);
    std::vector<Record> records;
    records.reserve(all.size());
    for (const Record& record : all) {
      const std::string_view line = text.text_of(record);
      if (record.line < layout_.data_line) continue;
      if (record.flaw != Flaw::None) {
        rows.bad.push_back({record.line, std::string(line), quote_problem(record.flaw)});
      } else if (is_blank(line) && !is_row_of_nulls(line)) {
        ++rows.blank_rows;
      } else if (!is_all_valid && !is_utf8(line)) {
        rows.has_bad_encoding = true;
        rows.bad.push_back({record.line, std::string(line), encoding_problem(encoding_)});
      } else {
        records.push_back(record);
      }
    }
    return records;
  }

  std::shared_ptr<const CsvTable> split(const Records& text,
                                        std::span<const Record> records) const {
    auto table = std::make_shared<const CsvTable>(layout_.dialect, text, records, layout_.width);
    if (!options_.fill_short_rows || table->ragged().empty()) return table;
    return std::make_shared<const CsvTable>(layout_.dialect, text, records, layout_.width,
                                            table->ragged());
  }

  bool is_row_of_nulls(std::string_view blank) const {
    return options_.keep_blank_rows &&
           std::ranges::count(blank, layout_.dialect.delimiter) + 1 == layout_.width;
  }

  static Problem quote_problem(Flaw flaw) {
    return {flaw == Flaw::Unclosed ? "a quote is never closed" : "text follows a closing quote",
            "If quotes are ordinary text in this file, pass --quote none; if it writes them as "
            "\\\", pass --backslash-escapes."};
  }

  Problem width_problem(int cells, bool is_final) const {
    Problem problem{format_text("the row has {} {} instead of {}", cells,
                                cells == 1 ? "cell" : "cells", layout_.width)};
    if (cells < std::ssize(layout_.names)) problem.column = layout_.names[cells];
    if (cells > layout_.width) {
      problem.hint = "A value that holds the separator needs quotes.";
    } else if (is_final) {
      problem.hint =
          "If it is a footer, pass --skip-footer 1; else the file may be cut short. "
          "--fill-short-rows loads nulls for the cells that a row lacks.";
    } else {
      problem.hint = "If its last cells are empty, pass --fill-short-rows.";
    }
    return problem;
  }

  std::vector<Cell> to_cells(const std::vector<RawCell>& raw) const {
    std::vector<Cell> cells;
    cells.reserve(raw.size());
    for (const auto& [written, is_quoted] : raw) {
      const std::string_view text =
          is_quoted || options_.keep_spaces ? written : without_spaces(written);
      const bool is_null = (!is_quoted || layout_.is_all_quoted) &&
                           (text.empty() || std::ranges::contains(options_.nulls, text));
      cells.emplace_back(is_null ? CellKind::Null : CellKind::Text, text);
    }
    return cells;
  }

  // Numbers such as 0,1 may be a header, but are rows elsewhere.
  static bool can_recognise_header(const CsvLayout& layout) {
    return layout.names.size() > 1 && layout.header.size() >= layout.names.size() &&
           !std::ranges::all_of(layout.header, [](const std::string& name) {
             return name.empty() || looks_typed(name);
           });
  }

  // As where files were joined. Throws if the order changes, since the rows below follow it.
  bool repeats_header(const Rows& rows, size_t row) const {
    if (!can_recognise_header_) return false;
    const auto names = std::span(layout_.header).first(layout_.names.size());
    const auto cells = rows.columns | std::views::take(names.size()) |
                       std::views::transform([row](const CellColumn& column) {
                         return without_padding(column.cells[row].text());
                       });
    const auto is_same = [](std::string_view cell, std::string_view name) {
      return cell.size() == name.size() && equals_ignoring_case(cell, name);
    };
    if (std::ranges::none_of(names, std::bind_front(is_same, cells.front()))) return false;
    if (std::ranges::equal(cells, names, is_same)) return true;
    if (!std::ranges::is_permutation(cells, names, is_same)) return false;
    throw Error(
        ErrorKind::InvalidArgument,
        format_text("line {} repeats the header in another order", rows.lines[row]),
        {.hint = format_text("If files were joined, name each to the load instead. If it is "
                             "a row, pass --no-header --data-line {} and --columns.",
                             layout_.data_line)});
  }

  std::optional<Problem> stray_problem(const Rows& rows, size_t row) const {
    for (size_t i = layout_.names.size(); i < rows.columns.size(); ++i) {
      if (rows.columns[i].cells[row].text().empty()) continue;
      return Problem{
          format_text("the row has a value in cell {}, where the header has none", i + 1),
          "A value that holds the separator needs quotes."};
    }
    return std::nullopt;
  }

  void drop_strays(Rows& rows) const {
    std::vector<Fault> strays;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (repeats_header(rows, row)) {
        ++rows.repeated_headers;
        strays.push_back({row});
      } else if (auto problem = stray_problem(rows, row)) {
        strays.push_back({row, std::move(*problem)});
      }
    }
    rows.columns.resize(layout_.names.size());
    drop_rows(rows, std::move(strays));
  }

  CsvLayout layout_;
  bool can_recognise_header_ = can_recognise_header(layout_);
  std::string encoding_;
  const TextOptions& options_;
};

std::string describe(const CsvLayout& layout, const std::string& encoding) {
  const Dialect& dialect = layout.dialect;
  return format_text(
      "CSV, {}, {}{}, {}", encoding,
      layout.width == 1 ? "one column" : "separated by " + describe_delimiter(dialect.delimiter),
      dialect.backslash_escapes ? ", backslash escapes" : "",
      layout.header_line == 0 ? "no header" : format_text("header on line {}", layout.header_line));
}

}  // namespace

Source open_csv(const Input& input, const std::string& encoding, const std::string& start,
                bool is_whole, const SourceOptions& options) {
  const TextOptions& text = options.load.text;
  const CsvSample sample = sample_csv(start, is_whole, text);
  if (sample.rows.empty()) {
    fail(ErrorKind::InvalidArgument, "there is no row {}",
         is_whole ? "to read" : "within " + format_byte_size(std::ssize(start)) + " of the start");
  }
  const CsvLayout layout = find_layout(sample, options);
  const auto parser = std::make_shared<const CsvParser>(layout, encoding, text);
  const CutOptions cutting{
      .piece_bytes = options.piece_bytes(),
      .most_records = kMostRecords,
      .final_records = static_cast<size_t>(text.skip_footer.value_or(kMostFooterRows)),
      .counts = [parser](std::string_view record) { return !parser->is_blank(record); }};
  return {.input = input,
          .description = describe(layout, encoding),
          .notes = layout.notes,
          .cut =
              [input, encoding, dialect = layout.dialect, cutting, parser] {
                return cut_records(input, encoding, dialect, cutting,
                                   std::bind_front(&CsvParser::parse, parser));
              },
          .delimiter = layout.dialect.delimiter,
          .unnamed = layout.unnamed};
}

}  // namespace bergy::ingest
