#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "data/plain_parquet.h"
#include "sql/engine.h"

// DuckDB's own Parquet reader filters as it decodes and keeps strings in their dictionaries, which
// a scan function cannot. It reads a scan's files where it must give the rows that Bergy's would.
namespace bergy::sql {

// The setting that chooses a reader, and its values.
inline constexpr std::string_view kParquetReader = "bergy.parquet_reader";
enum class ReaderChoice : uint8_t { Automatic, Bergy, DuckDb };
ReaderChoice parse_reader_choice(std::string_view text);

// DuckDB 1.5.1 must do without these while it reads files. Its join filters pass below a LIMIT,
// and can be probed before they are built; the other two find rows again by their numbers.
inline constexpr std::string_view kUnsoundOnFiles =
    "join_filter_pushdown,late_materialization,top_n_window_elimination";

// What a connection has found out about a file, which holds while the file is not modified.
struct CheckedFile {
  int64_t modified = 0;
  int64_t size_bytes = 0;
  int64_t record_count = 0;
  std::map<int32_t, PlainColumn> columns;
  std::set<int> sound_leaves;
};
using CheckedFiles = std::map<std::string, CheckedFile>;

// `sql`, whose scans have their hints, with DuckDB's reader in the place of each that suits it.
// Nothing if none does.
std::optional<SqlText> read_directly(Engine& engine, const SqlText& sql, ReaderChoice choice,
                                     CheckedFiles& checked);

}  // namespace bergy::sql
