// Aligned columns, for people.

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "cli/cell.h"
#include "cli/escape.h"
#include "cli/row_writer.h"

namespace bergy::cli {
namespace {

// Columns are sized by the rows seen so far, a page at a time.
constexpr size_t kRowsPerPage = 1000;
// A longer value is printed whole, but does not make every other row as wide.
constexpr size_t kWidestColumn = 240;

// Rather than wrap text more tightly than this, or a row more often, rows are shown as records.
constexpr size_t kNarrowestWrapped = 16;
constexpr size_t kTallestRow = 4;
constexpr std::string_view kSeparator = " | ";

using Cells = std::vector<Printable>;

struct Column {
  size_t width = 0;
  bool right_aligned = false;
  bool wraps = true;
};

using Columns = std::vector<Column>;

// Narrows the widest columns that can wrap. Nothing if that is not enough.
std::optional<Columns> fit(Columns columns, size_t width) {
  size_t total = kSeparator.size() * (columns.size() - 1);
  for (const Column& column : columns) total += column.width;
  const auto spare = [](const Column& column) { return column.wraps ? column.width : 0; };
  for (; total > width; --total) {
    Column& widest = *std::ranges::max_element(columns, {}, spare);
    if (spare(widest) <= kNarrowestWrapped) return std::nullopt;
    --widest.width;
  }
  return columns;
}

void append_line(std::string& out, const Columns& columns, const Cells& cells) {
  for (size_t index = 0; index < cells.size(); ++index) {
    const Column& column = columns[index];
    const size_t padding = column.width - std::min(column.width, cells[index].width);
    const bool is_last = index + 1 == cells.size();
    const bool ends_early = is_last && cells[index].text.empty();
    if (index > 0) out += ends_early ? " |" : kSeparator;
    if (column.right_aligned && !ends_early) out.append(padding, ' ');
    out += cells[index].text;
    if (!column.right_aligned && !is_last) out.append(padding, ' ');
  }
  out += '\n';
}

std::vector<Cells> wrap_row(const Columns& columns, const Cells& cells) {
  std::vector<Cells> lines;
  for (size_t index = 0; index < cells.size(); ++index) {
    Cells pieces = wrap_words(cells[index], columns[index].width);
    if (pieces.size() > lines.size()) lines.resize(pieces.size(), Cells(cells.size()));
    for (size_t line = 0; line < pieces.size(); ++line)
      lines[line][index] = std::move(pieces[line]);
  }
  return lines;
}

void append_wrapped(std::string& out, const Columns& columns, const Cells& cells) {
  for (const Cells& line : wrap_row(columns, cells)) append_line(out, columns, line);
}

void append_rule(std::string& out, const Columns& columns) {
  for (size_t index = 0; index < columns.size(); ++index) {
    if (index > 0) out += "-+-";
    out.append(columns[index].width, '-');
  }
  out += '\n';
}

class TableWriter final : public RowWriter {
 public:
  explicit TableWriter(const WriterSetup& setup)
      : destination_(setup.destination), width_(setup.width) {
    for (const auto& field : setup.schema->fields()) {
      const arrow::Type::type id = field->type()->id();
      const bool is_number = arrow::is_numeric(id) || arrow::is_decimal(id);
      columns_.push_back(
          {.right_aligned = is_number, .wraps = !is_number && !arrow::is_temporal(id)});
      names_.push_back(make_printable(field->name()));
    }
    widen_for(names_);
  }

  void write(const arrow::RecordBatch& batch) override {
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      Cells cells;
      cells.reserve(columns_.size());
      for (const auto& column : batch.columns()) {
        std::string text;
        const bool is_null = append_cell(text, *column, row) == CellKind::Null;
        cells.push_back(make_printable(is_null ? "NULL" : text));
      }
      widen_for(cells);
      page_.push_back(std::move(cells));
      if (page_.size() == kRowsPerPage) print_page();
    }
  }

  void finish() override { print_page(); }

 private:
  void widen_for(const Cells& cells) {
    for (size_t index = 0; index < cells.size(); ++index) {
      size_t& width = columns_[index].width;
      width = std::clamp(cells[index].width, width, kWidestColumn);
    }
  }

  void print_page() {
    std::string text;
    if (!width_ || columns_.empty()) {
      append_page(text, columns_, append_line);
    } else if (const std::optional<Columns> fitted = fit_page()) {
      append_page(text, *fitted, append_wrapped);
    } else {
      append_records(text);
    }
    rows_before_ += page_.size();
    page_.clear();
    destination_.write(text);
  }

  // Nothing if the rows are better read as records.
  std::optional<Columns> fit_page() const {
    if (shows_records_) return std::nullopt;
    std::optional<Columns> fitted = fit(columns_, *width_);
    if (!fitted || columns_.size() == 1) return fitted;
    const auto is_tall = [&](const Cells& cells) {
      return wrap_row(*fitted, cells).size() > kTallestRow;
    };
    const auto tall_rows = static_cast<size_t>(std::ranges::count_if(page_, is_tall));
    return tall_rows * 2 > page_.size() ? std::nullopt : fitted;
  }

  void append_page(std::string& out, const Columns& columns, const auto& append_row) const {
    if (rows_before_ == 0) {
      append_row(out, columns, names_);
      append_rule(out, columns);
    }
    for (const Cells& cells : page_) append_row(out, columns, cells);
  }

  // A line for each column: its name, and its value.
  void append_records(std::string& out) {
    const size_t room = std::max(*width_, kNarrowestWrapped) - kSeparator.size();
    const size_t names = std::min(std::ranges::max(names_, {}, &Printable::width).width, room / 2);
    const Columns layout{{.width = names}, {.width = room - names}};
    shows_records_ = true;
    if (page_.empty() && rows_before_ == 0) {
      for (const Printable& name : names_) append_wrapped(out, layout, {name, {}});
    }
    for (size_t number = rows_before_; const Cells& cells : page_) {
      out += format_text("{:-<{}}\n", format_text("-- row {} ", ++number), *width_);
      for (size_t index = 0; index < cells.size(); ++index) {
        append_wrapped(out, layout, {names_[index], cells[index]});
      }
    }
  }

  Destination& destination_;
  std::optional<size_t> width_;
  Cells names_;
  Columns columns_;
  std::vector<Cells> page_;
  size_t rows_before_ = 0;
  bool shows_records_ = false;
};

}  // namespace

std::unique_ptr<RowWriter> make_table_writer(const WriterSetup& setup) {
  return std::make_unique<TableWriter>(setup);
}

}  // namespace bergy::cli
