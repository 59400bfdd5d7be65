#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "avro/encoder.h"
#include "avro/schema.h"
#include "base/compression.h"
#include "base/properties.h"
#include "base/runtime.h"
#include "io/file_io.h"

namespace bergy::avro {

// Records, decompressed, one after the other.
struct Block {
  int64_t count = 0;
  std::string_view bytes;
  int64_t offset = 0;  // Where the block starts in the file.
};

// Reads an Avro container file block by block. Throws `Corrupt`, or `Unsupported` for a codec that
// it lacks; the caller adds the file's name.
class ContainerReader {
 public:
  // Holds a few megabytes of the file at a time.
  explicit ContainerReader(std::unique_ptr<InputFile> file);
  // Borrows `bytes`.
  explicit ContainerReader(std::string_view bytes);
  ContainerReader(const ContainerReader&) = delete;
  ContainerReader& operator=(const ContainerReader&) = delete;

  const Properties& metadata() const { return metadata_; }
  // For `parse_schema`.
  std::string_view schema_json() const { return metadata_.find("avro.schema")->second; }
  int64_t file_size() const { return size_; }

  // Nothing after the last one. Its bytes last until the next call.
  std::optional<Block> next_block();

 private:
  void read_header();
  std::string_view peek(int64_t size);
  std::string_view take(int64_t size);
  int64_t take_long();

  std::unique_ptr<InputFile> file_;
  int64_t size_ = 0;
  int64_t position_ = 0;
  std::string_view window_;  // What is in memory of the file from `position_` on.
  std::string buffer_;
  std::string scratch_;
  Properties metadata_;
  Codec codec_ = Codec::None;
  std::string sync_marker_;
};

struct Compression {
  Codec codec = Codec::Deflate;
  std::optional<int> level;
};

// From the table properties `PREFIX.compression-codec` and `PREFIX.compression-level`, such as
// those of "write.avro", and `fallback` for what they leave open.
Compression compression_from(const Properties& properties, std::string_view prefix,
                             Compression fallback = {});

// Writes an Avro container file, which is removed unless `close` returns.
class ContainerWriter {
 public:
  // `random` gives the marker between blocks.
  ContainerWriter(std::unique_ptr<OutputFile> file, const Node& schema, Properties metadata,
                  Compression compression, Random& random);

  // Encode one record into this, then call `end_record`.
  Encoder& encoder() { return block_; }
  void end_record();

  // About how long the file would be if it were closed now.
  int64_t length() const;
  // Makes the file durable, and returns its length.
  int64_t close();
  // The same for a manifest or a list, whose readers limit how far the whole file expands.
  int64_t close_metadata();

 private:
  void write_block();

  std::unique_ptr<OutputFile> file_;
  Compression compression_;
  std::string sync_marker_;
  Encoder block_;
  int64_t block_count_ = 0;
  size_t plain_bytes_ = 0;
  double last_ratio_ = 1;  // Of compressed size to plain size.
};

}  // namespace bergy::avro
