#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/properties.h"
#include "io/file_io.h"

namespace bergy {

// What a Puffin file's footer says of one blob.
struct PuffinBlob {
  std::string type;
  std::vector<int32_t> fields;
  int64_t snapshot_id = -1;
  int64_t sequence_number = -1;
  int64_t offset = 0;
  int64_t length = 0;  // As stored.
  std::string codec;   // Empty for none, "zstd", or "lz4", which is refused as Java refuses it.
  Properties properties;

  bool operator==(const PuffinBlob&) const = default;
};

struct PuffinFooter {
  std::vector<PuffinBlob> blobs;
  Properties properties;
  int64_t size_bytes = 0;
  int64_t file_size_bytes = 0;

  bool operator==(const PuffinFooter&) const = default;
};

// These throw `Corrupt`, or `Unsupported` for LZ4.
PuffinFooter read_puffin_footer(FileIO& io, const std::string& location);
// Decompressed.
std::string read_puffin_blob(FileIO& io, const std::string& location, const PuffinBlob& blob);

// Leaves no file unless it finishes.
class PuffinWriter {
 public:
  PuffinWriter(FileIO& io, const std::string& location, Properties properties);

  // Compresses `bytes` as `blob.codec` says, and fills in the offset and the length.
  void add(PuffinBlob blob, std::string_view bytes);
  // Makes the file durable.
  PuffinFooter finish();

 private:
  std::unique_ptr<OutputFile> file_;
  PuffinFooter footer_;
};

// `size` bytes from `offset`. Throws `Corrupt`, before it allocates, if the file lacks them.
std::string read_range(InputFile& file, int64_t offset, int64_t size);

}  // namespace bergy
