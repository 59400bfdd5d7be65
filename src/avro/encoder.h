#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bergy::avro {

// Collects values in Avro's binary encoding. An array or a map is its count, unless that is 0, then
// its items, then 0. A union is the index of the branch, then its value.
class Encoder {
 public:
  std::string_view bytes() const { return bytes_; }
  size_t size() const { return bytes_.size(); }
  // Forgets all but the first `size` bytes.
  void truncate(size_t size) { bytes_.resize(size); }

  // Also an int.
  void write_long(int64_t value) {
    uint64_t raw = (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
    for (; raw >= 0x80; raw >>= 7) bytes_.push_back(static_cast<char>(raw | 0x80));
    bytes_.push_back(static_cast<char>(raw));
  }

  void write_bool(bool value) { bytes_.push_back(value ? 1 : 0); }
  void write_float(float value) { write_little_endian(std::bit_cast<uint32_t>(value)); }
  void write_double(double value) { write_little_endian(std::bit_cast<uint64_t>(value)); }
  void write_fixed(std::string_view bytes) { bytes_.append(bytes); }

  // Also a string.
  void write_bytes(std::string_view bytes) {
    write_long(std::ssize(bytes));
    write_fixed(bytes);
  }

  // The branch of a union of null and a value, in that order. Returns `present`.
  bool write_presence(bool present) {
    write_long(present ? 1 : 0);
    return present;
  }

  // A whole union of null and a number, or of null and bytes.
  void write_optional(std::optional<int64_t> value) {
    if (write_presence(value.has_value())) write_long(*value);
  }
  void write_optional(const std::optional<std::string>& bytes) {
    if (write_presence(bytes.has_value())) write_bytes(*bytes);
  }

  // A whole array or map, calling `write_item` with each of `items`.
  template <typename Items, typename WriteItem>
  void write_items(const Items& items, WriteItem&& write_item) {
    if (!items.empty()) write_long(std::ssize(items));
    for (const auto& item : items) write_item(item);
    write_long(0);
  }

 private:
  template <typename Word>
  void write_little_endian(Word word) {
    if (std::endian::native != std::endian::little) word = std::byteswap(word);
    bytes_.append(reinterpret_cast<const char*>(&word), sizeof word);
  }

  std::string bytes_;
};

}  // namespace bergy::avro
