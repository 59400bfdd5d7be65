#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bergy/catalog.h"

// From users' files to a table. Errors name an option as the command spells it: `date_order` is
// `--date-order`.
namespace bergy {

enum class LoadMode : uint8_t { Append, Overwrite, Upsert };

// `Csv` has any separator. `Json` is an array of objects, or one object after another.
enum class InputFormat : uint8_t { Csv, Json, Parquet, Orc, Avro, Arrow };

enum class DateOrder : uint8_t { DayFirst, MonthFirst, YearFirst };

// How to read CSV and JSON. Whatever is left unset is detected for each file.
struct TextOptions {
  std::string encoding;  // As iconv names it.
  std::optional<char> delimiter;
  char quote = '"';  // 0 for none.
  // A quote inside quotes is written `\"`.
  std::optional<bool> backslash_escapes;

  // Lines count from 1.
  std::optional<int64_t> header_line;
  bool no_header = false;
  std::optional<int64_t> data_line;
  // Names for the columns in order, instead of the header's.
  std::vector<std::string> columns;
  // Rows to leave out at the end. Unless it is set, totals and remarks there are bad rows.
  std::optional<int64_t> skip_footer;
  bool keep_blank_rows = false;
  // A row with too few cells has nulls in its last columns, and is not a bad row.
  bool fill_short_rows = false;
  // Around text that is not quoted.
  bool keep_spaces = false;

  // Words that mean null in every column, unless they are quoted.
  std::vector<std::string> nulls;
  std::optional<char> decimal;  // '.' or ','.
  std::optional<DateOrder> date_order;
  // The first of the hundred years that two digits stand for.
  std::optional<int> years_from;
  // Of timestamps without an offset, such as "Europe/Paris".
  std::string timezone;
};

struct LoadOptions {
  LoadMode mode = LoadMode::Append;
  // Of an upsert; by default the table's identifier fields.
  std::vector<std::string> key;
  // For a new table. An existing one must be partitioned so already.
  std::vector<std::string> partition_by;
  // For a new table.
  Properties properties;
  // The types of new columns, by name, instead of the inferred ones.
  std::map<std::string, Type> types;
  // What to do with columns that the table lacks: add them, or leave them out.
  bool evolve = false;
  bool ignore_extra = false;
  // Drops digits beyond the microsecond where a column cannot hold them.
  bool truncate_nanos = false;
  // Reads and checks every row, and leaves the table alone.
  bool dry_run = false;
  // A local file that collects bad rows, which otherwise fail the load.
  std::string rejects;
  std::optional<InputFormat> input_format;
  TextOptions text;
  // In bytes, from one thread at a time.
  std::function<void(std::string_view stage, int64_t done, int64_t total)> progress;
};

struct LoadedFile {
  std::string name;
  // What was detected, such as "CSV, UTF-8, separated by ';', header on line 3".
  std::string description;
};

struct LoadResult {
  SnapshotPtr snapshot;  // Null when there was nothing to commit, and for a dry run.
  // In a dry run, whether it would be.
  bool created_table = false;
  int64_t loaded_rows = 0;
  int64_t updated_rows = 0;  // Of an upsert: the stored rows that the loaded ones replaced.
  int64_t rejected_rows = 0;
  // The table's columns that the files fill, and the names of the new ones among them.
  Schema schema;
  std::vector<std::string> new_columns;
  std::vector<LoadedFile> files;
  // Every judgement that a user should know of, such as skipped title rows, as sentences.
  std::vector<std::string> notes;
};

// Loads `files` into `table` in one commit, and creates the table if there is none. Each is a path,
// a folder, a glob, a URI, or "-" for standard input. A load that throws left the table as it was,
// unless the kind is `CommitUnknown`. Threads, memory and cancellation are the catalog's.
LoadResult load(Catalog catalog, const Identifier& table, const std::vector<std::string>& files,
                const LoadOptions& options = {});

// For options that arrive as text. Each throws `Usage`, naming the choices.
LoadMode parse_load_mode(std::string_view text);        // append, overwrite, upsert
InputFormat parse_input_format(std::string_view text);  // csv, tsv, json, jsonl, parquet...
DateOrder parse_date_order(std::string_view text);      // dmy, mdy, ymd

}  // namespace bergy
