#include "manifest/puffin.h"

#include <utility>

#include <nlohmann/json.hpp>

#include "base/compression.h"
#include "base/error.h"
#include "manifest/byte_order.h"

namespace bergy {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kMagic = "PFA1";
constexpr int64_t kMagicSize = 4;
constexpr int64_t kTrailerSize = 12;  // The payload's size, the flags and the magic.
constexpr uint32_t kCompressedFooter = 1;
constexpr int kMaxJsonDepth = 64;

Codec parse_codec(std::string_view name) {
  if (name.empty()) return Codec::None;
  if (name == "zstd") return Codec::Zstd;
  fail(ErrorKind::Unsupported, "the Puffin codec '{}' is not supported; zstd is", name);
}

[[noreturn]] void bad_member(const char* key) {
  fail(ErrorKind::Corrupt, "the Puffin footer's '{}' is missing or of the wrong type", key);
}

const Json& member(const Json& object, const char* key, bool (Json::*is_right)() const noexcept) {
  const auto found = object.find(key);
  if (found == object.end() || !((*found).*is_right)()) bad_member(key);
  return *found;
}

bool has(const Json& object, const char* key) {
  return object.contains(key) && !object[key].is_null();
}

Properties parse_properties(const Json& object) {
  Properties properties;
  if (!has(object, "properties")) return properties;
  for (const auto& [key, value] : member(object, "properties", &Json::is_object).items()) {
    if (!value.is_string()) bad_member("properties");
    properties[key] = value.get<std::string>();
  }
  return properties;
}

PuffinBlob parse_blob(const Json& json) {
  const auto number = [&](const char* key) {
    return member(json, key, &Json::is_number_integer).get<int64_t>();
  };
  const auto text = [&](const char* key) {
    return member(json, key, &Json::is_string).get<std::string>();
  };
  PuffinBlob blob{.type = text("type"),
                  .snapshot_id = number("snapshot-id"),
                  .sequence_number = number("sequence-number"),
                  .offset = number("offset"),
                  .length = number("length"),
                  .codec = has(json, "compression-codec") ? text("compression-codec") : "",
                  .properties = parse_properties(json)};
  for (const Json& id : member(json, "fields", &Json::is_array)) {
    if (!id.is_number_integer() || !std::in_range<int32_t>(id.get<int64_t>())) bad_member("fields");
    blob.fields.push_back(id.get<int32_t>());
  }
  return blob;
}

PuffinFooter parse_payload(std::string_view payload) {
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxJsonDepth) fail(ErrorKind::Corrupt, "the Puffin footer is nested too deeply");
    return true;
  };
  const Json json = Json::parse(payload, limit_depth, /*allow_exceptions=*/false);
  if (!json.is_object()) fail(ErrorKind::Corrupt, "the Puffin footer is not a JSON object");
  PuffinFooter footer{.properties = parse_properties(json)};
  for (const Json& blob : member(json, "blobs", &Json::is_array))
    footer.blobs.push_back(parse_blob(blob));
  return footer;
}

std::string print_payload(const PuffinFooter& footer) {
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
