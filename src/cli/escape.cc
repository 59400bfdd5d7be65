#include "cli/escape.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <clocale>
#include <cstdint>
#include <cwchar>
#include <optional>

#include "base/text.h"
#include "ingest/text/formula.h"

namespace bergy::cli {
namespace {

struct Character {
  std::optional<uint32_t> code;  // Nothing for a byte that starts no character.
  std::string_view bytes;
};

Character take_character(std::string_view& text) {
  const auto take = [&](std::optional<uint32_t> code, size_t length) {
    const Character character{.code = code, .bytes = text.substr(0, length)};
    text.remove_prefix(length);
    return character;
  };
  const auto lead = static_cast<uint8_t>(text.front());
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return take(lead, 1);
  if (length == 1 || length > 4 || length > text.size()) return take(std::nullopt, 1);

  uint32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return take(std::nullopt, 1);
    code = code << 6 | (next & 0x3F);
  }
  constexpr std::array<uint32_t, 5> kLeastByLength = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLeastByLength[length] || code > 0x10FFFF || surrogate) return take(std::nullopt, 1);
  return take(code, length);
}

// Empty for a character without such a form.
std::string_view short_escape(uint32_t code) {
  switch (code) {
    case '\n': return "\\n";
    case '\r': return "\\r";
    case '\t': return "\\t";
    default: return "";
  }
}

bool is_control(uint32_t code) {
  const bool breaks_or_turns_a_line =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || breaks_or_turns_a_line;
}

size_t width_of(uint32_t code) {
  if (code < 0x80) return 1;
  const Utf8Locale utf8;
  const int width = wcwidth(static_cast<wchar_t>(code));
  return width < 0 ? 1 : static_cast<size_t>(width);
}

std::string cut_from(std::string& out, size_t start) {
  std::string tail = out.substr(start);
  out.resize(start);
  return tail;
}

void enclose_csv(std::string& out, size_t start) {
  const std::string text = cut_from(out, start);
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

Printable take_line(std::string_view& text, size_t width, std::string_view break_after) {
  std::string_view rest = text;
  std::string_view taken;
  std::string_view words;
  for (size_t used = 0; !rest.empty();) {
    const auto [code, bytes] = take_character(rest);
    used += width_of(code.value_or('?'));
    if (used > width && !taken.empty()) break;
    taken = text.substr(0, taken.size() + bytes.size());
    if (used > width / 2 && break_after.contains(bytes[0])) words = taken;
  }
  if (taken.size() < text.size() && !words.empty()) taken = words;
  text.remove_prefix(taken.size());
  return make_printable(taken);
}

std::vector<Printable> wrap(const Printable& printable, size_t width,
                            std::string_view break_after) {
  if (printable.width <= width) return {printable};
  std::vector<Printable> lines;
  for (std::string_view rest = printable.text; !rest.empty();) {
    lines.push_back(take_line(rest, width, break_after));
  }
  return lines;
}

}  // namespace

void quote_json(std::string& out, size_t start) {
  const auto is_plain = [](unsigned char c) {
    return c >= 0x20 && c < 0x80 && c != '"' && c != '\\';
  };
  if (std::ranges::all_of(std::string_view(out).substr(start), is_plain)) {
    out.insert(start, 1, '"').push_back('"');
    return;
  }
  const std::string text = cut_from(out, start);
  out += '"';
  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, bytes] = take_character(rest);
    if (!code) {
      out += "\\ufffd";
    } else if (*code < 0x20) {
      const std::string_view escape = short_escape(*code);
      out += escape.empty() ? format_text("\\u{:04x}", *code) : std::string(escape);
    } else {
      if (*code == '"' || *code == '\\') out += '\\';
      out += bytes;
    }
  }
  out += '"';
}

void quote_csv(std::string& out, size_t start) {
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  const std::string_view value = std::string_view(out).substr(start);
  // Readers, ours among them, drop the padding around text that is not quoted.
  const auto is_padding = [](char c) { return c == ' ' || c == '\t'; };
  if (value.empty() || is_padding(value.front()) || is_padding(value.back()) ||
      std::ranges::any_of(value, is_special)) {
    enclose_csv(out, start);
  }
}

void quote_csv_as_text(std::string& out, size_t start) {
  if (ingest::starts_formula(std::string_view(out).substr(start))) out.insert(start, 1, '\'');
  // Some spreadsheets split at these too, and so would find a cell's start in the middle.
  if (out.find_first_of(";\t", start) != std::string::npos) return enclose_csv(out, start);
  quote_csv(out, start);
}

std::string quote_for_shell(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("./_-").contains(static_cast<char>(c));
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return "'" + join(split(text, '\''), "'\\''") + "'";
}

Printable make_printable(std::string_view text) {
  Printable printable;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code && !is_control(*code)) {
      printable.text += bytes;
      printable.width += width_of(*code);
      continue;
    }
    std::string escape(short_escape(code.value_or(0)));
    if (escape.empty()) {
      escape =
          bytes.size() == 1 ? "\\x" + to_hex(bytes) : format_text("\\u{:04x}", code.value_or(0));
    }
    printable.text += escape;
    printable.width += escape.size();
  }
  return printable;
}

std::vector<Printable> wrap_anywhere(const Printable& printable, size_t width) {
  return wrap(printable, width, "");
}

std::vector<Printable> wrap_words(const Printable& printable, size_t width) {
  return wrap(printable, width, " ,");
}

Utf8Locale::Utf8Locale() {
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  previous_ = uselocale(unicode);
}

}  // namespace bergy::cli
