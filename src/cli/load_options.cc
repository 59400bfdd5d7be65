#include "cli/load_options.h"

#include "base/error.h"
#include "format/quoting.h"
#include "sql/type_names.h"

namespace bergy::cli {
namespace {

using Receive = std::function<void(const std::string&)>;

CommandOption option(const std::string& name, std::string value_name, std::string help,
                     Receive receive, bool repeats = false) {
  const auto naming_option = [name, receive = std::move(receive)](const std::string& text) {
    try {
      receive(text);
    } catch (const Error& error) {
      throw Error(ErrorKind::Usage, name + ": " + error.message(), error.context());
    }
  };
  return {name, std::move(value_name), std::move(help), naming_option, repeats};
}

Receive into(auto& target, auto parse) {
  return [&target, parse](const std::string& text) { target = parse(text); };
}

Receive into(std::string& target) { return into(target, std::identity()); }

CommandOption flag(const std::string& name, std::string help, auto& target) {
  return {name, "", std::move(help), [&target](const std::string&) { target = true; }};
}

int parse_count(const std::string& text) {
  const std::optional<int64_t> number = parse_integer(text);
  if (number >= 0 && number <= INT32_MAX) return static_cast<int>(*number);
  fail(ErrorKind::Usage, "'{}' is not a whole number", text);
}

char parse_character(const std::string& text) {
  static const std::map<std::string, char> names = {
      {"tab", '\t'},      {"\\t", '\t'},  {"space", ' '}, {"comma", ','},
      {"semicolon", ';'}, {"point", '.'}, {"pipe", '|'},  {"none", '\0'}};
  if (const auto named = names.find(to_lower(text)); named != names.end()) return named->second;
  if (text.size() != 1) fail(ErrorKind::Usage, "'{}' is not one character", text);
  return text.front();
}

Receive names_into(std::vector<std::string>& names) {
  return [&names](const std::string& list) {
    std::vector<std::string> written;
    add_columns(written, list);
    for (const std::string& name : written) {
      std::string_view rest = name;
      const auto unquoted = is_name_quote(name.front()) ? take_quoted(rest) : std::nullopt;
      names.push_back(unquoted && rest.empty() ? *unquoted : name);
    }
  };
}

// Commas inside brackets, as in bucket(16, id), do not part two terms.
void add_terms(std::vector<std::string>& terms, std::string_view list) {
  std::vector<std::string> parts;
  add_columns(parts, list);
  bool is_open = false;
  for (const std::string& part : parts) {
    is_open ? void(terms.back() += ", " + part) : terms.push_back(part);
    is_open = std::ranges::count(terms.back(), '(') > std::ranges::count(terms.back(), ')');
  }
}

void add_type(std::map<std::string, Type>& types, const std::string& text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos) fail(ErrorKind::Usage, "'{}' is not COLUMN=TYPE", text);
  const sql::Source spelling{std::string_view(text).substr(equals + 1)};
  const sql::Tokens tokens = sql::Tokenizer(spelling).next_statement();
  sql::Cursor in(tokens);
  if (in.at_end()) fail(ErrorKind::Usage, "'{}' names no type", text);
  types[std::string(trim(text.substr(0, equals)))] = sql::parse_type(in);
  in.expect_end();
}

void add_property(Properties& properties, const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) fail(ErrorKind::Usage, "'{}' is not KEY=VALUE", text);
  properties[text.substr(0, equals)] = text.substr(equals + 1);
}

std::vector<CommandOption> table_options(LoadOptions& load) {
  return {
      option("--mode", "MODE", "append (the default), overwrite or upsert",
             into(load.mode, parse_load_mode)),
      option("--key", "A,B", "The key of an upsert; by default the table's own",
             names_into(load.key), true),
      option("--partition-by", "TERM", "For a new table, such as 'day(ts)' or 'bucket(16, id)'",
             std::bind_front(add_terms, std::ref(load.partition_by)), true),
      option("--table-property", "KEY=VALUE", "For a new table, such as format-version=3",
             std::bind_front(add_property, std::ref(load.properties)), true),
      option("--type", "COLUMN=TYPE", "The type of a column, such as 'total=decimal(12,2)'",
             std::bind_front(add_type, std::ref(load.types)), true),
      flag("--evolve", "Add the columns that the table lacks", load.evolve),
      flag("--ignore-extra", "Leave out the columns that the table lacks", load.ignore_extra),
      flag("--dry-run", "Check every row and show what was detected; change no table",
           load.dry_run),
      option("--rejects", "FILE", "Collect bad rows here, and load the others", into(load.rejects)),
      option("--input-format", "FORMAT", "csv, json, parquet, orc, avro or arrow",
             into(load.input_format, parse_input_format)),
      flag("--truncate-nanos", "Drop digits of a second that a column cannot hold",
           load.truncate_nanos),
  };
}

std::vector<CommandOption> text_options(TextOptions& text) {
  return {
      option("--encoding", "NAME", "Such as windows-1252, cp932 or utf-16", into(text.encoding)),
      option("--delimiter", "CHAR", "The separator, or tab or space",
             into(text.delimiter, parse_character)),
      option("--quote", "CHAR", "The quote, or none", into(text.quote, parse_character)),
      flag("--backslash-escapes", "A quote inside quotes is written \\\"", text.backslash_escapes),
      option("--header-line", "N", "The line that names the columns",
             into(text.header_line, parse_count)),
      flag("--no-header", "No line names the columns", text.no_header),
      option("--columns", "A,B", "Names for the columns, in order", names_into(text.columns), true),
      option("--data-line", "N", "The line of the first row", into(text.data_line, parse_count)),
      option("--skip-footer", "N", "Rows to leave out at the end",
             into(text.skip_footer, parse_count)),
      flag("--keep-blank-rows", "Load a row of empty cells as nulls", text.keep_blank_rows),
      flag("--fill-short-rows", "Load nulls for the cells that a row lacks at its end",
           text.fill_short_rows),
      flag("--keep-spaces", "Keep spaces around text that is not quoted", text.keep_spaces),
      option(
          "--null", "TEXT", "A word that means null in every column",
          [&text](const std::string& word) { text.nulls.push_back(word); }, true),
      option("--decimal", "MARK", "The decimal mark: point or comma",
             into(text.decimal, parse_character)),
      option("--date-order", "ORDER", "dmy, mdy or ymd", into(text.date_order, parse_date_order)),
      option("--years-from", "YEAR", "The first of the hundred years that two digits mean",
             into(text.years_from, parse_count)),
      option("--timezone", "ZONE", "Of times without an offset, such as Europe/Paris",
             into(text.timezone)),
  };
}

}  // namespace

std::vector<CommandOption> load_options(LoadCommand& command) {
  std::vector<CommandOption> options = table_options(command.options);
  options.append_range(text_options(command.options.text));
  return options;
}

}  // namespace bergy::cli
