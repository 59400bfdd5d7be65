#pragma once

#include <string>
#include <vector>

#include "format/data_file.h"
#include "manifest/table_context.h"

namespace bergy {

// Describes Parquet, ORC or Avro files that were written without Iceberg as data files of the
// table's current spec, in order of path. Nothing is written. `location` is a folder or one file;
// names that start with `.` or `_` are skipped, and so are files without rows.
//
// Columns are found through the table's name mapping. Partition values come from Hive's folders,
// `region=eu`; only files whose values equal all of `partition_filter` are taken.
//
// Refuses by name a file whose types or field ids disagree with the table or that lacks a required
// column, and a spec with a transform other than identity.
std::vector<DataFile> describe_files(const TableContext& table, const std::string& location,
                                     FileFormat format, const Properties& partition_filter);

// The same for one folder, which may be empty or missing. `values` give its partition, by column.
std::vector<DataFile> describe_partition(const TableContext& table, const std::string& folder,
                                         FileFormat format, const Properties& values);

}  // namespace bergy
