#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <arrow/io/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include "ingest/files/input.h"

namespace bergy::ingest {

// A file's bytes from its start, decompressed if its first bytes say that it is compressed.
class ByteStream {
 public:
  explicit ByteStream(const Input& input);
  ~ByteStream();

  // Fills `out` unless the file ends first. Throws `Corrupt` for one that was cut short.
  size_t read(std::span<char> out);
  // The same, adding to `out`.
  size_t append_to(std::string& out, size_t size);

  // How far into the file as it is stored.
  int64_t position() const;
  // Empty for none.
  std::string_view compression() const { return compression_; }

 private:
  std::string_view compression_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::InputStream> stored_;
  std::shared_ptr<arrow::io::InputStream> plain_;
};

}  // namespace bergy::ingest
