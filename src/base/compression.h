#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bergy {

enum class Codec {
  None,
  Deflate,  // Raw, without a header.
  Gzip,
  Snappy,  // One raw block.
  Zstd,
};

std::string compress(Codec codec, std::string_view bytes, std::optional<int> level = {});

// The result lies in `scratch`, or is `bytes` itself for `None`. A reused `scratch` is not
// allocated again. Throws `Corrupt`.
std::string_view decompress(Codec codec, std::string_view bytes, std::string& scratch);

// The CRC-32 of gzip and zip.
uint32_t crc32_of(std::string_view bytes);

}  // namespace bergy
