#include "manifest/puffin.h"

#include <utility>

#include <nlohmann/json.hpp>

#include "base/compression.h"
#include "base/error.h"
#include "base/expansion.h"
#include "format/json_reader.h"
#include "manifest/byte_order.h"

namespace bergy {
namespace {

constexpr std::string_view kMagic = "PFA1";
constexpr int64_t kMagicSize = 4;
constexpr int64_t kTrailerSize = 12;  // The payload's size, the flags and the magic.
constexpr uint32_t kCompressedFooter = 1;

Codec parse_codec(std::string_view name) {
  if (name.empty()) return Codec::None;
  if (name == "zstd") return Codec::Zstd;
  fail(ErrorKind::Unsupported, "the Puffin codec '{}' is not supported; zstd is", name);
}

PuffinBlob read_blob(const Json& json) {
  return {.type = json["type"].text(),
          .fields = json["fields"].map(&Json::int32),
          .snapshot_id = json["snapshot-id"].int64(),
          .sequence_number = json["sequence-number"].int64(),
          .offset = json["offset"].int64(),
          .length = json["length"].int64(),
          .codec = json.optional("compression-codec", &Json::text).value_or(""),
          .properties = json.optional_properties("properties")};
}

PuffinFooter parse_payload(std::string_view payload) {
  if (!trim(payload).starts_with('{')) {
    fail(ErrorKind::Corrupt, "the Puffin footer is not a JSON object");
  }
  return read_json(payload, [](const Json& json) {
    return PuffinFooter{.blobs = json["blobs"].map(read_blob),
                        .properties = json.optional_properties("properties")};
  });
}

std::string print_payload(const PuffinFooter& footer) {
  using Json = nlohmann::ordered_json;
  Json blobs = Json::array();
  for (const PuffinBlob& blob : footer.blobs) {
    Json& json = blobs.emplace_back(Json::object());
    json["type"] = blob.type;
    json["fields"] = blob.fields;
    json["snapshot-id"] = blob.snapshot_id;
    json["sequence-number"] = blob.sequence_number;
    json["offset"] = blob.offset;
    json["length"] = blob.length;
    if (!blob.codec.empty()) json["compression-codec"] = blob.codec;
    for (const auto& [key, value] : blob.properties) json["properties"][key] = value;
  }
  Json json = Json::object();
  json["blobs"] = std::move(blobs);
  for (const auto& [key, value] : footer.properties) json["properties"][key] = value;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

PuffinFooter read_footer(InputFile& file) {
  const int64_t size = file.size();
  const bool fits = size >= (2 * kMagicSize) + kTrailerSize;
  const std::string trailer = fits ? read_range(file, size - kTrailerSize, kTrailerSize) : "";
  if (!trailer.ends_with(kMagic))
    fail(ErrorKind::Corrupt, "the file does not end as a Puffin file");
  const auto payload_size = load_integer<uint32_t>(trailer, std::endian::little);
  const auto flags = load_integer<uint32_t>(trailer.substr(4), std::endian::little);
  if ((flags & ~kCompressedFooter) != 0) {
    fail(ErrorKind::Corrupt, "the Puffin footer has the unknown flags {:#x}", flags);
  }
  if (flags != 0)
    fail(ErrorKind::Unsupported, "Puffin footers compressed with LZ4 are not supported");

  const int64_t footer_size = kMagicSize + payload_size + kTrailerSize;
  const std::string bytes = read_range(file, size - footer_size, footer_size - kTrailerSize);
  if (!bytes.starts_with(kMagic)) fail(ErrorKind::Corrupt, "the Puffin footer's size is wrong");
  PuffinFooter footer = parse_payload(std::string_view(bytes).substr(kMagicSize));
  footer.size_bytes = footer_size;
  footer.file_size_bytes = size;
  return footer;
}

}  // namespace

std::string read_range(InputFile& file, int64_t offset, int64_t size) {
  if (offset < 0 || size < 0 || offset > file.size() || size > file.size() - offset) {
    fail(ErrorKind::Corrupt, "the file has {} bytes, and so no {} bytes at offset {}", file.size(),
         size, offset);
  }
  std::string bytes(size, '\0');
  file.read_at(offset, bytes);
  return bytes;
}

PuffinFooter read_puffin_footer(FileIO& io, const std::string& location) {
  return with_context({.file = location},
                      [&] { return read_footer(*io.open(location, std::nullopt)); });
}

std::string read_puffin_blob(FileIO& io, const std::string& location, const PuffinBlob& blob) {
  return with_context({.file = location}, [&] {
    const Codec codec = parse_codec(blob.codec);
    const std::string stored =
        read_range(*io.open(location, std::nullopt), blob.offset, blob.length);
    std::string scratch;
    return std::string(decompress(codec, stored, scratch));
  });
}

PuffinWriter::PuffinWriter(FileIO& io, const std::string& location, Properties properties)
    : file_(io.create(location)), footer_{.properties = std::move(properties)} {
  file_->write(kMagic);
}

void PuffinWriter::add(PuffinBlob blob, std::string_view bytes) {
  const std::string stored = compress(parse_codec(blob.codec), bytes);
  kBufferExpansion.check(ErrorKind::InvalidArgument, stored.size(), bytes.size());
  blob.offset = file_->position();
  blob.length = std::ssize(stored);
  file_->write(stored);
  footer_.blobs.push_back(std::move(blob));
}

PuffinFooter PuffinWriter::finish() {
  const std::string payload = print_payload(footer_);
  std::string bytes = std::string(kMagic) + payload;
  append_integer(bytes, static_cast<uint32_t>(payload.size()), std::endian::little);
  append_integer(bytes, uint32_t{0}, std::endian::little);
  bytes += kMagic;
  file_->write(bytes);
  footer_.size_bytes = std::ssize(bytes);
  footer_.file_size_bytes = file_->position();
  file_->close();
  return std::move(footer_);
}

}  // namespace bergy
