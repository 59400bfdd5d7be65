#include "net/message.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/text.h"

namespace bergy {
namespace {

constexpr size_t kMaxDepth = 32;

void append_utf8(std::string& text, uint32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int following = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  text += static_cast<char>((0xff80 >> following) | (code >> (6 * following)));
  for (int i = following - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | ((code >> (6 * i)) & 63));
}

std::optional<uint32_t> character_of(std::string_view entity) {
  if (entity == "amp") return '&';
  if (entity == "lt") return '<';
  if (entity == "gt") return '>';
  if (entity == "quot") return '"';
  if (entity == "apos") return '\'';
  if (!entity.starts_with('#')) return std::nullopt;
  const bool is_hex = entity.starts_with("#x");
  entity.remove_prefix(is_hex ? 2 : 1);
  uint32_t code = 0;
  const auto [end, error] = std::from_chars(entity.begin(), entity.end(), code, is_hex ? 16 : 10);
  if (error != std::errc() || end != entity.end() || code > 0x10ffff) return std::nullopt;
  return code;
}

class XmlParser {
 public:
  explicit XmlParser(std::string_view text) : rest_(text) {}

  std::optional<Message> parse() {
    while (!rest_.empty()) {
      if (!step()) return std::nullopt;
    }
    if (open_.size() != 1 || open_.front().children.size() != 1) return std::nullopt;
    return std::move(open_.front().children.front());
  }

 private:
  bool step() {
    if (rest_.starts_with("<?")) return take_until("?>").has_value();
    if (rest_.starts_with("<!--")) return take_until("-->").has_value();
    if (constexpr std::string_view kData = "<![CDATA["; rest_.starts_with(kData)) {
      const std::optional<std::string_view> data = take_until("]]>");
      if (data) open_.back().text += data->substr(kData.size());
      return data.has_value();
    }
    if (rest_.starts_with('<')) {
      const std::optional<std::string_view> tag = take_until(">");
      return tag && take_tag(tag->substr(1));
    }
    if (rest_.starts_with('&')) {
      const std::optional<uint32_t> code = character_of(take_until(";").value_or("&").substr(1));
      if (code) append_utf8(open_.back().text, *code);
      return code.has_value();
    }
    const std::string_view plain = rest_.substr(0, rest_.find_first_of("<&"));
    open_.back().text += plain;
    rest_.remove_prefix(plain.size());
    return true;
  }

  bool take_tag(std::string_view tag) {
    if (tag.starts_with('/')) return close(trim(tag.substr(1)));
    const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n/"));
    if (name.empty() || name.starts_with('!') || open_.size() > kMaxDepth) return false;
    open_.push_back({.name = std::string(name)});
    return !tag.ends_with('/') || close(name);
  }

  bool close(std::string_view name) {
    if (open_.size() < 2 || open_.back().name != name) return false;
    Message closed = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(closed));
    return true;
  }

  std::optional<std::string_view> take_until(std::string_view end) {
    const size_t at = rest_.find(end);
    if (at == std::string_view::npos) return std::nullopt;
    const std::string_view taken = rest_.substr(0, at);
    rest_.remove_prefix(at + end.size());
    return taken;
  }

  std::string_view rest_;
  std::vector<Message> open_{1};
};

}  // namespace

const Message& Message::operator[](std::string_view child) const {
  static const Message kEmpty;
  const auto found = std::ranges::find(children, child, &Message::name);
  return found == children.end() ? kEmpty : *found;
}

std::optional<Message> parse_xml(std::string_view text) { return XmlParser(text).parse(); }

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("<>&\"'\r\n\t").contains(c)) {
      escaped += format_text("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string quote_json(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\') {
      quoted += format_text("\\u{:04x}", static_cast<int>(c));
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

std::string excerpt_of(std::string_view text) {
  constexpr size_t kMaxLength = 300;
  text = trim(text);
  std::string line(text.substr(0, std::min(text.find_first_of("\r\n"), kMaxLength)));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c >= 0x7f; }, '?');
  if (line.ends_with('.')) line.pop_back();
  return line;
}

}  // namespace bergy
