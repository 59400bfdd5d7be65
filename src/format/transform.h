#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "format/type.h"

namespace bergy {

enum class TransformKind : uint8_t {
  Identity,
  Bucket,
  Truncate,
  Year,
  Month,
  Day,
  Hour,
  Void,
  Unknown,  // From a later specification: readable, never used to prune or to write.
};

struct Transform {
  TransformKind kind = TransformKind::Identity;
  int32_t parameter = 0;  // The number of buckets, or the width.
  std::string unknown_name;

  bool accepts(const Type& source) const;
  // `day` gives a date.
  Type result_type(const Type& source) const;
  // Null gives null. Throws `InvalidArgument` when the result would not fit its type.
  Value apply(const Type& source, const ValueView& value) const;
  // A result as it shows in a folder name, before escaping: "2026-09-24", "2026-09-24-10", "null".
  std::string describe(const Type& source, const Value& result) const;

  bool operator==(const Transform&) const = default;
};

// The specification's spelling: "identity", "bucket[16]", "day".
Transform parse_transform(std::string_view text);
std::string to_string(const Transform& transform);

// The specification's 32-bit hash.
int32_t bucket_hash(const Type& type, const ValueView& value);

}  // namespace bergy
