#include <cstring>

#include "ingest/source.h"
#include "ingest/text/json_cells.h"
#include "ingest/text/records.h"

namespace bergy::ingest {
namespace {

// Each key takes a cell in every row of a piece, however few have it.
constexpr size_t kMostRecords = 4096;
constexpr size_t kNowhere = std::string::npos;

// Just after the bracket that closes the one at `at`.
size_t end_of_value(const std::string& text, size_t at) {
  int64_t depth = 0;
  for (bool is_in_string = false; at < text.size(); ++at) {
    const char c = text[at];
    if (is_in_string) {
      if (c == '\\') ++at;
      is_in_string = c != '"';
    } else if (c == '"') {
      is_in_string = true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return at + 1;
    }
  }
  return kNowhere;
}

// A damaged line does not take its neighbours along.
bool scan_line(const std::string& text, bool is_whole, Place& place, Record& record) {
  if (place.offset == text.size()) return false;
  const size_t end = end_of_line(text, place.offset);
  record = {static_cast<uint32_t>(place.offset), static_cast<uint32_t>(end - place.offset),
            place.line};
  return pass_line_end(text, is_whole, end, place);
}

// Finds objects that lie in arrays, or one after another.
class ObjectScanner {
 public:
  bool operator()(const std::string& text, bool is_whole, Place& place, Record& record) {
    if (!skip_punctuation(text, is_whole, place)) {
      if (!is_whole || !std::exchange(is_in_array_, false)) return false;
      record = {static_cast<uint32_t>(place.offset), 0, place.line, Flaw::Unclosed};
      return true;
    }
    const size_t start = place.offset;
    const bool is_nested = text[start] == '{' || text[start] == '[';
    size_t end = is_nested ? end_of_value(text, start) : text.find_first_of(",]\r\n", start + 1);
    record = {.start = static_cast<uint32_t>(start), .line = place.line};
    if (end == kNowhere) {
      if (!is_whole) return false;
      // There is no telling where the next row starts.
      if (is_nested) record.flaw = Flaw::Unclosed;
      is_in_array_ = false;
      end = text.size();
    }
    record.size = static_cast<uint32_t>(end - start);
    place = {end, place.line + count_line_ends({text.data() + start, record.size})};
    return true;
  }

 private:
  // False at the end of the text.
  bool skip_punctuation(const std::string& text, bool is_whole, Place& place) {
    while (place.offset < text.size()) {
      const char c = text[place.offset];
      if (c == '\n' || c == '\r') {
        if (!pass_line_end(text, is_whole, place.offset, place)) return false;
        continue;
      }
      if (c == (is_in_array_ ? ']' : '[')) {
        is_in_array_ = !is_in_array_;
      } else if (c != ' ' && c != '\t' && c != ',') {
        return true;
      }
      ++place.offset;
    }
    return false;
  }

  bool is_in_array_ = false;
};

bool has_object_on_each_line(const std::string& start) {
  const size_t first = start.find_first_not_of(" \t\r\n");
  if (first == kNowhere || start[first] == '[') return false;
  // The first may be the damaged one, so two lines get a say.
  size_t at = first;
  for (int line = 0; line < 2 && at != kNowhere; ++line) {
    const size_t end = end_of_line(start, at);
    const size_t value_end = start[at] == '{' ? end_of_value(start, at) : kNowhere;
    if (value_end <= end && start.find_first_not_of(" \t", value_end) >= end) return true;
    at = start.find_first_not_of("\r\n", end);
  }
  return false;
}

Rows parse_objects(const Records& text, const std::string& encoding) {
  Rows rows;
  std::vector<Cell> objects;
  const bool is_all_valid = is_utf8(text.text);
  for (const Record& record : text.records) {
    const std::string_view json = text.text_of(record);
    if (record.flaw != Flaw::None) {
      rows.bad.push_back({record.line,
                          std::string(json),
                          {"a bracket is never closed", "The file may be cut short."}});
    } else if (!is_all_valid && !is_utf8(json)) {
      rows.has_bad_encoding = true;
      rows.bad.push_back({record.line, std::string(json), encoding_problem(encoding)});
    } else if (!without_padding(json).empty()) {
      rows.lines.push_back(record.line);
      rows.texts.push_back(json);
      objects.emplace_back(CellKind::Object, json);
    }
  }
  const auto members = std::make_shared<Members>(split_json(objects, CellKind::Object));
  rows.borrowed_from.push_back(members);
  auto columns = columns_by_key(*members);
  if (!columns) {
    fail(ErrorKind::Unsupported, "the objects have more than {} different keys", kMostJsonKeys);
  }
  rows.columns = std::move(*columns);
  drop_rows(rows, std::move(members->faults));
  return rows;
}

}  // namespace

Source open_json(const Input& input, const std::string& encoding, const std::string& start,
                 const SourceOptions& options) {
  const bool has_lines = has_object_on_each_line(start);
  const CutOptions cutting{.piece_bytes = options.piece_bytes(), .most_records = kMostRecords};
  return {.input = input,
          .description = format_text("{}, {}", has_lines ? "JSON Lines" : "JSON", encoding),
          .cut = [input, encoding, has_lines, cutting] {
            return cut_records(
                input, encoding, has_lines ? RecordScanner(scan_line) : ObjectScanner(), cutting,
                [encoding](const Records& text, bool) { return parse_objects(text, encoding); });
          }};
}

}  // namespace bergy::ingest
