#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/properties.h"
#include "net/tcp_stream.h"

// Thrift's binary protocol without generated code, so that fields which a newer metastore added
// survive being read and sent back.
namespace bergy::thrift {

enum class Kind : uint8_t {
  Stop = 0,
  Bool = 2,
  Byte = 3,
  Double = 4,
  I16 = 6,
  I32 = 8,
  I64 = 10,
  String = 11,
  Struct = 12,
  Map = 13,
  Set = 14,
  List = 15,
};

struct Value {
  Kind kind = Kind::Stop;
  // In its struct.
  int16_t id = 0;
  // A double's bits too.
  int64_t number = 0;
  std::string text;
  // Fields, elements, or keys and values in turn.
  std::vector<Value> items;
  Kind key_kind = Kind::Stop;
  Kind item_kind = Kind::Stop;

  explicit operator bool() const { return kind != Kind::Stop; }
  // A struct's field, which is false if it is not set.
  const Value& operator[](int16_t field) const;
  void set(int16_t field, Value value);
  // Of a map of strings.
  Properties properties() const;
};

Value boolean(bool flag);
Value i16(int16_t number);
Value i32(int32_t number);
Value text(std::string_view text);
Value map_of(const Properties& properties);
Value list_of(Kind kind, std::vector<Value> items);
Value struct_of(std::initializer_list<std::pair<int16_t, Value>> fields);

void send_call(TcpStream& stream, std::string_view method, const Value& arguments);
// The result's struct: field 0 is what was returned, and any other an exception. Throws
// `Unsupported` for a method that the server lacks, and `Io` for anything else that went wrong.
Value receive_reply(TcpStream& stream);

}  // namespace bergy::thrift
