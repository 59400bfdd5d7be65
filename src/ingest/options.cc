#include "ingest/options.h"

#include "base/error.h"
#include "ingest/text/encoding.h"

namespace bergy {
namespace {

template <typename T>
T parse_choice(std::string_view text, std::string_view what,
               std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (equals_ignoring_case(name, text)) return value;
    names.emplace_back(name);
  }
  fail(ErrorKind::Usage, "'{}' is not {}: choose from {}", text, what, join(names, ", "));
}

void require(bool condition, std::string_view message) {
  if (!condition) fail(ErrorKind::Usage, "{}", message);
}

bool can_mark_cells(char c) {
  return c != '\n' && c != '\r' && static_cast<unsigned char>(c) < 0x80;
}

}  // namespace

LoadMode parse_load_mode(std::string_view text) {
  using enum LoadMode;
  return parse_choice<LoadMode>(text, "a mode",
                                {{"append", Append}, {"overwrite", Overwrite}, {"upsert", Upsert}});
}

InputFormat parse_input_format(std::string_view text) {
  using enum InputFormat;
  return parse_choice<InputFormat>(text, "an input format",
                                   {{"csv", Csv},
                                    {"tsv", Csv},
                                    {"json", Json},
                                    {"jsonl", Json},
                                    {"ndjson", Json},
                                    {"parquet", Parquet},
                                    {"orc", Orc},
                                    {"avro", Avro},
                                    {"arrow", Arrow}});
}

DateOrder parse_date_order(std::string_view text) {
  using enum DateOrder;
  return parse_choice<DateOrder>(text, "an order of dates",
                                 {{"dmy", DayFirst}, {"mdy", MonthFirst}, {"ymd", YearFirst}});
}

void ingest::check_options(const LoadOptions& options) {
  const TextOptions& text = options.text;
  require(options.key.empty() || options.mode == LoadMode::Upsert, "--key needs --mode upsert");
  require(!options.evolve || !options.ignore_extra,
          "--evolve and --ignore-extra exclude each other");
  require(!text.no_header || !text.header_line, "--no-header and --header-line exclude each other");
  require(text.header_line.value_or(1) >= 1 && text.data_line.value_or(1) >= 1,
          "lines count from 1");
  require(text.skip_footer.value_or(0) >= 0, "--skip-footer cannot be negative");
  require(!text.decimal || text.decimal == '.' || text.decimal == ',',
          "--decimal is a point or a comma");
  require(!text.years_from || (text.years_from >= 1 && text.years_from <= 9900),
          "--years-from is a year from 1 to 9900");
  require(can_mark_cells(text.quote) && text.quote != ' ',
          "--quote is one visible ASCII character");
  require(!text.delimiter || (can_mark_cells(*text.delimiter) && text.delimiter != '\0' &&
                              text.delimiter != text.quote),
          "--delimiter is one ASCII character, other than the quote or a line end");
  if (!text.encoding.empty()) Decoder known(text.encoding);
}

}  // namespace bergy
