#pragma once

#include "table/write.h"

// Commits of files that were written elsewhere. They are never removed when the commit fails.
namespace bergy {

WriteResult change_files(PendingTable& table, FileChange files, const WriteOptions& options);

WriteResult rewrite_files(PendingTable& table, std::vector<DataFile> removed,
                          std::vector<DataFile> added, const WriteOptions& options);

WriteResult add_files(PendingTable& table, const AddFilesOptions& options);

// The action that gives a table a name mapping unless it has one.
TableUpdates ensure_name_mapping(Attempt& attempt);

}  // namespace bergy
