#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>

#include "ingest/source.h"

namespace bergy::ingest {

// One reading of all the files. Pieces are worked on side by side, a wave at a time, so that memory
// stays bounded and results keep their order.
class Pass {
 public:
  // Runs on any thread, and returns what to do with its result on the caller's.
  using Work = std::function<std::move_only_function<void()>(size_t file, Rows rows)>;

  // With `is_sample`, only the start of each file is read. `stage` names the pass in progress.
  Pass(std::span<const Source> sources, const SourceOptions& options, std::string stage,
       bool is_sample, Work work);

  // False once there is no more.
  bool run_wave();
  bool has_left_rows_out() const { return has_left_rows_out_; }

 private:
  struct Job {
    size_t file = 0;
    Piece piece;
  };

  std::optional<Job> cut_next();

  std::span<const Source> sources_;
  const SourceOptions& options_;
  std::string stage_;
  bool is_sample_;
  Work work_;

  std::mutex mutex_;
  size_t file_ = 0;
  Cutter cutter_;
  int64_t earlier_bytes_ = 0;  // Of the files before this one.
  int64_t bytes_read_ = 0;
  int64_t total_bytes_ = 0;
  bool has_left_rows_out_ = false;
};

// Runs `work`, so that whatever it throws is an `Error` that names the file.
void naming_file(const std::string& file, const std::function<void()>& work);

}  // namespace bergy::ingest
