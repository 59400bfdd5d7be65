#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/properties.h"
#include "format/snapshot.h"

namespace bergy {

// Appends compact JSON to one string. What could not be read back throws `InvalidArgument`.
class JsonWriter {
 public:
  explicit JsonWriter(size_t expected_size = 0) { out_.reserve(expected_size); }

  // Starts a member, whose value comes next.
  JsonWriter& key(std::string_view name);

  void value(std::string_view text);
  void value(int64_t number);
  void value(std::same_as<bool> auto flag) { raw(flag ? "true" : "false"); }
  void value(const Properties& properties);
  template <typename T>
  void value(const std::vector<T>& items) {
    array(items, [](JsonWriter& out, const T& item) { out.value(item); });
  }
  // A value that is JSON already.
  void raw(std::string_view json);

  template <typename T>
  void member(std::string_view name, const T& item) {
    key(name).value(item);
  }
  // Left out when there is none.
  template <typename T>
  void member(std::string_view name, const std::optional<T>& item) {
    if (item) member(name, *item);
  }
  void members(const UnknownFields& fields);

  template <typename WriteMembers>
  void object(WriteMembers write_members) {
    open('{');
    write_members();
    close('}');
  }

  template <typename Items, typename WriteItem>
  void array(const Items& items, WriteItem write_item) {
    open('[');
    for (const auto& item : items) write_item(*this, item);
    close(']');
  }

  std::string finish();

 private:
  void separate();
  void open(char bracket);
  void close(char bracket);

  std::string out_;
  int depth_ = 0;
  bool after_value_ = false;
};

}  // namespace bergy
