#include "sql/direct_read.h"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "io/location.h"
#include "table/stand_in_rows.h"

namespace bergy::sql {
namespace {

// Below this many rows in a statement, checking the files costs more than DuckDB's reader saves.
constexpr int64_t kRowsWorthChecking = 500'000;
// Each file is named in the SQL.
constexpr size_t kMostFiles = 4096;
constexpr size_t kMostCheckedFiles = 4 * kMostFiles;
// Checking reads the pages first, which is cheap only if they then stay in the page cache.
constexpr int64_t kMostBytesForEachOfMemory = 4;

// One scan that DuckDB might read.
struct Candidate {
  int64_t id = 0;
  TableScan* scan = nullptr;
  BoundScan bound;
  std::vector<const Field*> columns;  // Those that the statement uses.
  std::shared_ptr<const std::vector<ScanTask>> tasks;
};

// DuckDB takes some characters for patterns or separators.
bool is_plain_path(const std::optional<std::string>& path) {
  return path && path->starts_with('/') && std::ranges::all_of(*path, [](char c) {
           return c >= ' ' && c <= '~' && !std::string_view("*?[]{}\\").contains(c);
         });
}

// Parquet's statistics leave out NaN, and DuckDB would skip its rows.
bool may_hold_nan(const DataFile& file, const Field& field) {
  const ColumnMetrics* metrics = file.find_metrics(field.id);
  return field.type.is_floating() && (metrics == nullptr || metrics->nan_count != 0);
}

bool suits(const ScanTask& task, const Candidate& candidate) {
  const DataFile& file = task.file;
  return task.deletes.empty() && file.format == FileFormat::Parquet && !file.key_metadata &&
         is_plain_path(local_path(file.path)) &&
         std::ranges::none_of(candidate.columns,
                              [&](const Field* field) { return may_hold_nan(file, *field); });
}

// By the statement and the table's metadata alone.
bool might_suit(const TableScan& scan) {
  const std::optional<ScanUse>& use = scan.use();
  const auto is_flat = [](const Field& field) { return field.type.kind < TypeKind::Variant; };
  return use && !use->fields.empty() && !use->may_stop_early && scan.snapshot() &&
         scan.hidden_columns().empty() && std::ranges::all_of(scan.schema().fields, is_flat);
}

// By its manifests too.
std::optional<Candidate> plan(int64_t id, TableScan& scan) {
  Candidate candidate{.id = id, .scan = &scan, .bound = scan.binding(), .tasks = scan.plan()};
  for (const int32_t field : scan.use()->fields)
    candidate.columns.push_back(scan.schema().find(field));
  const std::vector<ScanTask>& tasks = *candidate.tasks;
  if (tasks.empty() || tasks.size() > kMostFiles) return std::nullopt;
  std::set<std::string_view> paths;
  for (const ScanTask& task : tasks) {
    if (!suits(task, candidate) || !paths.insert(task.file.path).second) return std::nullopt;
  }
  return candidate;
}

int64_t rows_in(const Candidate& candidate) {
  int64_t rows = 0;
  for (const ScanTask& task : *candidate.tasks) rows += task.file.record_count;
  return rows;
}

// Bergy's reader also skips pages, and files that metadata stands in for.
bool is_mostly_skipped(const Candidate& candidate) {
  const BoundScan& bound = candidate.bound;
  const std::optional<AggregateNeeds>& needs = candidate.scan->use()->aggregates;
  std::vector<ScanTask> filtered;
  int64_t read = 0;
  for (const ScanTask& task : *candidate.tasks) {
    if (needs && has_stand_ins(bound, *needs, task)) continue;
    if (task.all_rows_match) {
      read += task.file.record_count;
    } else {
      filtered.push_back(task);
    }
  }
  const int64_t few = rows_in(candidate) / 8;
  if (read > few) return false;
  // Without columns and with the filter as a hint, this reads footers and indexes alone.
  const BatchReader rows = read_tasks(
      bound.table, {.filter = bound.request.filter, .filter_is_hint = true}, std::move(filtered));
  while (const Batch batch = read > few ? nullptr : next_batch(*rows)) read += batch->num_rows();
  return read <= few;
}

// Whether the path itself leads to the file, whatever the table's storage makes of it.
bool refresh(CheckedFile& known, FileIO& io, const DataFile& file) {
  const std::filesystem::path path = local_path(file.path).value_or("");
  std::error_code failure;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path, failure));
  if (failure || size != file.size_bytes) return false;
  const int64_t modified =
      std::filesystem::last_write_time(path, failure).time_since_epoch().count();
  if (known.columns.empty() || known.modified != modified || known.size_bytes != size ||
      known.record_count != file.record_count) {
    known = {modified, size, file.record_count, find_plain_columns(io, file)};
  }
  return !failure;
}

