#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/text/records.h"

// Arrow's parser splits records into cells. It knows no line numbers, takes any stray quote, and
// treats a backslash as an escape everywhere or nowhere, so records are found and tidied here.
namespace bergy::ingest {

// Stands in where a file has one column.
inline constexpr char kNoDelimiter = '\x1f';

struct Dialect {
  char delimiter = ',';
  char quote = '"';  // 0 for none.
  bool backslash_escapes = false;

  // A `RecordScanner`. A record with a flaw is its first line alone.
  bool operator()(const std::string& text, bool is_whole, Place& place, Record& record) const;

  // Nothing but spaces and separators.
  bool is_blank(std::string_view record) const;
};

struct RawCell {
  std::string_view text;
  bool is_quoted = false;
};

// Records without flaws, as columns.
class CsvTable {
 public:
  struct Ragged {
    size_t index = 0;  // Among the records given.
    int cells = 0;
  };

  // Without `width`, it is that of the first record. Each of `to_fill`, which are in order, gets
  // empty cells up to it.
  CsvTable(const Dialect& dialect, const Records& text, std::span<const Record> records,
           int width = -1, std::span<const Ragged> to_fill = {});
  ~CsvTable();

  int width() const;
  // The records that were left out for having another width, in order.
  const std::vector<Ragged>& ragged() const { return ragged_; }
  // Replaces what `cells` held. They borrow from this table.
  void read_column(int column, std::vector<RawCell>& cells) const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::vector<Ragged> ragged_;
  bool has_nul_ = false;
};

}  // namespace bergy::ingest
