#include "ingest/text/csv_dialect.h"

#include <cstring>

#include <arrow/csv/parser.h>

namespace bergy::ingest {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
// Arrow 25 overlooks separators and quotes that closely follow a NUL (its GH-50481). No UTF-8 has
// this byte.
constexpr char kStandInForNul = '\xff';

bool is_padding(const Dialect& dialect, char c) {
  return (c == ' ' || c == '\t') && c != dialect.delimiter;
}

// A quote anywhere else is text, as in `5" nail`.
bool opens_cell(const Dialect& dialect, std::string_view before) {
  while (!before.empty() && is_padding(dialect, before.back())) before.remove_suffix(1);
  return before.empty() || before.back() == dialect.delimiter || before == kByteOrderMark;
}

size_t closing_quote(const Dialect& dialect, std::string_view text, size_t opening) {
  const std::array<char, 2> stops = {dialect.quote, '\\'};
  for (size_t at = opening + 1;; at += 2) {
    at = dialect.backslash_escapes ? text.find_first_of(stops.data(), at, 2)
                                   : text.find(dialect.quote, at);
    if (at == kNowhere) return at;
    if (text[at] == dialect.quote && (at + 1 == text.size() || text[at + 1] != dialect.quote)) {
      return at;
    }
  }
}

size_t skip_padding(const Dialect& dialect, std::string_view text, size_t at) {
  while (at < text.size() && is_padding(dialect, text[at])) ++at;
  return at;
}

void append_with_doubled_quotes(const Dialect& dialect, std::string_view cell, std::string& out) {
  for (size_t at = 0; at < cell.size(); ++at) {
    if (cell[at] == '\\' && (cell[at + 1] == dialect.quote || cell[at + 1] == '\\')) {
      if (cell[++at] == dialect.quote) out.push_back(dialect.quote);
    }
    out.push_back(cell[at]);
  }
}

// In the form of RFC 4180: no padding outside quotes, and no escapes but the doubled quote.
void append_tidied(const Dialect& dialect, std::string_view record, std::string& out) {
  size_t copied = 0;
  for (size_t at = record.find(dialect.quote); at != kNowhere;
       at = record.find(dialect.quote, at)) {
    if (!opens_cell(dialect, record.substr(0, at))) {
      ++at;
      continue;
    }
    size_t cell_start = at;
    while (cell_start > copied && record[cell_start - 1] != dialect.delimiter) --cell_start;
    out.append(record.substr(copied, cell_start - copied));
    const size_t end = closing_quote(dialect, record, at) + 1;
    if (dialect.backslash_escapes) {
      append_with_doubled_quotes(dialect, record.substr(at, end - at), out);
    } else {
      out.append(record.substr(at, end - at));
    }
    at = copied = skip_padding(dialect, record, end);
  }
  out.append(record.substr(copied));
}

}  // namespace

bool Dialect::operator()(const std::string& text, bool is_whole, Place& place,
                         Record& record) const {
  const size_t start = place.offset;
  if (start == text.size()) return false;
  record = {.start = static_cast<uint32_t>(start), .line = place.line};
  const std::array<char, 4> stops = {'\n', '\r', quote, '\0'};
  size_t at = start;
  while (record.flaw == Flaw::None) {
    at += std::strcspn(text.c_str() + at, stops.data());
    if (at == text.size() || text[at] == '\n' || text[at] == '\r') break;
    if (text[at] == '\0' || !opens_cell(*this, {text.data() + start, at - start})) {
      ++at;
      continue;
    }
    record.has_quotes = true;
    const size_t closing = closing_quote(*this, text, at);
    if (closing == kNowhere) {
      if (!is_whole && text.size() - start < kMostRecordBytes) return false;
      record.flaw = Flaw::Unclosed;
      break;
    }
    at = skip_padding(*this, text, closing + 1);
    if (at < text.size() && text[at] != delimiter && text[at] != '\n' && text[at] != '\r') {
      record.flaw = Flaw::TextAfterQuote;
    }
  }
  if (record.flaw != Flaw::None) at = end_of_line(text, start);
  if (!pass_line_end(text, is_whole, at, place)) return false;
  record.size = static_cast<uint32_t>(at - start);
  if (record.has_quotes) place.line += count_line_ends({text.data() + start, record.size});
  return true;
}

bool Dialect::is_blank(std::string_view record) const {
  // Old programs end a file with Ctrl-Z.
  return std::ranges::all_of(
      record, [&](char c) { return c == delimiter || c == ' ' || c == '\t' || c == '\x1a'; });
}

struct CsvTable::Parser : arrow::csv::BlockParser {
  using BlockParser::BlockParser;
};

CsvTable::CsvTable(const Dialect& dialect, const Records& text, std::span<const Record> records,
                   int width, std::span<const Ragged> to_fill) {
  std::string tidy;
  if (!records.empty()) {
    tidy.reserve(records.back().start + records.back().size + 1 - records.front().start);
  }
  for (const Record& record : records) {
    if (record.has_quotes) {
      append_tidied(dialect, text.text_of(record), tidy);
    } else {
      tidy.append(text.text_of(record));
    }
    if (!to_fill.empty() && &record == &records[to_fill.front().index]) {
      tidy.append(std::max(0, width - to_fill.front().cells), dialect.delimiter);
      to_fill = to_fill.subspan(1);
    }
    tidy.push_back('\n');
  }
  has_nul_ = tidy.contains('\0');
  if (has_nul_) std::ranges::replace(tidy, '\0', kStandInForNul);
  const arrow::csv::ParseOptions options{
      .delimiter = dialect.delimiter,
      .quoting = dialect.quote != 0,
      .quote_char = dialect.quote != 0 ? dialect.quote : '"',
      .newlines_in_values = true,
      .ignore_empty_lines = false,
      .invalid_row_handler = [this](const arrow::csv::InvalidRow& row) {
        ragged_.push_back({static_cast<size_t>(row.number), row.actual_columns});
        return arrow::csv::InvalidRowResult::Skip;
      }};
  parser_ = std::make_unique<Parser>(options, width, 0, static_cast<int32_t>(records.size() + 1));
  uint32_t parsed = 0;
  throw_if_failed(parser_->ParseFinal(tidy, &parsed), ErrorKind::InvalidArgument);
  if (parsed != tidy.size() || parser_->total_num_rows() != std::ssize(records)) {
    fail(ErrorKind::Internal, "the rows from line {} on could not be told apart",
         records.front().line);
  }
}

CsvTable::~CsvTable() = default;

int CsvTable::width() const { return parser_->num_cols(); }

void CsvTable::read_column(int column, std::vector<RawCell>& cells) const {
  cells.resize(parser_->num_rows());
  RawCell* next = cells.data();
  throw_if_failed(
      parser_->VisitColumn(column, [&](const uint8_t* data, uint32_t size, bool is_quoted) {
        char* text = reinterpret_cast<char*>(const_cast<uint8_t*>(data));
        if (has_nul_) std::replace(text, text + size, kStandInForNul, '\0');
        *next++ = {{text, size}, is_quoted};
        return arrow::Status::OK();
      }));
}

}  // namespace bergy::ingest
