#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/properties.h"
#include "format/snapshot.h"

namespace bergy {

// Deeper documents are refused, by the reader and the writer alike.
inline constexpr int kMaxJsonDepth = 500;

// A parsed value, for what is small. Its text is borrowed from the document being read.
// Accessors throw `Corrupt`, naming the member.
struct Json {
  enum class Kind : uint8_t { Null, Boolean, Number, String, Array, Object };

  Kind kind = Kind::Null;
  std::string_view name;   // Of the member that this is, or lies in.
  std::string_view token;  // A string unescaped; a number or a boolean as written.
  std::vector<Json> children;

  bool boolean() const;
  int32_t int32() const;
  int64_t int64() const;
  std::string_view view() const;
  std::string text() const { return std::string(view()); }
  std::span<const Json> items() const;
  std::span<const Json> members() const;
  Properties properties() const;

  // A member that is null counts as absent.
  const Json* find(std::string_view member) const;
  const Json& operator[](std::string_view member) const;

  // `read` of the member, if there is one.
  template <typename Read>
  auto optional(std::string_view member, Read read) const {
    const Json* value = find(member);
    return value ? std::optional(std::invoke(read, *value)) : std::nullopt;
  }

  // `read` of each item.
  template <typename Read>
  auto map(Read read) const {
    std::vector<std::invoke_result_t<Read, const Json&>> results;
    results.reserve(items().size());
    for (const Json& item : children) results.push_back(std::invoke(read, item));
    return results;
  }

  // The same for a member, whose absence means no items.
  template <typename Read>
  auto optional_list(std::string_view member, Read read) const {
    const Json* value = find(member);
    return value ? value->map(read) : decltype(map(read))();
  }

  Properties optional_properties(std::string_view member) const;
  UnknownFields members_except(std::initializer_list<std::string_view> known) const;

  std::string to_text() const;
  // Says that this member should be `expected`.
  [[noreturn]] void refuse(std::string_view expected) const;
};

// A value not yet parsed, for what is large. One of its methods may be called, once.
class JsonStream {
 public:
  using Visit = std::function<void(JsonStream&)>;

  // Visits the object or array in `bytes`, which may be gzipped. All text that was read from it
  // dies on return.
  static void read(std::string_view bytes, const Visit& visit);

  std::string_view name() const { return name_; }
  Json parse();
  // Null has neither.
  void for_each_member(const Visit& visit);
  void for_each_item(const Visit& visit);

 private:
  struct Cursor;

  JsonStream(Cursor& cursor, std::string_view name, int depth);

  Cursor& cursor_;
  std::string_view name_;
  int depth_;
};

// `read` of a whole document.
template <typename Read>
auto read_json(std::string_view bytes, Read read) {
  std::invoke_result_t<Read, const Json&> result;
  JsonStream::read(bytes, [&](JsonStream& stream) { result = read(stream.parse()); });
  return result;
}

bool is_utf8(std::string_view text);

}  // namespace bergy
