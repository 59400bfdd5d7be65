#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/arrow_status.h"

// Rows as a file has them, before they have the table's columns and types.
namespace bergy::ingest {

enum class CellKind : uint8_t {
  Absent,  // The row does not mention the column.
  Null,
  Text,  // Of a CSV file: any type may be meant.
  // Of JSON. An object or an array is its JSON text.
  String,
  Number,
  Boolean,
  Object,
  Array,
};

// Borrows its text.
class Cell {
 public:
  Cell() = default;
  explicit Cell(CellKind kind, std::string_view text = {})
      : data_(text.data()), size_(static_cast<uint32_t>(text.size())), kind_(kind) {}

  CellKind kind() const { return kind_; }
  std::string_view text() const { return {data_, size_}; }
  bool has_value() const { return kind_ > CellKind::Null; }

 private:
  const char* data_ = nullptr;
  uint32_t size_ = 0;
  CellKind kind_ = CellKind::Absent;
};

struct CellColumn {
  std::string name;
  std::vector<Cell> cells;
};

// What is wrong with a row.
struct Problem {
  std::string reason;
  std::string hint;
  std::string column;  // Dotted. Empty for the row as a whole.
};

// A problem with one of several rows or cells.
struct Fault {
  size_t row = 0;
  Problem problem;
};

struct BadRow {
  int64_t line = 0;  // In a file without lines, the row's number.
  std::string text;
  Problem problem;
};

struct Rows {
  // For each row, where it starts. Files without lines count rows from 1.
  std::vector<int64_t> lines;
  // For each row of a text file, the whole of it.
  std::vector<std::string_view> texts;
  std::vector<CellColumn> columns;
  Batch typed;  // The columns of a file that has types; else null.

  // These are not among the rows.
  std::vector<BadRow> bad;
  int64_t blank_rows = 0;
  int64_t repeated_headers = 0;
  bool has_bad_encoding = false;

  std::vector<std::shared_ptr<const void>> borrowed_from;

  size_t size() const { return lines.size(); }
};

// Takes the rows that `faults` name out of a text file's rows. Each that has a reason becomes a bad
// row, by the first of its faults.
void drop_rows(Rows& rows, std::vector<Fault> faults);

// A part of a file. Cutting is quick and goes in order; parsing runs on any thread.
struct Piece {
  int64_t bytes_read = 0;  // Of the file as it is stored, up to the piece's end.
  bool is_last = false;
  std::move_only_function<Rows()> parse;
};

// Gives the pieces of one file, up to the last.
using Cutter = std::move_only_function<Piece()>;

// A user's text for a message: in quotes, short, and safe for a terminal.
std::string shown(std::string_view text);

// Without spaces of any kind around it.
std::string_view without_padding(std::string_view text);

}  // namespace bergy::ingest
