#include "manifest/deletion_vector.h"

#include <optional>
#include <utility>

#include "base/compression.h"
#include "base/error.h"
#include "base/version.h"
#include "format/metadata_columns.h"
#include "manifest/byte_order.h"
#include "manifest/puffin.h"

namespace bergy {
namespace {

constexpr std::string_view kMagic = "\xD1\xD3\x39\x64";
constexpr size_t kLengthSize = 4;
constexpr size_t kChecksumSize = 4;

[[noreturn]] void damaged(std::string_view problem) {
  fail(ErrorKind::Corrupt, "the deletion vector is damaged: {}", problem);
}

// The library reads within bounds but trusts what it finds, so each 32-bit bitmap is checked first.
void validate_bitmaps(std::string_view bytes) {
  const auto count = load_integer<uint64_t>(bytes, std::endian::little);
  bytes.remove_prefix(sizeof count);
  std::optional<uint32_t> last_key;
  for (uint64_t i = 0; i < count; ++i) {
    const auto key = load_integer<uint32_t>(bytes, std::endian::little);
    bytes.remove_prefix(sizeof key);
    if (key > INT32_MAX || key <= last_key) damaged("its keys are negative or out of order");
    last_key = key;
    const size_t size =
        roaring::api::roaring_bitmap_portable_deserialize_size(bytes.data(), bytes.size());
    auto* bitmap = size == 0
                       ? nullptr
                       : roaring::api::roaring_bitmap_portable_deserialize_safe(bytes.data(), size);
    if (bitmap == nullptr) damaged("a bitmap is cut short or malformed");
    const char* reason = nullptr;
    const bool valid = roaring::api::roaring_bitmap_internal_validate(bitmap, &reason);
    roaring::api::roaring_bitmap_free(bitmap);
    if (!valid) damaged(reason);
    bytes.remove_prefix(size);
  }
  if (!bytes.empty()) damaged("bytes follow its last bitmap");
}

}  // namespace

std::string encode_deletion_vector(const PositionSet& positions) {
  if (!positions.isEmpty() && positions.maximum() > INT64_MAX) {
    fail(ErrorKind::InvalidArgument, "a deletion vector cannot hold a negative position");
  }
  PositionSet compact = positions;
  compact.runOptimize();
  compact.shrinkToFit();
  const size_t length = kMagic.size() + compact.getSizeInBytes();
  if (length > INT32_MAX) fail(ErrorKind::InvalidArgument, "a deletion vector cannot exceed 2 GiB");

  std::string blob;
  append_integer(blob, static_cast<uint32_t>(length), std::endian::big);
  blob += kMagic;
  blob.resize(kLengthSize + length);
  compact.write(blob.data() + kLengthSize + kMagic.size());
  append_integer(blob, crc32_of(std::string_view(blob).substr(kLengthSize)), std::endian::big);
  return blob;
}

PositionSet decode_deletion_vector(std::string_view blob) {
  const size_t length = load_integer<uint32_t>(blob, std::endian::big);
  if (kLengthSize + length + kChecksumSize != blob.size()) damaged("its length is wrong");
  const std::string_view body = blob.substr(kLengthSize, length);
  if (!body.starts_with(kMagic)) damaged("its magic number is wrong");
  if (load_integer<uint32_t>(blob.substr(kLengthSize + length), std::endian::big) !=
      crc32_of(body)) {
    damaged("it does not match its checksum");
  }
  const std::string_view bitmaps = body.substr(kMagic.size());
  validate_bitmaps(bitmaps);
  return PositionSet::readSafe(bitmaps.data(), bitmaps.size());
}

PositionSet read_deletion_vector(FileIO& io, const DataFile& vector) {
  return with_context({.file = vector.path}, [&] {
    if (!vector.content_offset || !vector.content_size_bytes) damaged("it has no offset or size");
    // Some writers record the size of the blob as the size of the file.
    const bool size_is_plausible =
        *vector.content_offset >= 0 && vector.size_bytes > 0 &&
        vector.size_bytes - *vector.content_offset >= *vector.content_size_bytes;
    const auto file =
        io.open(vector.path, size_is_plausible ? std::optional(vector.size_bytes) : std::nullopt);
    PositionSet positions = decode_deletion_vector(
        read_range(*file, *vector.content_offset, *vector.content_size_bytes));
    if (std::cmp_not_equal(positions.cardinality(), vector.record_count)) {
      damaged(format_text("it has {} positions, but its manifest says {}", positions.cardinality(),
                          vector.record_count));
    }
    return positions;
  });
}

std::vector<DataFile> write_deletion_vectors(FileIO& io, const std::string& location,
                                             std::span<const FileDeletes> deletes) {
  if (deletes.empty()) return {};
  PuffinWriter writer(io, location, {{"created-by", format_text("Bergy {}", version())}});
  for (const FileDeletes& file : deletes) {
    writer.add({.type = "deletion-vector-v1",
                .fields = {reserved::kPosition},
                .properties = {{"referenced-data-file", file.data_file},
                               {"cardinality", std::to_string(file.positions.cardinality())}}},
               encode_deletion_vector(file.positions));
  }
  const PuffinFooter footer = writer.finish();

  std::vector<DataFile> vectors;
  for (size_t i = 0; i < deletes.size(); ++i) {
    vectors.push_back({.content = FileContent::PositionDeletes,
                       .path = location,
                       .format = FileFormat::Puffin,
                       .spec_id = deletes[i].spec_id,
                       .partition = deletes[i].partition,
                       .record_count = static_cast<int64_t>(deletes[i].positions.cardinality()),
                       .size_bytes = footer.file_size_bytes,
                       .referenced_data_file = deletes[i].data_file,
                       .content_offset = footer.blobs[i].offset,
                       .content_size_bytes = footer.blobs[i].length});
  }
  return vectors;
}

}  // namespace bergy
