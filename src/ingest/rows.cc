#include "ingest/rows.h"

#include <bit>

#include "ingest/text/encoding.h"

namespace bergy::ingest {

void drop_rows(Rows& rows, std::vector<Fault> faults) {
  if (faults.empty()) return;
  std::vector<bool> is_dropped(rows.size());
  for (auto& [row, problem] : faults) {
    if (!is_dropped[row] && !problem.reason.empty()) {
      rows.bad.push_back({rows.lines[row], std::string(rows.texts[row]), std::move(problem)});
    }
    is_dropped[row] = true;
  }
  const auto compact = [&](auto& items) {
    size_t kept = 0;
    for (size_t row = 0; row < is_dropped.size(); ++row) {
      if (!is_dropped[row]) items[kept++] = items[row];
    }
    items.resize(kept);
  };
  compact(rows.lines);
  compact(rows.texts);
  for (CellColumn& column : rows.columns) compact(column.cells);
}

std::string shown(std::string_view text) {
  constexpr size_t kMostBytes = 60;
  std::string out = "'";
  while (!text.empty() && out.size() < kMostBytes) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::string_view character = text.substr(0, std::max(1, std::countl_one(first)));
    const bool is_control =
        first < ' ' || first == 0x7f || (first == 0xc2 && character < "\xc2\xa0");
    const bool is_shown = !is_control && is_utf8(character);
    out += is_shown ? std::string(character) : "\\x" + to_hex(text.substr(0, 1));
    text.remove_prefix(is_shown ? character.size() : 1);
  }
  return out + (text.empty() ? "'" : "...'");
}

std::string_view without_padding(std::string_view text) {
  const auto is_plain = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  while (!text.empty() && !(is_plain(text.front()) && is_plain(text.back()))) {
    const size_t before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0", "\u3000", "\ufeff"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
    if (text.size() == before) break;
  }
  return text;
}

}  // namespace bergy::ingest