// DuckDB verifies no checksums, so Bergy does, once for each column of a file.
bool check_files(const Candidate& candidate, CheckedFiles& checked) {
  const TableContext& table = candidate.bound.table;
  const std::vector<ScanTask>& tasks = *candidate.tasks;
  if (checked.size() + tasks.size() > kMostCheckedFiles) checked.clear();
  struct Chunks {
    const DataFile* file;
    CheckedFile* known;
    int leaf;
  };
  std::vector<Chunks> unchecked;
  int64_t bytes = 0;
  for (const ScanTask& task : tasks) {
    table.runtime.cancellation->check();
    CheckedFile& known = checked[task.file.path];
    if (!refresh(known, *table.io, task.file)) return false;
    for (const Field* field : candidate.columns) {
      const auto column = known.columns.find(field->id);
      if (column == known.columns.end() || column->second.type != field->type) return false;
      bytes += column->second.compressed_bytes;
      if (!known.sound_leaves.contains(column->second.leaf))
        unchecked.emplace_back(&task.file, &known, column->second.leaf);
    }
  }
  if (bytes / kMostBytesForEachOfMemory > table.runtime.memory_bytes) return false;
  std::atomic<bool> sound = true;
  parallel_for(table.runtime, unchecked.size(), [&](size_t i) {
    if (sound && !has_sound_pages(*table.io, *unchecked[i].file, unchecked[i].leaf)) sound = false;
  });
  if (!sound) return false;
  for (const Chunks& chunks : unchecked) chunks.known->sound_leaves.insert(chunks.leaf);
  return true;
}

// With a schema, DuckDB finds columns by id, and takes nothing from paths or from a file's types.
std::string reader_call(const Candidate& candidate) {
  std::vector<std::string> paths;
  for (const ScanTask& task : *candidate.tasks)
    paths.push_back(quote_string(local_path(task.file.path).value_or("")));
  std::vector<std::string> columns;
  for (const Field& field : candidate.scan->schema().fields) {
    columns.push_back(format_text("{}: {{name: 'c{}', type: '{}', default_value: NULL::VARCHAR}}",
                                  field.id, columns.size() + 1, engine_type_name(field.type)));
  }
  return format_text(
      "system.main.read_parquet([{}], schema = MAP {{{}}}, hive_partitioning = false, "
      "explicit_cardinality = {}) AS {}",
      join(paths, ", "), join(columns, ", "), rows_in(candidate), kFilesAlias);
}

bool may_read_files(Engine& engine) {
  return engine.execute(
             "SELECT (current_setting('enable_external_access') AND NOT "
             "current_setting('lock_configuration'))::VARCHAR") == "true";
}

// Only where translation put it: the same text in a string stays, as does a user's own call.
SqlText replace_calls(const SqlText& sql, const std::map<int64_t, std::string>& readers) {
  const Source source{.text = sql.text()};
  const Tokens tokens = Tokenizer(source).next_statement();
  SqlText replaced = sql;
  for (size_t end = tokens.size(); end-- > 4;) {
    const std::span call = std::span(tokens).subspan(end - 4, 5);
    if (call[0].text != kScanFunction || !call[3].is(")") || !call[4].is(")")) continue;
    const auto reader = readers.find(parse_integer(call[2].text).value_or(0));
    if (reader == readers.end()) continue;
    replaced.replace(call[0].text.data() - source.text.data(),
                     call[3].text.data() + 1 - call[0].text.data(), reader->second);
  }
  return replaced;
}

}  // namespace

ReaderChoice parse_reader_choice(std::string_view text) {
  const std::string name = to_lower(text);
  if (name == "auto" || name.empty()) return ReaderChoice::Automatic;
  if (name == "bergy") return ReaderChoice::Bergy;
  if (name == "duckdb") return ReaderChoice::DuckDb;
  fail(ErrorKind::InvalidArgument, "{} must be auto, bergy or duckdb, not '{}'", kParquetReader,
       text);
}

std::optional<SqlText> read_directly(Engine& engine, const SqlText& sql, ReaderChoice choice,
                                     CheckedFiles& checked) {
  if (choice == ReaderChoice::Bergy) return std::nullopt;
  const bool weighs = choice == ReaderChoice::Automatic;
  std::vector<Candidate> candidates;
  int64_t rows = 0;
  for (const auto& [id, scan] : engine.scans().scans()) {
    std::optional<Candidate> candidate = might_suit(*scan) ? plan(id, *scan) : std::nullopt;
    if (!candidate) continue;
    rows += rows_in(*candidate);
    candidates.push_back(*std::move(candidate));
  }
  if (candidates.empty() || (weighs && rows < kRowsWorthChecking)) return std::nullopt;
  if (weighs) std::erase_if(candidates, is_mostly_skipped);
  if (candidates.empty() || !may_read_files(engine)) return std::nullopt;

  std::map<int64_t, std::string> readers;
  for (const Candidate& candidate : candidates) {
    if (!check_files(candidate, checked)) continue;
    readers[candidate.id] = reader_call(candidate);
    candidate.scan->note_direct_read();
  }
  return readers.empty() ? std::nullopt : std::optional(replace_calls(sql, readers));
}

}  // namespace bergy::sql
