#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "ingest/source.h"
#include "ingest/text/csv_sample.h"

namespace bergy::ingest {

// Where the table lies in a CSV file.
struct CsvLayout {
  Dialect dialect;
  int64_t header_line = 0;  // 0 for none.
  int64_t data_line = 1;
  std::vector<std::string> header;  // As written.
  std::vector<std::string> names;
  std::set<std::string> unnamed;
  // Rows may end in a separator that the header lacks. Cells beyond `names` must be empty.
  int width = 0;
  // Quotes then say nothing, so `""` is null.
  bool is_all_quoted = false;
  std::vector<std::string> notes;
};

// `sample` has a row. Throws `InvalidArgument` where the header is missing or unclear.
CsvLayout find_layout(const CsvSample& sample, const SourceOptions& options);

}  // namespace bergy::ingest
