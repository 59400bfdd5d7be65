#include "avro/container.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "avro/decoder.h"
#include "base/error.h"
#include "base/expansion.h"

namespace bergy::avro {
namespace {

constexpr std::string_view kMagic = "Obj\x01";
constexpr int64_t kSyncSize = 16;
constexpr int64_t kMaxVarintSize = 10;
// A manifest of the usual size takes one request.
constexpr int64_t kReadAhead = int64_t{9} << 20;
constexpr size_t kBlockSize = size_t{64} << 10;

Codec parse_codec(std::string_view name) {
  if (name == "null") return Codec::None;
  if (name == "deflate") return Codec::Deflate;
  if (name == "snappy") return Codec::Snappy;
  if (name == "zstandard") return Codec::Zstd;
  if (name == "bzip2" || name == "xz") {
    fail(ErrorKind::Unsupported,
         "the Avro codec {} is not supported; rewrite the file with deflate, snappy or zstandard",
         name);
  }
  fail(ErrorKind::Corrupt, "the Avro header names the unknown codec '{}'", percent_encode(name));
}

std::string_view codec_name(Codec codec) {
  switch (codec) {
    case Codec::None: return "null";
    case Codec::Deflate: return "deflate";
    case Codec::Snappy: return "snappy";
    case Codec::Zstd: return "zstandard";
    case Codec::Gzip: break;
  }
  fail(ErrorKind::Internal, "Avro blocks take raw deflate, not gzip");
}

// What follows a snappy block: the big-endian CRC of its plain bytes.
std::string snappy_trailer(std::string_view plain) {
  const uint32_t crc = crc32_of(plain);
  return {static_cast<char>(crc >> 24), static_cast<char>(crc >> 16), static_cast<char>(crc >> 8),
          static_cast<char>(crc)};
}

std::string_view decompress_block(Codec codec, std::string_view stored, std::string& scratch) {
  if (codec != Codec::Snappy) return decompress(codec, stored, scratch);
  const size_t size = stored.size() - std::min<size_t>(stored.size(), 4);
  const std::string_view plain = decompress(codec, stored.substr(0, size), scratch);
  if (stored.substr(size) != snappy_trailer(plain)) {
    fail(ErrorKind::Corrupt, "an Avro block does not match its checksum");
  }
  return plain;
}

}  // namespace

ContainerReader::ContainerReader(std::unique_ptr<InputFile> file)
    : file_(std::move(file)), size_(file_->size()) {
  read_header();
}

ContainerReader::ContainerReader(std::string_view bytes)
    : size_(std::ssize(bytes)), window_(bytes) {
  read_header();
}

// The next `size` bytes, or as many as the file has.
std::string_view ContainerReader::peek(int64_t size) {
  const int64_t left = size_ - position_;
  const int64_t held = std::ssize(window_);
  if (held < std::min(size, left)) {
    if (held != 0) std::memmove(buffer_.data(), window_.data(), held);
    const auto wanted = static_cast<size_t>(std::min(std::max(size, kReadAhead), left));
    buffer_.resize(held);
    buffer_.resize_and_overwrite(wanted, [wanted](char*, size_t) { return wanted; });
    window_ = std::string_view(buffer_).substr(0, held);
    file_->read_at(position_ + held, std::span(buffer_).subspan(held));
    window_ = buffer_;
  }
  return window_.substr(0, size);
}

std::string_view ContainerReader::take(int64_t size) {
  if (size < 0 || size > size_ - position_) {
    fail(ErrorKind::Corrupt, "the Avro file is cut short or damaged at byte {} of {}", position_,
         size_);
  }
  const std::string_view bytes = peek(size);
  window_.remove_prefix(size);
  position_ += size;
  return bytes;
}

int64_t ContainerReader::take_long() {
  const std::string_view bytes = peek(kMaxVarintSize);
  Decoder decoder(bytes);
  const int64_t value = decoder.read_long();
  take(static_cast<int64_t>(bytes.size() - decoder.remaining()));
  return value;
}

void ContainerReader::read_header() {
  if (peek(std::ssize(kMagic)) != kMagic) fail(ErrorKind::Corrupt, "the file is not an Avro file");
  take(std::ssize(kMagic));
  while (int64_t count = take_long()) {
    if (count < 0) take_long();  // The size of the run.
    for (; count != 0; count += count < 0 ? 1 : -1) {
      std::string key(take(take_long()));
      metadata_[std::move(key)] = take(take_long());
    }
  }
  sync_marker_ = take(kSyncSize);
  if (!metadata_.contains("avro.schema")) fail(ErrorKind::Corrupt, "the Avro header has no schema");
  codec_ = parse_codec(text_property(metadata_, "avro.codec", "null"));
}

std::optional<Block> ContainerReader::next_block() {
  if (position_ == size_) return std::nullopt;
  Block block{.offset = position_};
  block.count = take_long();
  const int64_t size = take_long();
  const std::string_view framed = take(size < 0 || size > size_ ? -1 : size + kSyncSize);
  if (block.count < 0 || !framed.ends_with(sync_marker_)) {
    fail(ErrorKind::Corrupt, "the Avro block at byte {} is damaged", block.offset);
  }
  block.bytes = decompress_block(codec_, framed.substr(0, size), scratch_);
  // Only records of no bytes can outnumber the bytes, and no writer gathers more of them than this.
  if (block.count > std::max<int64_t>(std::ssize(block.bytes), INT32_MAX)) {
    fail(ErrorKind::Corrupt, "the Avro block at byte {} cannot hold {} records", block.offset,
         block.count);
  }
  return block;
}

Compression compression_from(const Properties& properties, std::string_view prefix,
                             Compression fallback) {
  const std::string codec_key = std::string(prefix) + ".compression-codec";
  const std::string level_key = std::string(prefix) + ".compression-level";
  Compression compression = fallback;
  if (properties.contains(codec_key)) {
    const std::string name = to_lower(text_property(properties, codec_key));
    if (name == "gzip") {
      compression.codec = Codec::Deflate;
    } else if (name == "zstd") {
      compression.codec = Codec::Zstd;
    } else if (name == "snappy") {
      compression.codec = Codec::Snappy;
    } else if (name == "uncompressed") {
      compression.codec = Codec::None;
    } else {
      fail(ErrorKind::InvalidArgument, "{} is '{}', but must be gzip, zstd, snappy or uncompressed",
           codec_key, name);
    }
    if (compression.codec != fallback.codec) compression.level.reset();
  }
  if (properties.contains(level_key)) {
    const int64_t level = integer_property(properties, level_key, 0);
    compression.level = static_cast<int>(std::clamp<int64_t>(level, INT32_MIN, INT32_MAX));
  }
  return compression;
}

ContainerWriter::ContainerWriter(std::unique_ptr<OutputFile> file, const Node& schema,
                                 Properties metadata, Compression compression, Random& random)
    : file_(std::move(file)), compression_(compression) {
  while (std::ssize(sync_marker_) < kSyncSize) {
    const uint64_t word = random.next();
    sync_marker_.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  metadata["avro.schema"] = to_json(schema);
  metadata["avro.codec"] = codec_name(compression.codec);
  Encoder header;
  header.write_fixed(kMagic);
  header.write_items(metadata, [&](const auto& entry) {
    header.write_bytes(entry.first);
    header.write_bytes(entry.second);
  });
  header.write_fixed(sync_marker_);
  file_->write(header.bytes());
}

void ContainerWriter::end_record() {
  ++block_count_;
  if (block_.size() >= kBlockSize || block_count_ >= int64_t{kBlockSize}) write_block();
}

void ContainerWriter::write_block() {
  std::string stored = compress(compression_.codec, block_.bytes(), compression_.level);
  kBufferExpansion.check(ErrorKind::InvalidArgument, stored.size(), block_.size());
  plain_bytes_ += block_.size();
  if (compression_.codec == Codec::Snappy) stored += snappy_trailer(block_.bytes());
  last_ratio_ = static_cast<double>(stored.size() + 1) / static_cast<double>(block_.size() + 1);
  block_.truncate(0);
  block_.write_long(std::exchange(block_count_, 0));
  block_.write_bytes(stored);
  block_.write_fixed(sync_marker_);
  file_->write(block_.bytes());
  block_.truncate(0);
}

int64_t ContainerWriter::length() const {
  return file_->position() + static_cast<int64_t>(static_cast<double>(block_.size()) * last_ratio_);
}

int64_t ContainerWriter::close() {
  if (block_count_ != 0) write_block();
  const int64_t length = file_->position();
  file_->close();
  return length;
}

int64_t ContainerWriter::close_metadata() {
  if (block_count_ != 0) write_block();
  kMetadataExpansion.check(ErrorKind::InvalidArgument, file_->position(), plain_bytes_);
  return close();
}

}  // namespace bergy::avro
