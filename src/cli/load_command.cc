#include "base/error.h"
#include "cli/commands.h"
#include "cli/escape.h"
#include "cli/progress_bar.h"

namespace bergy::cli {
namespace {

constexpr size_t kMostNotes = 20;

std::string rows(int64_t count) { return format_text("{} {}", count, count == 1 ? "row" : "rows"); }

void list_detected(const LoadResult& result, Output& output) {
  Listing listing(output, {{"section"}, {"name"}, {"value"}});
  const auto add = [&](std::string section, const std::string& name, const std::string& value) {
    listing.add({std::move(section), name, value});
  };
  for (const LoadedFile& file : result.files) add("file", file.name, file.description);
  for (const Field& field : result.schema.fields) {
    const bool is_added =
        !result.created_table && std::ranges::contains(result.new_columns, field.name);
    add(is_added ? "new column" : "column", field.name, to_string(field.type));
  }
  add("rows", "good", std::to_string(result.loaded_rows));
  add("rows", "bad", std::to_string(result.rejected_rows));
  listing.finish();
}

std::string summary_of(const LoadResult& result, const LoadCommand& command) {
  const LoadOptions& options = command.options;
  std::string summary =
      format_text("{} {}", options.dry_run ? "Would load" : "Loaded", rows(result.loaded_rows));
  if (result.files.size() > 1) summary += format_text(" from {} files", result.files.size());
  summary += format_text(" into {}{}", result.created_table ? "the new table " : "", command.table);
  if (!result.created_table) {
    if (options.mode == LoadMode::Overwrite) summary += ", in place of its rows";
    if (result.updated_rows > 0) summary += ", updating " + rows(result.updated_rows);
    if (!result.new_columns.empty()) summary += ", adding " + join(result.new_columns, ", ");
  }
  if (result.rejected_rows > 0) {
    summary += format_text(". Rejected {}: see {}", rows(result.rejected_rows), options.rejects);
  }
  return summary + ".";
}

LoadResult load_showing_progress(const LoadCommand& command, const Context& context) {
  ProgressBar bar(command.table);
  LoadOptions options = command.options;
  options.progress = std::bind_front(&ProgressBar::show, &bar);
  return load(context.connect(), command.table, command.files, options);
}

}  // namespace

void run(const LoadCommand& command, const Context& context) {
  const bool is_dry = command.options.dry_run;
  if (!is_dry) context.warn_before_writing();
  const LoadResult result = load_showing_progress(command, context);
  if (is_dry) list_detected(result, context.output);

  const size_t shown = is_dry ? result.notes.size() : std::min(result.notes.size(), kMostNotes);
  for (const std::string& note : std::span(result.notes).first(shown)) {
    report("note: " + make_printable(note).text);
  }
  if (shown < result.notes.size()) {
    report(format_text("note: --dry-run shows {} more.", result.notes.size() - shown));
  }
  report(make_printable(summary_of(result, command)).text);
}

}  // namespace bergy::cli
