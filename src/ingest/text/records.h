#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/rows.h"
#include "ingest/text/encoding.h"

// Cutting text into records: the lines, or runs of lines, that each hold a row.
namespace bergy::ingest {

// Beyond this, a CSV quote is taken to be unclosed. A record several times as long is refused.
inline constexpr size_t kMostRecordBytes = 32 << 20;

enum class Flaw : uint8_t { None, Unclosed, TextAfterQuote };

struct Record {
  uint32_t start = 0;
  uint32_t size = 0;  // Without the line end.
  int64_t line = 0;
  Flaw flaw = Flaw::None;
  bool has_quotes = false;
};

// A place in a text.
struct Place {
  size_t offset = 0;
  int64_t line = 1;
};

struct Records {
  std::string text;
  std::vector<Record> records;

  std::string_view text_of(const Record& record) const {
    return {text.data() + record.start, record.size};
  }
};

// Finds the record at `place`, and moves past it. False if there is none, or unless `is_whole`, if
// it may go on beyond the text; then it is asked again with more.
using RecordScanner =
    std::function<bool(const std::string& text, bool is_whole, Place& place, Record& record)>;

// Where the line at `offset` ends, which is at LF, CR or the end of the text.
size_t end_of_line(const std::string& text, size_t offset);
// Moves `place` to `end`, and over the line end there. False if that is not all in the text yet.
bool pass_line_end(const std::string& text, bool is_whole, size_t end, Place& place);

int64_t count_line_ends(std::string_view text);

struct CutOptions {
  size_t piece_bytes = 0;
  size_t most_records = 0;
  // The last piece has at least so many records for which `counts` holds, if the file has.
  size_t final_records = 0;
  std::function<bool(std::string_view)> counts;
};

using RecordParser = std::function<Rows(const Records& records, bool is_last)>;

Cutter cut_records(const Input& input, const std::string& encoding, RecordScanner scan,
                   CutOptions options, RecordParser parse);

// For a row that `is_utf8` refuses.
Problem encoding_problem(const std::string& encoding);

}  // namespace bergy::ingest
