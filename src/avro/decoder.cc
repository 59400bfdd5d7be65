#include "avro/decoder.h"

#include "base/error.h"

namespace bergy::avro {

Decoder::Varint Decoder::read_wide_varint(const char* next, const char* end) {
  if (end - next >= 8) {
    const auto word = load<uint64_t>(next);
    if (const uint64_t ends = ~word & 0x8080808080808080; ends != 0) {
      // Drops the bytes after the varint, then closes the gaps between its groups of seven bits.
      uint64_t bits = word & (ends ^ (ends - 1));
      bits = (bits & 0x007f007f007f007f) | ((bits & 0x7f007f007f007f00) >> 1);
      bits = (bits & 0x00003fff00003fff) | ((bits & 0x3fff00003fff0000) >> 2);
      bits = (bits & 0x000000000fffffff) | ((bits & 0x0fffffff00000000) >> 4);
      return {.value = bits, .end = next + (std::countr_zero(ends) / 8) + 1};
    }
  }
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    if (next == end) corrupt("a value runs past the end of the data");
    const auto byte = static_cast<uint8_t>(*next++);
    // As in Java, what the tenth byte has beyond 64 bits is dropped.
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return {.value = value, .end = next};
  }
  corrupt("a long has more than ten bytes");
}

void Decoder::corrupt(const char* problem) {
  fail(ErrorKind::Corrupt, "Avro data is damaged: {}", problem);
}

void Decoder::skip(const Node& node) {
  const auto skip_members = [&] {
    for (const Member& member : node.members) skip(member.type);
  };
  switch (node.kind) {
    case Kind::Null: break;
    case Kind::Boolean: read_fixed(1); break;
    case Kind::Int:
    case Kind::Long:
    case Kind::Enum: read_long(); break;
    case Kind::Float: read_fixed(4); break;
    case Kind::Double: read_fixed(8); break;
    case Kind::Bytes:
    case Kind::String: read_bytes(); break;
    case Kind::Fixed: read_fixed(node.size); break;
    case Kind::Record: skip_members(); break;
    case Kind::Array:
    case Kind::Map:
      while (size_t count = read_item_count()) {
        // If one item has no bytes, none has.
        for (const char* last = nullptr; count != 0 && last != next_; --count) {
          last = next_;
          skip_members();
        }
      }
      break;
    case Kind::Union: skip(read_branch(node)); break;
  }
}

}  // namespace bergy::avro
