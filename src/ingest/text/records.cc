#include "ingest/text/records.h"

#include <cstring>

#include "base/error.h"

namespace bergy::ingest {
namespace {

class RecordCutter {
 public:
  RecordCutter(const Input& input, const std::string& encoding, RecordScanner scan,
               CutOptions options, RecordParser parse)
      : stream_(input, encoding),
        scan_(std::move(scan)),
        options_(std::move(options)),
        parse_(std::move(parse)) {}

  Piece next() {
    bool is_last = false;
    size_t count = 0;
    for (size_t wanted = options_.piece_bytes, most = options_.most_records; count == 0 && !is_last;
         wanted *= 2, most *= 2) {
      if (wanted > 8 * kMostRecordBytes) {
        fail(ErrorKind::Unsupported, "line {} starts a row of more than {} MB", place_.line,
             kMostRecordBytes >> 20);
      }
      if (held_.text.size() < wanted) stream_.append_to(held_.text, wanted - held_.text.size());
      is_last = scan_up_to(most);
      count = is_last ? held_.records.size() : count_before_final();
    }
    return {stream_.position(), is_last, [records = take(count), is_last, parse = parse_] {
              Rows rows = parse(*records, is_last);
              rows.borrowed_from.push_back(records);
              return rows;
            }};
  }

 private:
  // True at the end of the file.
  bool scan_up_to(size_t most_records) {
    while (held_.records.size() < most_records) {
      Record record;
      if (!scan_(held_.text, stream_.has_ended(), place_, record)) return stream_.has_ended();
      held_.records.push_back(record);
    }
    return false;
  }

  size_t count_before_final() const {
    size_t count = held_.records.size();
    for (size_t kept = 0; count > 0 && kept < options_.final_records; --count) {
      if (options_.counts(held_.text_of(held_.records[count - 1]))) ++kept;
    }
    return count;
  }

  std::shared_ptr<const Records> take(size_t count) {
    const auto taken = std::make_shared<Records>(std::exchange(held_, {}));
    const size_t end = count < taken->records.size() ? taken->records[count].start : place_.offset;
    held_.text.assign(taken->text, end);
    for (Record record : std::span(taken->records).subspan(count)) {
      record.start -= end;
      held_.records.push_back(record);
    }
    place_.offset -= end;
    taken->records.resize(count);
    return taken;
  }

  TextStream stream_;
  RecordScanner scan_;
  CutOptions options_;
  RecordParser parse_;
  Records held_;
  Place place_;  // After the last of them.
};

}  // namespace

size_t end_of_line(const std::string& text, size_t offset) {
  while (true) {
    offset += std::strcspn(text.c_str() + offset, "\r\n");
    if (offset == text.size() || text[offset] != '\0') return offset;
    ++offset;
  }
}

bool pass_line_end(const std::string& text, bool is_whole, size_t end, Place& place) {
  if (!is_whole && end + 1 >= text.size()) return false;
  const bool is_pair = end < text.size() && text[end] == '\r' && text[end + 1] == '\n';
  place.offset = std::min(text.size(), end + (is_pair ? 2 : 1));
  ++place.line;
  return true;
}

int64_t count_line_ends(std::string_view text) {
  int64_t count = std::ranges::count(text, '\n');
  for (size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (!text.substr(at).starts_with("\r\n")) ++count;
  }
  return count;
}

Cutter cut_records(const Input& input, const std::string& encoding, RecordScanner scan,
                   CutOptions options, RecordParser parse) {
  return
      [cutter = std::make_unique<RecordCutter>(input, encoding, std::move(scan), std::move(options),
                                               std::move(parse))] { return cutter->next(); };
}

Problem encoding_problem(const std::string& encoding) {
  return {format_text("the text is not valid {}", encoding), "Name its encoding with --encoding."};
}

}  // namespace bergy::ingest
