#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "ingest/convert.h"
#include "ingest/pass.h"
#include "ingest/plan.h"
#include "ingest/rejects.h"

namespace bergy::ingest {

// Names the row by file, line and column.
Error to_error(const Source& source, const BadRow& row);

// The good rows of all the files, in order, as batches of the plan's columns.
class RowStream {
 public:
  // If the plan `is_guess`, it was made from the files' starts, and a bad row may be its fault.
  RowStream(std::span<const Source> sources, const Plan& plan, const SourceOptions& options,
            const Rules& rules, bool is_guess);

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  // Null at the end. Throws at the first bad row, unless they are collected.
  Batch next();

  // The failure came from a row that a better plan might take.
  bool doubts_plan() const { return doubts_plan_; }
  // Adds the counts, and notes of what was skipped.
  void report(LoadResult& result) const;

 private:
  void receive(const Source& source, Converted converted);
  void finish();

  const LoadOptions& options_;
  bool is_guess_;
  std::shared_ptr<arrow::Schema> schema_;
  std::optional<Rejects> rejects_;
  Pass pass_;
  std::deque<Batch> ready_;
  bool has_ended_ = false;
  bool doubts_plan_ = false;

  int64_t good_rows_ = 0;
  int64_t bad_rows_ = 0;
  int64_t blank_rows_ = 0;
  int64_t repeated_headers_ = 0;
  std::map<std::string, std::string> words_for_null_;
  std::map<std::string, std::string> words_kept_;
};

}  // namespace bergy::ingest
