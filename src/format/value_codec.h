#pragma once

#include <string>
#include <string_view>

#include "format/type.h"

namespace bergy {

// The specification's binary single-value form, which bounds are stored in.
std::string encode_value(const Type& type, const ValueView& value);

// The reverse, borrowing from `bytes`. Bytes written before a promotion are promoted. Bytes that
// cannot be a value of `type` give null: a bound that says nothing.
ValueView decode_value(const Type& type, std::string_view bytes) noexcept;

// For people: ISO 8601 dates and times, hex binary, "null".
std::string format_value(const Type& type, const Value& value);

// The reverse for a primitive type, lenient in what people write: a space for the `T`, a date for
// a timestamp, an offset or none (UTC). Throws `InvalidArgument` rather than round or wrap.
Value parse_value(const Type& type, std::string_view text);

// `value` of primitive type `from` as the same number, instant or text in `to`. Text is parsed.
// Throws `InvalidArgument` when `to` cannot hold it; a float or double takes the nearest number.
Value convert_value(const Value& value, const Type& from, const Type& to);

}  // namespace bergy
