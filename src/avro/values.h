#pragma once

#include "avro/decoder.h"
#include "avro/encoder.h"
#include "avro/schema.h"
#include "format/type.h"

// A variant is a `Value` of two strings: its metadata, then its value.
namespace bergy::avro {

// Reads what was written as `written` as a value of primitive `type`, promoting it where the
// specification allows. As unknown, it is whatever was written. Never allocates: the result borrows
// from the decoder, from `written`, or for a UUID stored as text from the thread until its next
// call. Throws `Corrupt` when the types do not agree.
ValueView read_primitive(Decoder& decoder, const Node& written, const Type& type);

// The same for any type. A struct's fields are found by id, or by name where none was written; one
// that was not written has its initial default.
Value read_value(Decoder& decoder, const Node& written, const Type& type);

// `node` comes from `to_avro`. Throws `InvalidArgument` for a value that it cannot hold, such as
// null where it is not optional, and may then have written a part.
void write_primitive(Encoder& encoder, const Node& node, const ValueView& value);
void write_value(Encoder& encoder, const Node& node, const Value& value);

}  // namespace bergy::avro
