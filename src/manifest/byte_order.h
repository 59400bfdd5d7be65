#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "base/error.h"

namespace bergy {

// From the start of `bytes`. Throws `Corrupt` if they are too few.
template <typename Integer>
Integer load_integer(std::string_view bytes, std::endian order) {
  Integer value = 0;
  if (bytes.size() < sizeof value) fail(ErrorKind::Corrupt, "the data ends inside a number");
  std::memcpy(&value, bytes.data(), sizeof value);
  return order == std::endian::native ? value : std::byteswap(value);
}

template <typename Integer>
void append_integer(std::string& bytes, Integer value, std::endian order) {
  if (order != std::endian::native) value = std::byteswap(value);
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace bergy
