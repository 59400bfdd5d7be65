// CSV, JSON and JSON lines.

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "cli/cell.h"
#include "cli/escape.h"
#include "cli/row_writer.h"

namespace bergy::cli {
namespace {

constexpr int64_t kRowsPerJob = 2048;

struct TextLayout {
  std::string opening;
  std::string first_row_prefix;
  std::string row_prefix;
  std::function<void(std::string&, const arrow::ArrayVector&, int64_t)> append_row;
  std::string closing;
};

class TextWriter final : public RowWriter {
 public:
  TextWriter(const WriterSetup& setup, TextLayout layout)
      : destination_(setup.destination), runtime_(setup.runtime), layout_(std::move(layout)) {}

  void write(const arrow::RecordBatch& batch) override {
    // Making text costs more than reading the rows, so it runs on every core.
    std::vector<std::string> pieces((batch.num_rows() + kRowsPerJob - 1) / kRowsPerJob);
    parallel_for(runtime_, pieces.size(), [&](size_t index) {
      const auto slice = batch.Slice(static_cast<int64_t>(index) * kRowsPerJob, kRowsPerJob);
      pieces[index] = render(*slice, !has_rows_ && index == 0);
    });
    for (const std::string& piece : pieces) destination_.write(piece);
    has_rows_ = has_rows_ || !pieces.empty();
  }

  void finish() override {
    destination_.write(has_rows_ ? layout_.closing : layout_.opening + layout_.closing);
  }

 private:
  std::string render(const arrow::RecordBatch& batch, bool opens) const {
    std::string text = opens ? layout_.opening : "";
    const arrow::ArrayVector& columns = batch.columns();
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      text += opens && row == 0 ? layout_.first_row_prefix : layout_.row_prefix;
      layout_.append_row(text, columns, row);
    }
    return text;
  }

  Destination& destination_;
  const Runtime& runtime_;
  TextLayout layout_;
  bool has_rows_ = false;
};

using Quote = void (*)(std::string& out, size_t start);

// A negative number stays a number.
auto csv_row(Quote quote_text) {
  return [quote_text](std::string& out, const arrow::ArrayVector& columns, int64_t row) {
    for (size_t column = 0; column < columns.size(); ++column) {
      if (column > 0) out += ',';
      const size_t start = out.size();
      const CellKind kind = append_cell(out, *columns[column], row);
      if (kind == CellKind::Null) continue;
      const bool is_text = kind == CellKind::Text && !arrow::is_decimal(columns[column]->type_id());
      (is_text ? quote_text : quote_csv)(out, start);
    }
    out += '\n';
  };
}

// `"name":` for each column. A repeated name gets a number: JSON readers keep one value for a key.
std::vector<std::string> json_keys(const arrow::Schema& schema) {
  std::vector<std::string> keys = schema.field_names();
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    if (std::find(keys.begin(), key, *key) == key) continue;
    std::string unique = *key;
    for (int number = 1; std::ranges::contains(keys, unique); ++number) {
      unique = *key + '_' + std::to_string(number);
    }
    *key = unique;
  }
  for (std::string& key : keys) {
    quote_json(key, 0);
    key += ':';
  }
  return keys;
}

auto json_row(const arrow::Schema& schema, std::string_view ending) {
  return [keys = json_keys(schema), fields = schema.fields(), ending](
             std::string& out, const arrow::ArrayVector& columns, int64_t row) {
    out += '{';
    for (size_t column = 0; column < columns.size(); ++column) {
      if (column > 0) out += ',';
      out += keys[column];
      append_json(out, *fields[column], *columns[column], row);
    }
    out += ending;
  };
}

}  // namespace

std::unique_ptr<RowWriter> make_csv_writer(const WriterSetup& setup) {
  const Quote quote_text = setup.escapes_formulas ? quote_csv_as_text : quote_csv;
  std::string header;
  for (const auto& field : setup.schema->fields()) {
    if (!header.empty()) header += ',';
    const size_t start = header.size();
    header += field->name();
    quote_text(header, start);
  }
  return std::make_unique<TextWriter>(
      setup, TextLayout{.opening = header + '\n', .append_row = csv_row(quote_text)});
}

std::unique_ptr<RowWriter> make_json_writer(const WriterSetup& setup) {
  return std::make_unique<TextWriter>(setup, TextLayout{.opening = "[",
                                                        .first_row_prefix = "\n",
                                                        .row_prefix = ",\n",
                                                        .append_row = json_row(*setup.schema, "}"),
                                                        .closing = "\n]\n"});
}

std::unique_ptr<RowWriter> make_json_lines_writer(const WriterSetup& setup) {
  return std::make_unique<TextWriter>(setup,
                                      TextLayout{.append_row = json_row(*setup.schema, "}\n")});
}

}  // namespace bergy::cli
