#include "catalog/hive/thrift.h"

#include <algorithm>

#include "base/error.h"
#include "net/message.h"

namespace bergy::thrift {
namespace {

constexpr uint32_t kVersion = 0x80010000;
constexpr uint32_t kCall = 1;
constexpr uint32_t kReply = 2;
constexpr uint32_t kException = 3;
constexpr int kUnknownMethod = 1;

// 0 for what is no number.
int width_of(Kind kind) {
  if (kind == Kind::Bool || kind == Kind::Byte) return 1;
  if (kind == Kind::I16) return 2;
  if (kind == Kind::I32) return 4;
  return kind == Kind::I64 || kind == Kind::Double ? 8 : 0;
}

void put(std::string& out, int64_t number, int width) {
  while (width-- > 0) out += static_cast<char>(number >> (8 * width));
}

void put(std::string& out, Kind kind) { out += static_cast<char>(kind); }

void put(std::string& out, const Value& value) {
  if (const int width = width_of(value.kind)) return put(out, value.number, width);
  if (value.kind == Kind::String) {
    put(out, std::ssize(value.text), 4);
    out += value.text;
    return;
  }
  const bool is_struct = value.kind == Kind::Struct;
  if (value.kind == Kind::Map) put(out, value.key_kind);
  if (!is_struct) {
    put(out, value.item_kind);
    put(out, std::ssize(value.items) / (value.kind == Kind::Map ? 2 : 1), 4);
  }
  for (const Value& item : value.items) {
    if (is_struct) {
      put(out, item.kind);
      put(out, item.id, 2);
    }
    put(out, item);
  }
  if (is_struct) put(out, Kind::Stop);
}

[[noreturn]] void refuse() { fail(ErrorKind::Io, "the reply is not in Thrift's binary protocol"); }

class Reader {
 public:
  explicit Reader(TcpStream& stream) : stream_(stream) {}

  int64_t number(int width) {
    std::array<char, 8> bytes{};
    stream_.read(std::span(bytes).first(width));
    int64_t number = static_cast<int8_t>(bytes[0]) < 0 ? -1 : 0;
    for (int i = 0; i < width; ++i) number = (number << 8) | static_cast<uint8_t>(bytes[i]);
    return number;
  }

  Value value(Kind kind, int depth = 0) {
    constexpr int kDeepest = 32;
    if (depth > kDeepest) refuse();
    spend(sizeof(Value));
    Value read{.kind = kind};
    if (const int width = width_of(kind)) {
      read.number = number(width);
    } else if (kind == Kind::String) {
      read.text.resize(spend(number(4)));
      stream_.read(read.text);
    } else if (kind == Kind::Struct) {
      for (Kind field = next_kind(); field != Kind::Stop; field = next_kind()) {
        const auto id = static_cast<int16_t>(number(2));
        read.items.emplace_back(value(field, depth + 1)).id = id;
      }
    } else if (kind == Kind::Map || kind == Kind::Set || kind == Kind::List) {
      if (kind == Kind::Map) read.key_kind = next_kind();
      read.item_kind = next_kind();
      for (int64_t left = number(4); left > 0; --left) {
        if (kind == Kind::Map) read.items.push_back(value(read.key_kind, depth + 1));
        read.items.push_back(value(read.item_kind, depth + 1));
      }
    } else {
      refuse();
    }
    return read;
  }

 private:
  Kind next_kind() { return static_cast<Kind>(number(1)); }

  int64_t spend(int64_t bytes) {
    budget_ -= bytes;
    if (bytes < 0 || budget_ < 0) refuse();
    return bytes;
  }

  TcpStream& stream_;
  int64_t budget_ = int64_t{1} << 30;
};

}  // namespace

const Value& Value::operator[](int16_t field) const {
  static const Value kUnset;
  const auto found = std::ranges::find(items, field, &Value::id);
  return kind != Kind::Struct || found == items.end() ? kUnset : *found;
}

void Value::set(int16_t field, Value value) {
  std::erase_if(items, [&](const Value& item) { return item.id == field; });
  value.id = field;
  if (value) items.push_back(std::move(value));
}

Properties Value::properties() const {
  Properties properties;
  for (size_t i = 0; i + 1 < items.size(); i += 2) properties[items[i].text] = items[i + 1].text;
  return properties;
}

Value boolean(bool flag) { return {.kind = Kind::Bool, .number = flag ? 1 : 0}; }
Value i16(int16_t number) { return {.kind = Kind::I16, .number = number}; }
Value i32(int32_t number) { return {.kind = Kind::I32, .number = number}; }
Value text(std::string_view text) { return {.kind = Kind::String, .text = std::string(text)}; }

Value map_of(const Properties& properties) {
  Value map{.kind = Kind::Map, .key_kind = Kind::String, .item_kind = Kind::String};
  for (const auto& [key, value] : properties) {
    map.items.push_back(text(key));
    map.items.push_back(text(value));
  }
  return map;
}

Value list_of(Kind kind, std::vector<Value> items) {
  return {.kind = Kind::List, .items = std::move(items), .item_kind = kind};
}

Value struct_of(std::initializer_list<std::pair<int16_t, Value>> fields) {
  Value value{.kind = Kind::Struct};
  for (const auto& [id, field] : fields) value.set(id, field);
  return value;
}

void send_call(TcpStream& stream, std::string_view method, const Value& arguments) {
  std::string out;
  put(out, kVersion | kCall, 4);
  put(out, text(method));
  put(out, i32(0));
  put(out, arguments);
  stream.write(out);
}

Value receive_reply(TcpStream& stream) {
  Reader in(stream);
  const auto head = static_cast<uint32_t>(in.number(4));
  if (head != (kVersion | kReply) && head != (kVersion | kException)) refuse();
  in.value(Kind::String);
  in.number(4);
  Value result = in.value(Kind::Struct);
  if (head == (kVersion | kReply)) return result;
  fail(result[2].number == kUnknownMethod ? ErrorKind::Unsupported : ErrorKind::Io, "{}",
       excerpt_of(result[1].text));
}

}  // namespace bergy::thrift
