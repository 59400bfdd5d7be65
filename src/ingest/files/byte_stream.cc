#include "ingest/files/byte_stream.h"

#include <arrow/io/buffered.h>
#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>

#include "data/arrow_file.h"
#include "data/arrow_status.h"

namespace bergy::ingest {
namespace {

constexpr int64_t kStoredReadBytes = 1 << 20;

struct Compression {
  std::string_view name;
  arrow::Compression::type codec = arrow::Compression::UNCOMPRESSED;
};

Compression compression_of(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return {"gzip", arrow::Compression::GZIP};
  // The second is a frame to be skipped, which parallel compressors put first.
  if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18")) {
    return {"zstd", arrow::Compression::ZSTD};
  }
  if (start.starts_with("\x04\x22\x4d\x18")) return {"lz4", arrow::Compression::LZ4_FRAME};
  if (start.starts_with("BZh") && start.ends_with("1AY&SY")) {
    return {"bzip2", arrow::Compression::BZ2};
  }
  return {};
}

}  // namespace

ByteStream::ByteStream(const Input& input) {
  std::unique_ptr<InputFile> file = input.open();
  std::string start(std::min<int64_t>(input.size, 10), '\0');
  if (!start.empty()) file->read_at(0, start);
  stored_ = plain_ = value_or_throw(
      arrow::io::RandomAccessFile::GetStream(as_arrow_file(std::move(file)), 0, input.size));

  const Compression compression = compression_of(start);
  compression_ = compression.name;
  if (compression_.empty()) return;
  codec_ = value_or_throw(arrow::util::Codec::Create(compression.codec));
  plain_ = value_or_throw(arrow::io::CompressedInputStream::Make(
      codec_.get(), value_or_throw(arrow::io::BufferedInputStream::Create(
                        kStoredReadBytes, arrow::default_memory_pool(), stored_))));
}

ByteStream::~ByteStream() = default;

size_t ByteStream::read(std::span<char> out) {
  return value_or_throw(plain_->Read(std::ssize(out), out.data()), ErrorKind::Corrupt);
}

size_t ByteStream::append_to(std::string& out, size_t size) {
  const size_t before = out.size();
  out.resize(before + size);
  const size_t count = read({out.data() + before, size});
  out.resize(before + count);
  return count;
}

int64_t ByteStream::position() const { return value_or_throw(stored_->Tell()); }

}  // namespace bergy::ingest
