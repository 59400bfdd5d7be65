#include "ingest/rejects.h"

#include <filesystem>

#include "base/uuid.h"
#include "format/json_writer.h"
#include "format/quoting.h"
#include "ingest/text/encoding.h"
#include "ingest/text/formula.h"

namespace bergy::ingest {
namespace {

namespace fs = std::filesystem;

// With U+FFFD for what is not UTF-8.
std::string repaired(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const int length = std::countl_one(static_cast<unsigned char>(text.front()));
    const std::string_view character = text.substr(0, std::max(1, length));
    const bool is_valid = is_utf8(character);
    out += is_valid ? character : "\ufffd";
    text.remove_prefix(is_valid ? character.size() : 1);
  }
  return out;
}

std::string to_cell(std::string_view text) {
  return quote((starts_formula(text) ? "'" : "") + repaired(text), '"');
}

}  // namespace

Rejects::Rejects(std::string path, std::span<const Input> inputs, Random& random)
    : path_(std::move(path)),
      is_json_(to_lower(fs::path(path_).extension().string()).contains("json")) {
  std::error_code unknown;
  for (const Input& input : inputs) {
    if (!fs::equivalent(input.name, path_, unknown)) continue;
    throw Error(ErrorKind::Usage, format_text("'{}' is one of the files to load", path_),
                {.hint = "Give --rejects another name."});
  }
  const fs::file_status status = fs::status(path_, unknown);
  if (path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/") ||
      (fs::exists(status) && !fs::is_regular_file(status))) {
    out_.open(path_, std::ios::binary | std::ios::app);
  } else {
    draft_ = path_ + "." + random_uuid(random);
    out_.open(draft_, std::ios::binary);
  }
  if (!is_json_) out_ << "file,line,column,reason,row\n";
  check_written();
}

Rejects::~Rejects() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void Rejects::add(const std::string& file, const BadRow& row) {
  const Problem& problem = row.problem;
  if (is_json_) {
    JsonWriter json;
    json.object([&] {
      json.member("file", repaired(file));
      json.member("line", row.line);
      json.member("column", repaired(problem.column));
      json.member("reason", repaired(problem.reason));
      json.member("row", repaired(row.text));
    });
    out_ << json.finish() << '\n';
  } else {
    out_ << format_text("{},{},{},{},{}\n", to_cell(file), row.line, to_cell(problem.column),
                        to_cell(problem.reason), to_cell(row.text));
  }
  check_written();
}

void Rejects::publish() {
  out_.close();
  if (out_ && !draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) {
    out_.setstate(std::ios::failbit);
  }
  check_written();
}

void Rejects::check_written() const {
  if (out_) return;
  fail(ErrorKind::Io, "cannot write the bad rows to '{}': {}", path_,
       std::generic_category().message(errno));
}

}  // namespace bergy::ingest
