#include "base/compression.h"

#include <libdeflate.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/expansion.h"

namespace bergy {
namespace {

// Buffers grow with what the input really yields, never with what it claims, and stop here.
constexpr size_t kMaxOutput = size_t{1} << 31;
constexpr size_t kMinOutput = size_t{128} << 10;

template <auto release>
struct Release {
  void operator()(auto* context) const { release(context); }
};
template <typename Context, auto release>
using Owned = std::unique_ptr<Context, Release<release>>;

template <typename Context>
Context* allocated(Context* context) {
  if (context == nullptr) fail(ErrorKind::Internal, "no memory is left for a compression codec");
  return context;
}

// Keeps the bytes that `buffer` has, and leaves the new ones unset.
void resize_unset(std::string& buffer, size_t size) {
  buffer.resize_and_overwrite(size, [size](char*, size_t) { return size; });
}

void prepare_output(std::string& scratch, size_t input_size) {
  const size_t guess = std::clamp(input_size * 4, kMinOutput, kMaxOutput);
  scratch.clear();
  const size_t reused = std::min(scratch.capacity(), kBufferExpansion.most_for(input_size));
  resize_unset(scratch, std::max(reused, guess));
}

void grow_output(std::string& scratch, size_t input_size) {
  if (scratch.size() >= kMaxOutput) {
    fail(ErrorKind::Corrupt, "compressed data expands to more than 2 GiB");
  }
  kBufferExpansion.check(ErrorKind::Corrupt, input_size, scratch.size() + 1);
  resize_unset(scratch,
               std::min({scratch.size() * 2, kBufferExpansion.most_for(input_size), kMaxOutput}));
}

libdeflate_compressor* deflater(int level) {
  thread_local Owned<libdeflate_compressor, libdeflate_free_compressor> context;
  thread_local int context_level = 0;
  if (level < 0 || level > 12) {
    fail(ErrorKind::InvalidArgument, "gzip has the compression levels 0 to 12, not {}", level);
  }
  if (!context || context_level != level) {
    context.reset(allocated(libdeflate_alloc_compressor(level)));
    context_level = level;
  }
  return context.get();
}

std::string deflate(bool gzip, std::string_view bytes, std::optional<int> level) {
  // Java spells the default level as -1.
  libdeflate_compressor* context = deflater(level.value_or(-1) == -1 ? 6 : *level);
  std::string out;
  resize_unset(out, libdeflate_gzip_compress_bound(context, bytes.size()));
  const auto run = gzip ? libdeflate_gzip_compress : libdeflate_deflate_compress;
  out.resize(run(context, bytes.data(), bytes.size(), out.data(), out.size()));
  return out;
}

void inflate(bool gzip, std::string_view bytes, std::string& out) {
  thread_local const Owned<libdeflate_decompressor, libdeflate_free_decompressor> context(
      allocated(libdeflate_alloc_decompressor()));
  const auto run = gzip ? libdeflate_gzip_decompress_ex : libdeflate_deflate_decompress_ex;
  const size_t input_size = bytes.size();
  prepare_output(out, input_size);
  size_t size = 0;
  while (true) {
    size_t consumed = 0;
    size_t produced = 0;
    const libdeflate_result result =
        run(context.get(), bytes.data(), bytes.size(), out.data() + size, out.size() - size,
            &consumed, &produced);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
      grow_output(out, input_size);
      continue;
    }
    if (result != LIBDEFLATE_SUCCESS) {
      fail(ErrorKind::Corrupt, "{} data is damaged or cut short", gzip ? "gzip" : "deflate");
    }
    size += produced;
    bytes.remove_prefix(consumed);
    // Gzip may have further members. Some Avro writers leave part of a checksum after deflate.
    if (!gzip || bytes.empty()) break;
  }
  out.resize(size);
}

std::string compress_zstd(std::string_view bytes, std::optional<int> level) {
  thread_local const Owned<ZSTD_CCtx, ZSTD_freeCCtx> context(allocated(ZSTD_createCCtx()));
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel,
                         level.value_or(ZSTD_CLEVEL_DEFAULT));
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string out;
  resize_unset(out, ZSTD_compressBound(bytes.size()));
  const size_t size =
      ZSTD_compress2(context.get(), out.data(), out.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) {
    fail(ErrorKind::Internal, "zstd could not compress: {}", ZSTD_getErrorName(size));
  }
  out.resize(size);
  return out;
}

void decompress_zstd(std::string_view bytes, std::string& out) {
  thread_local const Owned<ZSTD_DCtx, ZSTD_freeDCtx> context(allocated(ZSTD_createDCtx()));
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  prepare_output(out, bytes.size());
  ZSTD_inBuffer input{.src = bytes.data(), .size = bytes.size()};
  size_t size = 0;
  while (true) {
    ZSTD_outBuffer output{.dst = out.data(), .size = out.size(), .pos = size};
    const size_t pending = ZSTD_decompressStream(context.get(), &output, &input);
    if (ZSTD_isError(pending) != 0) {
      fail(ErrorKind::Corrupt, "zstd data is damaged: {}", ZSTD_getErrorName(pending));
    }
    size = output.pos;
    const bool exhausted = input.pos == input.size;
    if (exhausted && pending == 0) break;
    if (size == out.size()) {
      grow_output(out, bytes.size());
    } else if (exhausted) {
      fail(ErrorKind::Corrupt, "zstd data is cut short");
    }
  }
  out.resize(size);
}

void decompress_snappy(std::string_view bytes, std::string& out) {
  constexpr size_t kMaxRatio = 22;  // The densest element is a copy of 64 bytes in 3.
  size_t size = 0;
  if (snappy::GetUncompressedLength(bytes.data(), bytes.size(), &size) &&
      size <= std::min(bytes.size() * kMaxRatio, kMaxOutput)) {
    out.clear();
    resize_unset(out, size);
    if (snappy::RawUncompress(bytes.data(), bytes.size(), out.data())) return;
  }
  fail(ErrorKind::Corrupt, "snappy data is damaged or cut short");
}

}  // namespace

std::string compress(Codec codec, std::string_view bytes, std::optional<int> level) {
  std::string out;
  switch (codec) {
    case Codec::None: out = bytes; break;
    case Codec::Deflate:
    case Codec::Gzip: out = deflate(codec == Codec::Gzip, bytes, level); break;
    case Codec::Snappy: snappy::Compress(bytes.data(), bytes.size(), &out); break;
    case Codec::Zstd: out = compress_zstd(bytes, level); break;
  }
  return out;
}

std::string_view decompress(Codec codec, std::string_view bytes, std::string& scratch) {
  switch (codec) {
    case Codec::None: return bytes;
    case Codec::Deflate:
    case Codec::Gzip: inflate(codec == Codec::Gzip, bytes, scratch); break;
    case Codec::Snappy: decompress_snappy(bytes, scratch); break;
    case Codec::Zstd: decompress_zstd(bytes, scratch); break;
  }
  return scratch;
}

uint32_t crc32_of(std::string_view bytes) {
  return libdeflate_crc32(0, bytes.data(), bytes.size());
}

}  // namespace bergy
