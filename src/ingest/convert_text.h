#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/write/batches.h"
#include "ingest/reading.h"

namespace bergy::ingest {

// What converting some cells came across.
struct Findings {
  std::vector<Fault> faults;
  // Each column that had a word for null, with one of them.
  std::map<std::string, std::string> words_for_null;
  // The same for columns of text, where it stays.
  std::map<std::string, std::string> words_kept;
};

// An array of the reading's type, which is not nested. A cell that it cannot hold exactly is null
// there, and a fault.
ArrayPtr convert_text(std::span<const Cell> cells, const Reading& reading, const Rules& rules,
                      Findings& findings);

}  // namespace bergy::ingest
