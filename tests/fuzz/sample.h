#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog_backend.h"
#include "fuzz/memory_file_io.h"
#include "manifest/table_context.h"

// The warehouse that sample.sql makes, in memory. It is the same in every run.
namespace bergy::fuzz {

// Of one of its tables or views: the latest metadata file.
std::string sample_location(std::string_view name);
// Each of these has a copy of the files to itself.
std::shared_ptr<MemoryFileIO> sample_storage();
TableContext sample_table(std::string_view name);
// The bytes of each file whose location holds `part` and ends in `suffix`.
std::vector<std::string> sample_files(std::string_view part, std::string_view suffix);

// An empty catalog on `io`, with one thread, seeded chance, and a clock that never really sleeps.
BackendOptions catalog_in_memory(std::shared_ptr<FileIO> io, uint64_t seed);

}  // namespace bergy::fuzz
