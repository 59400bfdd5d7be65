#pragma once

#include <iconv.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/runtime.h"
#include "format/json_reader.h"
#include "ingest/files/byte_stream.h"

namespace bergy::ingest {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

struct Encoding {
  std::string name = "UTF-8";
  // For a code page that was guessed: some words as it reads them, for the user to check.
  std::string example;
};

// Judges by the file's start, or by all of it. Throws `InvalidArgument` when it is uncertain.
Encoding detect_encoding(const Input& input, bool is_thorough, const Runtime& runtime);

// Turns bytes into UTF-8, a part at a time. A byte that the encoding lacks becomes one that UTF-8
// lacks, so that its row is refused.
class Decoder {
 public:
  // Throws `Usage` for a name that iconv does not know.
  explicit Decoder(const std::string& encoding);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { ::iconv_close(converter_); }

  // Leaves in `bytes` the start of a character whose end is yet to come.
  void decode(std::string& bytes, bool is_last, std::string& out);

 private:
  iconv_t converter_;
  size_t unit_bytes_ = 1;
};

// A file as UTF-8, without a byte order mark.
class TextStream {
 public:
  TextStream(const Input& input, const std::string& encoding);

  // Adds about `size` bytes to `out`.
  void append_to(std::string& out, size_t size);
  bool has_ended() const { return has_ended_; }
  int64_t position() const { return bytes_.position(); }

 private:
  ByteStream bytes_;
  std::unique_ptr<Decoder> decoder_;  // Null for UTF-8.
  std::string undecoded_;
  bool has_begun_ = false;
  bool has_ended_ = false;
};

}  // namespace bergy::ingest
