#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "io/file_io.h"

namespace bergy {

// Whether the Parquet bloom filter at `offset` might hold any of the hashes. It reads 32 bytes for
// each, where Arrow reads the megabytes of the whole filter. Nothing for a filter of another form.
std::optional<bool> probe_bloom_filter(InputFile& file, int64_t offset,
                                       std::span<const uint64_t> hashes);

}  // namespace bergy
