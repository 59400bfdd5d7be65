#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ingest/reading.h"
#include "ingest/rows.h"

namespace bergy::ingest {

struct Converted {
  Batch good;
  std::vector<BadRow> bad;  // In order.
  int64_t blank_rows = 0;
  int64_t repeated_headers = 0;
  std::map<std::string, std::string> words_for_null;
  std::map<std::string, std::string> words_kept;
  // Other types, conventions or another encoding might take one of the bad rows.
  bool depends_on_plan = false;
};

// `reading` is a file's, and `schema` that of its children. Unless bad rows are being collected,
// only the first is sure to be found.
Converted convert(Rows rows, const Reading& reading, const std::shared_ptr<arrow::Schema>& schema,
                  const Rules& rules);

}  // namespace bergy::ingest
