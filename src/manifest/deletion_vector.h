#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <roaring/roaring64map.hh>

#include "format/data_file.h"
#include "io/file_io.h"

namespace bergy {

// Positions of rows in one data file.
using PositionSet = roaring::Roaring64Map;

// A `deletion-vector-v1` blob: length, magic, bitmap and checksum. Decoding throws `Corrupt`.
std::string encode_deletion_vector(const PositionSet& positions);
PositionSet decode_deletion_vector(std::string_view blob);

// Reads by range, without the Puffin footer.
PositionSet read_deletion_vector(FileIO& io, const DataFile& vector);

// The deleted rows of one data file.
struct FileDeletes {
  std::string data_file;
  int32_t spec_id = 0;
  Partition partition;
  PositionSet positions;
};

// Writes one Puffin file, unless `deletes` is empty, and returns the manifest's description of each
// vector in it.
std::vector<DataFile> write_deletion_vectors(FileIO& io, const std::string& location,
                                             std::span<const FileDeletes> deletes);

}  // namespace bergy
