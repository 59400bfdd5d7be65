// Aligned columns, for people.

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "cli/cell.h"
#include "cli/escape.h"
#include "cli/row_writer.h"

namespace bergy::cli {
namespace {

// Columns are sized by the rows seen so far, a page at a time.
constexpr size_t kRowsPerPage = 1000;
// A longer value is printed whole, but does not make every other row as wide.
constexpr size_t kWidestColumn = 240;

struct Column {
  size_t width = 0;
  bool right_aligned = false;
};

class TableWriter final : public RowWriter {
 public:
  explicit TableWriter(const WriterSetup& setup) : destination_(setup.destination) {
    std::vector<Printable> names;
    for (const auto& field : setup.schema->fields()) {
      const arrow::Type::type id = field->type()->id();
      columns_.push_back({.right_aligned = arrow::is_numeric(id) || arrow::is_decimal(id)});
      names.push_back(make_printable(field->name()));
    }
    add_row(std::move(names));
  }

  void write(const arrow::RecordBatch& batch) override {
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      std::vector<Printable> cells;
      cells.reserve(columns_.size());
      for (const auto& column : batch.columns()) {
        std::string text;
        const bool is_null = append_cell(text, *column, row) == CellKind::Null;
        cells.push_back(make_printable(is_null ? "NULL" : text));
      }
      add_row(std::move(cells));
      if (page_.size() == kRowsPerPage) print_page();
    }
  }

  void finish() override { print_page(); }

 private:
  void add_row(std::vector<Printable> cells) {
    for (size_t index = 0; index < cells.size(); ++index) {
      size_t& width = columns_[index].width;
      width = std::clamp(cells[index].width, width, kWidestColumn);
    }
    page_.push_back(std::move(cells));
  }

  void print_page() {
    std::string text;
    for (const auto& cells : page_) {
      append_row(text, cells);
      if (!std::exchange(has_heading_, true)) append_rule(text);
    }
    page_.clear();
    destination_.write(text);
  }

  void append_row(std::string& out, const std::vector<Printable>& cells) const {
    for (size_t index = 0; index < cells.size(); ++index) {
      const auto& [width, right_aligned] = columns_[index];
      const size_t padding = width - std::min(width, cells[index].width);
      const bool is_last = index + 1 == cells.size();
      if (index > 0) out += is_last && cells[index].text.empty() ? " |" : " | ";
      if (right_aligned) out.append(padding, ' ');
      out += cells[index].text;
      if (!right_aligned && !is_last) out.append(padding, ' ');
    }
    out += '\n';
  }

  void append_rule(std::string& out) const {
    for (size_t index = 0; index < columns_.size(); ++index) {
      if (index > 0) out += "-+-";
      out.append(columns_[index].width, '-');
    }
    out += '\n';
  }

  Destination& destination_;
  std::vector<Column> columns_;
  std::vector<std::vector<Printable>> page_;
  bool has_heading_ = false;
};

}  // namespace

std::unique_ptr<RowWriter> make_table_writer(const WriterSetup& setup) {
  return std::make_unique<TableWriter>(setup);
}

}  // namespace bergy::cli
