#include "ingest/row_stream.h"

#include "base/plural.h"
#include "data/arrow_types.h"

namespace bergy::ingest {

Error to_error(const Source& source, const BadRow& row) {
  const Problem& problem = row.problem;
  const std::string column = problem.column.empty() ? "" : ", column " + shown(problem.column);
  return {ErrorKind::InvalidArgument,
          format_text("{}, {} {}{}: {}", source.input.name, source.typed ? "row" : "line", row.line,
                      column, problem.reason),
          {.file = source.input.name,
           .field = problem.column,
           .hint = format_text("{}{}Nothing was loaded; --rejects FILE sets bad rows aside.",
                               problem.hint, problem.hint.empty() ? "" : " ")}};
}

RowStream::RowStream(std::span<const Source> sources, const Plan& plan,
                     const SourceOptions& options, const Rules& rules, bool is_guess)
    : options_(options.load),
      is_guess_(is_guess),
      schema_(to_arrow(plan.definition.schema)),
      pass_(sources, options, options_.dry_run ? "checking" : "loading", false,
            [this, sources, &plan, &rules](size_t file, Rows rows) {
              return [this, &source = sources[file],
                      converted =
                          convert(std::move(rows), plan.readings[file], schema_, rules)]() mutable {
                receive(source, std::move(converted));
              };
            }) {
  if (options_.rejects.empty()) return;
  std::vector<Input> inputs;
  for (const Source& source : sources) inputs.push_back(source.input);
  rejects_.emplace(options_.rejects, inputs, *options.runtime.random);
}

Batch RowStream::next() {
  while (ready_.empty() && !has_ended_) {
    has_ended_ = !pass_.run_wave();
    if (has_ended_) finish();
  }
  if (ready_.empty()) return nullptr;
  Batch batch = std::move(ready_.front());
  ready_.pop_front();
  return batch;
}

void RowStream::receive(const Source& source, Converted converted) {
  for (const BadRow& row : converted.bad) {
    doubts_plan_ = is_guess_ && converted.depends_on_plan;
    if (doubts_plan_ || !rejects_) throw to_error(source, row);
    rejects_->add(source.input.name, row);
  }
  good_rows_ += converted.good->num_rows();
  bad_rows_ += std::ssize(converted.bad);
  blank_rows_ += converted.blank_rows;
  repeated_headers_ += converted.repeated_headers;
  words_for_null_.merge(converted.words_for_null);
  words_kept_.merge(converted.words_kept);
  if (converted.good->num_rows() > 0) ready_.push_back(std::move(converted.good));
}

// Before the commit, so that no row is left out of both the table and the file.
void RowStream::finish() {
  if (rejects_) rejects_->publish();
  if (options_.mode == LoadMode::Overwrite && good_rows_ == 0 && bad_rows_ > 0) {
    throw Error(ErrorKind::InvalidArgument, "every row is bad, so the table was not overwritten",
                {.hint = format_text("See why in '{}'.", options_.rejects)});
  }
  if (options_.progress && !options_.dry_run) options_.progress("writing", 0, 0);
}

void RowStream::report(LoadResult& result) const {
  result.loaded_rows = good_rows_;
  result.rejected_rows = bad_rows_;
  if (blank_rows_ > 0) {
    result.notes.push_back(format_text("Skipped {}. --keep-blank-rows loads them as nulls.",
                                       count_of(blank_rows_, "blank row")));
  }
  if (repeated_headers_ > 0) {
    result.notes.push_back(
        format_text("Skipped {} of the header.", count_of(repeated_headers_, "repetition")));
  }
  for (const auto& [column, word] : words_for_null_) {
    result.notes.push_back(
        format_text("Column {}: {} was read as null.", shown(column), shown(word)));
  }
  for (const auto& [column, word] : words_kept_) {
    result.notes.push_back(
        format_text("Column {0}: {1} was kept as text. If it means null, pass --null {1}.",
                    shown(column), shown(word)));
  }
}

}  // namespace bergy::ingest
