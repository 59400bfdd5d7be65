#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bergy/load.h"
#include "ingest/text/csv_dialect.h"

namespace bergy::ingest {

struct SampleRow {
  int64_t line = 0;
  std::vector<std::string> cells;  // Without padding. None for a row with a flaw.
  bool is_all_quoted = false;
  bool follows_blank = false;

  int width() const { return static_cast<int>(cells.size()); }
  int filled() const;
};

// The first rows of a CSV file that are not blank, in the dialect that makes most sense of them.
struct CsvSample {
  Dialect dialect;
  std::vector<SampleRow> rows;
  int usual_width = 1;
  // The rows of that width.
  int usual_rows = 0;
  int flawed_rows = 0;
};

// `start` is the first of the file, or if `is_whole`, all. Throws where two separators do as well.
CsvSample sample_csv(const std::string& start, bool is_whole, const TextOptions& options);

// "','" or "tabs".
std::string describe_delimiter(char delimiter);

}  // namespace bergy::ingest
