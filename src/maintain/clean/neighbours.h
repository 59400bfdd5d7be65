#pragma once

#include <span>
#include <string>
#include <vector>

#include "maintain/maintained_table.h"

// Whether anything else uses the table's files or folders.
namespace bergy {

// Its location, and the folders that its properties send files to.
std::vector<std::string> folders_of(const TableMetadata& table);

// Throws if another table or view of the catalog keeps files in, around or under `folder`, or if
// that cannot be told.
void refuse_shared_folder(MaintainedTable& table, const std::string& folder);

// Throws if the catalog has this same table under another name too, as after registering one of its
// metadata files. Tables that are hidden or damaged are passed over.
void refuse_twin(MaintainedTable& table);

// Takes out of `files` those that another table of the catalog has, as after adopting them or
// changing its `write.data.path`. Throws if that cannot be told.
void spare_files_of_others(MaintainedTable& table, std::vector<StoredFile>& files);

bool is_metadata_file(std::string_view location);

// Throws if one of `unreferenced` is the metadata of another table, or of a later version of this
// one that another catalog made.
void refuse_foreign_metadata(const MaintainedTable& table,
                             std::span<const StoredFile> unreferenced);

// The files in the table's metadata folder that were its own metadata before the oldest that its
// log still has.
std::vector<StoredFile> unlogged_metadata(const MaintainedTable& table, int64_t older_than_ms);

}  // namespace bergy
