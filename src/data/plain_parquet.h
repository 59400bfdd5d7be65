#pragma once

#include <cstdint>
#include <map>

#include "format/data_file.h"
#include "io/file_io.h"

// What must be known of a Parquet file before another library may read it in Bergy's place.
namespace bergy {

struct PlainColumn {
  int leaf = 0;
  Type type;
  int64_t compressed_bytes = 0;
};

// By field id, the columns that leave a reader nothing to interpret: each is stored exactly as the
// specification stores its type, in common encodings and codecs, and has statistics that can be
// trusted. None unless the file is flat, has an id for every column, comes from a known writer and
// holds the rows that `file` says.
std::map<int32_t, PlainColumn> find_plain_columns(FileIO& io, const DataFile& file);

// Whether every page of the leaf has the checksum that was written with it, if one was.
bool has_sound_pages(FileIO& io, const DataFile& file, int leaf);

}  // namespace bergy
