#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "avro/schema.h"

namespace bergy::avro {

// Reads Avro's binary encoding from bytes that it borrows. Every read is checked, and throws
// `Corrupt` rather than leave them. Cheap to copy, which marks a place to come back to.
class Decoder {
 public:
  Decoder() = default;
  explicit Decoder(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  const char* position() const { return next_; }
  size_t remaining() const { return end_ - next_; }
  std::string_view rest() const { return {next_, remaining()}; }

  int64_t read_long() {
    uint64_t raw = 0;
    if (next_ != end_ && static_cast<uint8_t>(*next_) < 0x80) [[likely]] {
      raw = static_cast<uint8_t>(*next_++);
    } else {
      const Varint varint = read_wide_varint(next_, end_);
      raw = varint.value;
      next_ = varint.end;
    }
    return static_cast<int64_t>((raw >> 1) ^ (0 - (raw & 1)));
  }

  int32_t read_int() {
    const int64_t value = read_long();
    if (value != static_cast<int32_t>(value)) [[unlikely]]
      corrupt("an int has more than 32 bits");
    return static_cast<int32_t>(value);
  }

  bool read_bool() {
    const auto byte = static_cast<uint8_t>(read_fixed(1)[0]);
    if (byte > 1) [[unlikely]]
      corrupt("a boolean is neither 0 nor 1");
    return byte == 1;
  }

  float read_float() { return std::bit_cast<float>(load<uint32_t>(read_fixed(4).data())); }
  double read_double() { return std::bit_cast<double>(load<uint64_t>(read_fixed(8).data())); }

  std::string_view read_fixed(size_t size) {
    if (size > remaining()) [[unlikely]]
      corrupt("a value runs past the end of the data");
    const std::string_view bytes(next_, size);
    next_ += size;
    return bytes;
  }

  // Also a string.
  std::string_view read_bytes() { return read_fixed(static_cast<size_t>(read_long())); }

  // The node of the value that follows: the branch that a union took, or else `node` itself.
  const Node& read_branch(const Node& node) {
    if (node.kind != Kind::Union) return node;
    const auto index = static_cast<size_t>(read_long());
    if (index >= node.members.size()) [[unlikely]]
      corrupt("a union has no such branch");
    return node.members[index].type;
  }

  // Arrays and maps come in runs. Gives the number of items in the next run, and 0 at the end.
  size_t read_item_count() {
    const int64_t signed_count = read_long();
    auto count = static_cast<size_t>(signed_count);
    if (signed_count < 0) [[unlikely]] {
      count = 0 - count;
      read_long();  // The size of the run.
    }
    if (count > remaining() && count > kMaxEmptyItems) [[unlikely]] {
      corrupt("an array has more items than the data can hold");
    }
    return count;
  }

  // Calls `read_item` once for each item of an array or entry of a map.
  template <typename ReadItem>
  void for_each_item(ReadItem&& read_item) {
    while (size_t count = read_item_count()) {
      for (; count != 0; --count) read_item();
    }
  }

  // Passes over `count` ints or longs, eight bytes at a time.
  void skip_varints(size_t count) {
    constexpr uint64_t kLowBits = 0x0101010101010101;
    while (count != 0 && remaining() >= 8) {
      // A 1 in each byte that ends a varint. The product holds their running total in each byte.
      const uint64_t totals = ((~load<uint64_t>(next_) >> 7) & kLowBits) * kLowBits;
      const size_t ends = totals >> 56;
      if (ends >= count) {
        const uint64_t reached = (totals + ((0x80 - count) * kLowBits)) & (kLowBits << 7);
        next_ += (std::countr_zero(reached) / 8) + 1;
        return;
      }
      count -= ends;
      next_ += 8;
    }
    for (; count != 0; --count) read_long();
  }

  // Passes over `count` pairs of an int and bytes.
  void skip_keyed_bytes(size_t count) {
    constexpr size_t kLongestShortPair = 2 + 63;
    for (; count != 0; --count) {
      // Usually the key and the length take a byte each, and the length is not negative.
      const uint16_t head =
          remaining() >= kLongestShortPair ? load<uint16_t>(next_) & 0xff80 : 0x80;
      // Naming the widths of numbers lets the processor predict them and run ahead of the loads.
      if (head == 8 << 9) {
        next_ += 2 + 8;
      } else if (head == 4 << 9) {
        next_ += 2 + 4;
      } else if ((head & 0x8180) == 0) {
        next_ += 2 + (head >> 9);
      } else {
        skip_varints(1);
        read_bytes();
      }
    }
  }

  // Passes over one value.
  void skip(const Node& node);

 private:
  // Only items of no bytes, such as nulls, can outnumber the bytes that are left.
  static constexpr size_t kMaxEmptyItems = size_t{1} << 20;

  struct Varint {
    uint64_t value;
    const char* end;
  };

  template <typename Word>
  static Word load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return std::endian::native == std::endian::little ? word : std::byteswap(word);
  }

  // These are static so that the address of a local decoder is not taken, and it stays in
  // registers.
  static Varint read_wide_varint(const char* next, const char* end);
  [[noreturn]] static void corrupt(const char* problem);

  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace bergy::avro
