#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bergy/table.h"

// Reading and writing a table from many processes. One of them plans and commits; the others need
// only the table's storage. For compaction, see `Maintenance::plan_rewrite`.
namespace bergy {

// A handle that stays at `version` and commits nothing. It reaches storage as `table` does.
Table at_version(const Table& table, TableMetadata version);

// The scan's files in parts of about `target_bytes`, each as text. No file is cut in two.
std::vector<std::string> split_scan(const Scan& scan, int64_t target_bytes);
// The rows of one part, less the deleted ones. `scan` asks the same of the same snapshot as the one
// that was split. Its limit holds for each part.
std::shared_ptr<arrow::RecordBatchReader> read_split(const Scan& scan, std::string_view split);

// Writes data files for the handle's version, and commits nothing. Every call makes new names, so
// one that is repeated or lost disturbs no other. Refuses a row that does not match `where`, and
// columns that do not fit even when there are no rows.
std::vector<DataFile> write_files(const Table& table,
                                  const std::shared_ptr<arrow::RecordBatchReader>& rows,
                                  const Predicate& where = {});

std::string to_json(const DataFile& file);
DataFile parse_data_file(std::string_view json);

struct FileCommit {
  // As `Table::append`, `overwrite` and `overwrite_partitions`.
  enum class Mode : uint8_t { Append, Overwrite, OverwritePartitions };

  Mode mode = Mode::Append;
  // The rows that an overwrite replaces: what `write_files` was given.
  Predicate where;
  WriteOptions write;
};

// Commits what `write_files` made for this handle's version, as one snapshot. An overwrite throws
// `Conflict` if a rival has changed its rows since. The files stay, even when the commit fails.
WriteResult commit_files(Table& table, std::vector<DataFile> files, const FileCommit& commit = {});

}  // namespace bergy
