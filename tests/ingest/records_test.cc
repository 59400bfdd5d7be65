#include <gmock/gmock.h>

#include "format/quoting.h"
#include "ingest/text/csv_dialect.h"
#include "ingest/text/records.h"

namespace bergy::ingest {
namespace {

Input input_of(const std::string& bytes) {
  return spool("test", [rest = std::string_view(bytes)](std::span<char> out) mutable {
    const size_t count = rest.copy(out.data(), out.size());
    rest.remove_prefix(count);
    return count;
  });
}

// Each row as its line and its two cells.
std::vector<std::string> read(const Input& input, const std::string& encoding, size_t piece_bytes) {
  std::vector<std::string> rows;
  const auto parse = [&](const Records& text, bool) {
    const CsvTable table(Dialect(), text, text.records, 2);
    std::vector<RawCell> first;
    std::vector<RawCell> second;
    table.read_column(0, first);
    table.read_column(1, second);
    for (size_t i = 0; i < first.size(); ++i) {
      rows.push_back(format_text("{}|{}|{}", text.records[i].line, first[i].text, second[i].text));
    }
    return Rows();
  };
  Cutter cut = cut_records(input, encoding, Dialect(),
                           {.piece_bytes = piece_bytes, .most_records = 5}, parse);
  for (bool is_last = false; !is_last;) {
    Piece piece = cut();
    piece.parse();
    is_last = piece.is_last;
  }
  return rows;
}

TEST(Records, AreTheSameWhereverTheFileIsCut) {
  const std::array<std::string, 8> parts = {"a", ",", "\"", "\n", "\r\n", "한", " ", {'\0'}};
  const std::array<std::string, 3> line_ends = {"\n", "\r\n", "\r"};
  std::mt19937 random(1);
  std::string file;
  std::vector<std::string> expected;
  for (int row = 0; row < 200; ++row) {
    std::string cell;
    for (int left = random() % 6; left > 0; --left) cell += parts[random() % parts.size()];
    expected.push_back(format_text("{}|{}\"|{}", count_line_ends(file) + 1, row, cell));
    file += format_text("{}\", {} {}", row, quote(cell, '"'), line_ends[random() % 3]);
  }
  const Input input = input_of(file);
  for (size_t piece_bytes = 3; piece_bytes < 70; ++piece_bytes) {
    ASSERT_EQ(read(input, "UTF-8", piece_bytes), expected) << piece_bytes;
  }
}

TEST(Records, KeepACharacterThatLiesAcrossTwoReads) {
  std::string file;
  std::vector<std::string> expected;
  for (int line = 1; line <= 9; ++line) {
    file += std::string("a\0,\0\x3d\xd8\x00\xde\n\0", 10);
    expected.push_back(format_text("{}|a|\U0001f600", line));
  }
  for (size_t piece_bytes = 3; piece_bytes < 12; ++piece_bytes) {
    ASSERT_EQ(read(input_of(file), "UTF-16LE", piece_bytes), expected) << piece_bytes;
  }
}

}  // namespace
}  // namespace bergy::ingest
