#include "cli/output.h"

#include <utility>

#include "data/arrow_status.h"
#include "data/arrow_types.h"

namespace bergy::cli {
namespace {

constexpr size_t kRowsPerBatch = 4096;

bool is_binary(OutputFormat format) {
  return format == OutputFormat::Parquet || format == OutputFormat::ArrowStream ||
         format == OutputFormat::ArrowFile;
}

}  // namespace

Output::Output(const GlobalOptions& options, Destination& destination, Runtime runtime)
    : format_(options.format),
      escapes_formulas_(options.escape_formulas),
      destination_(destination),
      runtime_(std::move(runtime)) {
  if (is_binary(format_) && destination_.is_terminal()) {
    throw Error(ErrorKind::Usage, "a binary format cannot be shown on a terminal",
                {.hint = "Name a file with -o, or redirect the output."});
  }
}

std::unique_ptr<RowWriter> Output::begin(const std::shared_ptr<arrow::Schema>& schema) {
  if (std::exchange(has_result_, true)) {
    if (is_binary(format_)) {
      throw Error(ErrorKind::Usage,
                  "a second statement gave rows, but this format holds one result",
                  {.hint = "Run each query on its own, or choose a text format."});
    }
    if (format_ == OutputFormat::Table && !omits_gaps_) destination_.write("\n");
  }
  const WriterSetup setup{.schema = schema,
                          .destination = destination_,
                          .runtime = runtime_,
                          .width = fits_terminal_ ? destination_.width() : std::nullopt,
                          .escapes_formulas = escapes_formulas_};
  switch (format_) {
    case OutputFormat::Table: return make_table_writer(setup);
    case OutputFormat::Csv: return make_csv_writer(setup);
    case OutputFormat::Json: return make_json_writer(setup);
    case OutputFormat::JsonLines: return make_json_lines_writer(setup);
    case OutputFormat::Parquet: return make_parquet_writer(setup);
    case OutputFormat::ArrowStream: return make_arrow_stream_writer(setup);
    case OutputFormat::ArrowFile: return make_arrow_file_writer(setup);
  }
  std::unreachable();
}

void Output::print(arrow::RecordBatchReader& rows) {
  const auto writer = begin(rows.schema());
  while (const Batch batch = next_batch(rows)) {
    runtime_.cancellation->check();
    writer->write(*batch);
  }
  writer->finish();
}

Listing::Listing(Output& output, const std::vector<Column>& columns) {
  for (const auto& [name, kind] : columns) {
    const auto id = static_cast<int32_t>(schema_.fields.size() + 1);
    schema_.fields.push_back({.id = id, .name = name, .type = {.kind = kind}});
  }
  writer_ = output.begin(to_arrow(schema_));
}

void Listing::add(std::vector<Value> row) {
  rows_.push_back(std::move(row));
  if (rows_.size() == kRowsPerBatch) flush();
}

void Listing::finish() {
  if (!rows_.empty()) flush();
  writer_->finish();
}

void Listing::flush() {
  writer_->write(*make_batch(schema_, rows_));
  rows_.clear();
}

}  // namespace bergy::cli
