#include "format/json_reader.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "base/compression.h"
#include "base/error.h"
#include "base/expansion.h"
#include "format/json_writer.h"

namespace bergy {
namespace {

namespace ondemand = simdjson::ondemand;

[[noreturn]] void malformed(simdjson::error_code code, std::string_view name) {
  fail(ErrorKind::Corrupt, "malformed JSON{}: {}",
       name.empty() ? "" : format_text(" at '{}'", name), simdjson::error_message(code));
}

template <typename T>
T take(simdjson::simdjson_result<T>&& result, std::string_view name) {
  T value;
  if (const simdjson::error_code code = std::move(result).get(value)) malformed(code, name);
  return value;
}

// simdjson's own test must not be put to the root, which is never a scalar.
bool is_null(ondemand::value& value, std::string_view name) {
  return take(value.type(), name) == ondemand::json_type::null && take(value.is_null(), name);
}

// Text without escapes is used where it lies, so the parser's own buffer stays untouched.
std::string_view string_of(ondemand::value& value, std::string_view name) {
  std::string_view token = value.raw_json_token();
  if (token.contains('\\')) return take(value.get_string(), name);
  take(value.get_raw_json_string(), name);
  token.remove_prefix(1);
  return token.substr(0, token.rfind('"'));
}

template <typename Integer>
Integer integer_of(const Json& json, std::string_view expected) {
  if (json.kind != Json::Kind::Number) json.refuse(expected);
  Integer result = 0;
  const auto [end, error] = std::from_chars(json.token.begin(), json.token.end(), result);
  if (error != std::errc() || end != json.token.end()) json.refuse(expected);
  return result;
}

void write(JsonWriter& out, const Json& json) {
  switch (json.kind) {
    case Json::Kind::Null: out.raw("null"); break;
    case Json::Kind::Boolean:
    case Json::Kind::Number: out.raw(json.token); break;
    case Json::Kind::String: out.value(json.token); break;
    case Json::Kind::Array: out.array(json.children, write); break;
    case Json::Kind::Object:
      out.object([&] {
        for (const Json& member : json.children) write(out.key(member.name), member);
      });
      break;
  }
}

}  // namespace

bool Json::boolean() const {
  if (kind != Kind::Boolean) refuse("true or false");
  return token == "true";
}

int32_t Json::int32() const { return integer_of<int32_t>(*this, "a 32-bit integer"); }
int64_t Json::int64() const { return integer_of<int64_t>(*this, "a 64-bit integer"); }

std::string_view Json::view() const {
  if (kind != Kind::String) refuse("a string");
  return token;
}

std::span<const Json> Json::items() const {
  if (kind != Kind::Array) refuse("an array");
  return children;
}

std::span<const Json> Json::members() const {
  if (kind != Kind::Object) refuse("an object");
  return children;
}

Properties Json::properties() const {
  Properties result;
  for (const Json& member : members()) {
    result.insert_or_assign(std::string(member.name), member.text());
  }
  return result;
}

const Json* Json::find(std::string_view member) const {
  for (const Json& child : members()) {
    if (child.name == member && child.kind != Kind::Null) return &child;
  }
  return nullptr;
}

const Json& Json::operator[](std::string_view member) const {
  if (const Json* value = find(member)) return *value;
  fail(ErrorKind::Corrupt, "'{}' is missing{}", member,
       name.empty() ? "" : format_text(" in '{}'", name));
}

Properties Json::optional_properties(std::string_view member) const {
  const Json* value = find(member);
  return value != nullptr ? value->properties() : Properties();
}

UnknownFields Json::members_except(std::initializer_list<std::string_view> known) const {
  UnknownFields unknown;
  for (const Json& member : members()) {
    if (!std::ranges::contains(known, member.name)) {
      unknown.emplace_back(member.name, member.to_text());
    }
  }
  return unknown;
}

std::string Json::to_text() const {
  JsonWriter out;
  write(out, *this);
  return out.finish();
}

void Json::refuse(std::string_view expected) const {
  fail(ErrorKind::Corrupt, "{} should be {}",
       name.empty() ? "the JSON document" : format_text("'{}'", name), expected);
}

struct JsonStream::Cursor {
  ondemand::value value;
};

JsonStream::JsonStream(Cursor& cursor, std::string_view name, int depth)
    : cursor_(cursor), name_(name), depth_(depth) {
  if (depth > kMaxJsonDepth) {
    fail(ErrorKind::Corrupt, "the JSON is nested more than {} deep", kMaxJsonDepth);
  }
}

void JsonStream::read(std::string_view bytes, const Visit& visit) {
  std::string padded;
  if (bytes.starts_with("\x1f\x8b")) {
    const std::string_view inflated = decompress(Codec::Gzip, bytes, padded);
    kMetadataExpansion.check(ErrorKind::Corrupt, bytes.size(), inflated.size());
    padded.resize(inflated.size());
  } else {
    padded.reserve(bytes.size() + simdjson::SIMDJSON_PADDING);
    padded = bytes;
  }
  const size_t length = padded.size();
  padded.append(simdjson::SIMDJSON_PADDING, ' ');

  ondemand::parser parser;
  ondemand::document document = take(parser.iterate(padded.data(), length, padded.size()), "");
  Cursor cursor{take(document.get_value(), "")};
  JsonStream root(cursor, "", 0);
  visit(root);
  if (!document.at_end()) malformed(simdjson::TRAILING_CONTENT, "");
}

Json JsonStream::parse() {
  ondemand::value& value = cursor_.value;
  Json json{.name = name_};
  const auto add_child = [&json](JsonStream& child) { json.children.push_back(child.parse()); };
  switch (take(value.type(), name_)) {
    case ondemand::json_type::object:
      json.kind = Json::Kind::Object;
      for_each_member(add_child);
      break;
    case ondemand::json_type::array:
      json.kind = Json::Kind::Array;
      for_each_item(add_child);
      break;
    case ondemand::json_type::string:
      json.kind = Json::Kind::String;
      json.token = string_of(value, name_);
      break;
    case ondemand::json_type::number:
      json.kind = Json::Kind::Number;
      json.token = trim(value.raw_json_token());
      if (value.get_int64().error() != simdjson::SUCCESS) take(value.get_double(), name_);
      break;
    case ondemand::json_type::boolean:
      json.kind = Json::Kind::Boolean;
      json.token = take(value.get_bool(), name_) ? "true" : "false";
      break;
    case ondemand::json_type::null: take(value.is_null(), name_); break;
    case ondemand::json_type::unknown: malformed(simdjson::TAPE_ERROR, name_);
  }
  return json;
}

void JsonStream::for_each_member(const Visit& visit) {
  if (is_null(cursor_.value, name_)) return;
  ondemand::object object;
  if (const simdjson::error_code code = cursor_.value.get_object().get(object)) {
    if (code == simdjson::INCORRECT_TYPE) Json{.name = name_}.refuse("an object");
    malformed(code, name_);
  }
  for (auto member : object) {
    ondemand::field field = take(std::move(member), name_);
    std::string_view key = field.escaped_key();
    if (key.contains('\\')) key = take(field.unescaped_key(), name_);
    Cursor cursor{field.value()};
    JsonStream child(cursor, key, depth_ + 1);
    visit(child);
  }
}

void JsonStream::for_each_item(const Visit& visit) {
  if (is_null(cursor_.value, name_)) return;
  ondemand::array array;
  if (const simdjson::error_code code = cursor_.value.get_array().get(array)) {
    if (code == simdjson::INCORRECT_TYPE) Json{.name = name_}.refuse("an array");
    malformed(code, name_);
  }
  for (auto item : array) {
    Cursor cursor{take(auto(item), name_)};
    JsonStream child(cursor, name_, depth_ + 1);
    visit(child);
  }
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace bergy
