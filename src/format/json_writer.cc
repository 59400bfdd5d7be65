#include "format/json_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "base/error.h"
#include "format/json_reader.h"

namespace bergy {
namespace {

bool needs_escape(char c) { return static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\'; }

// Eight bytes at a time. Subtracting borrows from the top bit of a byte that is too small.
bool any_needs_escape(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const auto below = [](uint64_t word, uint64_t limit) { return (word - (kOnes * limit)) & ~word; };
  uint64_t found = 0;
  for (; text.size() >= sizeof(uint64_t); text.remove_prefix(sizeof(uint64_t))) {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    found |= below(word, 0x20) | below(word ^ (kOnes * '"'), 1) | below(word ^ (kOnes * '\\'), 1);
  }
  return (found & (kOnes * 0x80)) != 0 || std::ranges::any_of(text, needs_escape);
}

void append_escaped(std::string_view text, std::string& out) {
  for (const char& c : text) {
    if (!needs_escape(c)) {
      out += c;
    } else if (c == '"' || c == '\\') {
      out += {'\\', c};
    } else if (c == '\n') {
      out += "\\n";
    } else {
      out += "\\u00" + to_hex({&c, 1});
    }
  }
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  after_value_ = false;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  separate();
  out_ += '"';
  if (any_needs_escape(text)) {
    append_escaped(text, out_);
  } else {
    out_ += text;
  }
  out_ += '"';
}

void JsonWriter::value(int64_t number) {
  std::array<char, 20> digits{};
  raw({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

void JsonWriter::value(const Properties& properties) {
  object([&] {
    for (const auto& [name, text] : properties) member(name, text);
  });
}

void JsonWriter::raw(std::string_view json) {
  separate();
  out_ += json;
}

void JsonWriter::members(const UnknownFields& fields) {
  for (const auto& [name, json] : fields) key(name).raw(json);
}

std::string JsonWriter::finish() {
  if (!is_utf8(out_)) {
    fail(ErrorKind::InvalidArgument, "a name, comment, default or property is not valid UTF-8");
  }
  return std::move(out_);
}

void JsonWriter::separate() {
  if (after_value_) out_ += ',';
  after_value_ = true;
}

void JsonWriter::open(char bracket) {
  if (++depth_ > kMaxJsonDepth) fail(ErrorKind::InvalidArgument, "a type is nested too deeply");
  separate();
  out_ += bracket;
  after_value_ = false;
}

void JsonWriter::close(char bracket) {
  --depth_;
  out_ += bracket;
  after_value_ = true;
}

}  // namespace bergy
