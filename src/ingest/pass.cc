#include "ingest/pass.h"

#include "ingest/names.h"

namespace bergy::ingest {
namespace {

constexpr size_t kPiecesPerThread = 4;
constexpr std::string_view kHiveNull = "__HIVE_DEFAULT_PARTITION__";

// Spark and Hive leave a partition's columns out of its files.
void add_folder_values(Rows& rows, const Source& source) {
  if (source.input.folder_values.empty()) return;
  std::vector<std::string> names =
      source.typed ? source.typed->field_names() : names_of(rows.columns);
  for (const auto& [name, value] : source.input.folder_values) {
    if (match_name(name, names)) continue;
    names.push_back(name);
    const Cell cell = value == kHiveNull ? Cell(CellKind::Null) : Cell(CellKind::Text, value);
    rows.columns.push_back({name, std::vector(rows.size(), cell)});
  }
}

}  // namespace

Pass::Pass(std::span<const Source> sources, const SourceOptions& options, std::string stage,
           bool is_sample, Work work)
    : sources_(sources),
      options_(options),
      stage_(std::move(stage)),
      is_sample_(is_sample),
      work_(std::move(work)) {
  for (const Source& source : sources) total_bytes_ += source.input.size;
}

std::optional<Pass::Job> Pass::cut_next() {
  while (file_ < sources_.size() && !sources_[file_].cut) ++file_;
  if (file_ == sources_.size()) return std::nullopt;
  const Source& source = sources_[file_];
  Job job{file_};
  try {
    naming_file(source.input.name, [&] {
      if (!cutter_) cutter_ = source.cut();
      job.piece = cutter_();
    });
  } catch (...) {
    file_ = sources_.size();
    throw;
  }
  bytes_read_ = earlier_bytes_ + job.piece.bytes_read;
  if (job.piece.is_last || is_sample_) {
    has_left_rows_out_ |= !job.piece.is_last;
    bytes_read_ = earlier_bytes_ += source.input.size;
    cutter_ = nullptr;
    ++file_;
  }
  return job;
}

bool Pass::run_wave() {
  const Runtime& runtime = options_.runtime;
  const size_t threads = runtime.executor->concurrency();
  std::vector<std::move_only_function<void()>> results(kPiecesPerThread * threads);
  size_t count = 0;
  parallel_for(runtime, results.size(), [&](size_t) {
    std::unique_lock lock(mutex_);
    std::optional<Job> job = cut_next();
    if (!job) return;
    const size_t position = count++;
    lock.unlock();
    const Source& source = sources_[job->file];
    naming_file(source.input.name, [&] {
      Rows rows = job->piece.parse();
      add_folder_values(rows, source);
      results[position] = work_(job->file, std::move(rows));
    });
  });
  for (auto& finish : std::span(results).first(count)) std::exchange(finish, nullptr)();
  if (options_.load.progress) options_.load.progress(stage_, bytes_read_, total_bytes_);
  return count > 0;
}

void naming_file(const std::string& file, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled || error.message().starts_with(file + ":")) throw;
    ErrorContext context = error.context();
    context.file = file;
    throw Error(error.kind(), format_text("{}: {}", file, error.message()), std::move(context));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(ErrorKind::Corrupt, format_text("{}: {}", file, error.what()), {.file = file});
  }
}

}  // namespace bergy::ingest
