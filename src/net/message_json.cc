#include <nlohmann/json.hpp>

#include "net/message.h"

namespace bergy {
namespace {

// The callbacks of nlohmann's event parser.
class MessageBuilder {
 public:
  bool null() { return add(""); }
  bool boolean(bool value) { return add(value ? "true" : "false"); }
  bool number_integer(int64_t value) { return add(std::to_string(value)); }
  bool number_unsigned(uint64_t value) { return add(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& spelling) { return add(spelling); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  bool key(std::string& name) {
    name_ = std::move(name);
    return true;
  }
  bool start_object(size_t /*size*/) { return open(); }
  bool start_array(size_t /*size*/) { return open(); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  static bool parse_error(size_t /*at*/, const std::string& /*token*/,
                          const std::exception& /*why*/) {
    return false;
  }

  Message take() { return std::move(open_.front().children.front()); }

 private:
  bool add(std::string text) {
    open_.back().children.push_back({.name = std::exchange(name_, {}), .text = std::move(text)});
    return true;
  }

  bool open() {
    constexpr size_t kMaxDepth = 32;
    open_.push_back({.name = std::exchange(name_, {})});
    return open_.size() <= kMaxDepth;
  }

  bool close() {
    Message closed = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(closed));
    return true;
  }

  std::string name_;
  std::vector<Message> open_{1};
};

}  // namespace

std::optional<Message> parse_json_message(std::string_view text) {
  MessageBuilder builder;
  if (!nlohmann::json::sax_parse(text.begin(), text.end(), &builder)) return std::nullopt;
  return builder.take();
}

}  // namespace bergy
