#include "sql/engine_error.h"

#include <simdjson.h>

#include "base/properties.h"

namespace bergy::sql {
namespace {

constexpr std::string_view kMessage = "exception_message";

Properties parse_report(std::string_view report) {
  const std::string json(report.substr(std::min(report.find("{\""), report.size())));
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  Properties members{{std::string(kMessage), std::string(report)}};
  if (parser.parse(json).get(object) != simdjson::SUCCESS) return members;
  for (const auto [key, value] : object) {
    std::string_view text;
    if (value.get(text) == simdjson::SUCCESS) members[std::string(key)] = text;
  }
  return members;
}

ErrorKind kind_of(std::string_view type, std::string_view message) {
  if (type == "IO" || type == "HTTP" || type == "Out of Memory") return ErrorKind::Io;
  if (type == "INTERRUPT") return ErrorKind::Cancelled;
  if (type == "INTERNAL" || type == "FATAL") return ErrorKind::Internal;
  if (type == "Not implemented" || type == "Missing Extension") return ErrorKind::Unsupported;
  if (type == "Catalog" && message.contains("does not exist")) return ErrorKind::NotFound;
  return ErrorKind::InvalidArgument;
}

size_t byte_offset(std::string_view text, size_t characters) {
  for (size_t i = 0; i < text.size(); ++i) {
    const bool starts_character = (static_cast<unsigned char>(text[i]) & 0xC0U) != 0x80;
    if (starts_character && characters-- == 0) return i;
  }
  return text.size();
}

const SqlText::Origin* find_origin(const Properties& report, const SqlText& sql) {
  const auto position = parse_integer(text_property(report, "position"));
  if (!position || *position < 0) return nullptr;
  const auto number = static_cast<size_t>(*position);
  // The grammar counts characters, and everything after it counts bytes.
  const bool in_characters = text_property(report, "error_subtype") == "SYNTAX_ERROR";
  return sql.origin(in_characters ? byte_offset(sql.text(), number) : number);
}

std::optional<std::string> missing_column(const Properties& report, std::string_view message) {
  if (text_property(report, "error_subtype") == "COLUMN_NOT_FOUND") {
    return text_property(report, "name");
  }
  constexpr std::string_view kLead = "does not have a column named \"";
  const size_t lead = message.find(kLead);
  if (lead == std::string_view::npos) return std::nullopt;
  const std::string_view rest = message.substr(lead + kLead.size());
  return std::string(rest.substr(0, rest.find('"')));
}

Error missing_column_error(const std::string& name, const Properties& report,
                           std::span<const std::string> columns) {
  std::vector<std::string> candidates(columns.begin(), columns.end());
  for (const std::string& candidate : split(text_property(report, "candidates"), ',')) {
    candidates.push_back(candidate.substr(candidate.rfind('.') + 1));
  }
  std::erase(candidates, name);
  std::erase(candidates, "");
  return {ErrorKind::NotFound,
          format_text("there is no column '{}' here", name),
          {.hint = suggest_nearest(name, candidates)}};
}

}  // namespace

Error translate_error(std::string_view report_text, const SqlText& sql,
                      std::span<const std::string> columns) {
  const Properties report = parse_report(report_text);
  const std::string text = text_property(report, kMessage);
  const size_t first_line = std::min(text.find('\n'), text.size());
  std::string message = text.substr(0, first_line);
  const SqlText::Origin* origin = find_origin(report, sql);
  if (origin != nullptr && !origin->column.empty()) {
    message = format_text("a value does not fit the column '{}': {}", origin->column,
                          message.substr(0, message.rfind(" when casting from source column")));
  }
  const auto column = missing_column(report, message);
  const Error error =
      column ? missing_column_error(*column, report, columns)
             : Error(kind_of(text_property(report, "exception_type"), message), message,
                     {.hint = std::string(trim(std::string_view(text).substr(first_line)))});
  return origin == nullptr ? error : located(error, origin->place);
}

}  // namespace bergy::sql
