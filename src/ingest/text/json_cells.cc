#include "ingest/text/json_cells.h"

#include <simdjson.h>

#include <charconv>

#include "base/text.h"

namespace bergy::ingest {
namespace {

namespace ondemand = simdjson::ondemand;

std::string_view without_trailing_space(std::string_view token) {
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  return token;
}

// Python writes NaN and Infinity, which JSON lacks.
bool is_number(std::string_view token) {
  if (token == "NaN" || token == "Infinity" || token == "-Infinity") return true;
  if (token.empty() || token.back() < '0' || token.back() > '9') return false;
  if (std::ranges::all_of(token, [](char c) { return c >= '0' && c <= '9'; })) return true;
  double value = 0;
  return std::from_chars(token.begin(), token.end(), value).ptr == token.end();
}

class Splitter {
 public:
  explicit Splitter(Members& members) : members_(members) {}

  // Throws `simdjson_error`.
  void add(std::string_view json, CellKind container) {
    json_ = json;
    padded_.reserve(json.size() + simdjson::SIMDJSON_PADDING);
    padded_.assign(json);
    ondemand::document document = parser_.iterate(padded_.data(), json.size(), padded_.capacity());
    if (container == CellKind::Array) {
      for (ondemand::value element : document.get_array()) add_value(element);
    } else {
      for (ondemand::field member : document.get_object()) {
        const std::string_view key = member.escaped_key();
        members_.keys.emplace_back(CellKind::String, key.contains('\\')
                                                         ? keep(member.unescaped_key(false))
                                                         : original(key));
        add_value(member.value());
      }
    }
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  }

 private:
  std::string_view original(std::string_view copy) const {
    return json_.substr(copy.data() - padded_.data(), copy.size());
  }

  std::string_view keep(std::string_view text) { return members_.unescaped.emplace_back(text); }

  void add_value(ondemand::value& value) { members_.values.push_back(to_cell(value)); }

  Cell to_cell(ondemand::value& value) {
    const std::string_view token = without_trailing_space(value.raw_json_token());
    if (token.starts_with('"')) {
      const std::string_view text = value.get_string();
      return Cell(CellKind::String,
                  token.contains('\\') ? keep(text) : original(token.substr(1, text.size())));
    }
    if (token == "{" || token == "[") {
      return Cell(token == "{" ? CellKind::Object : CellKind::Array,
                  original(without_trailing_space(value.raw_json())));
    }
    if (token == "null") return Cell(CellKind::Null);
    if (token == "true" || token == "false") return Cell(CellKind::Boolean, original(token));
    if (!is_number(token)) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    return Cell(CellKind::Number, original(token));
  }

  Members& members_;
  ondemand::parser parser_;
  std::string_view json_;
  std::string padded_;
};

}  // namespace

size_t Members::parent_of(size_t member) const {
  return std::ranges::upper_bound(offsets, static_cast<int32_t>(member)) - offsets.begin() - 1;
}

Members split_json(std::span<const Cell> cells, CellKind container) {
  const bool is_object = container == CellKind::Object;
  Members members;
  Splitter splitter(members);
  for (size_t row = 0; row < cells.size(); ++row) {
    const std::string_view json = without_padding(cells[row].text());
    const auto refuse = [&](std::string_view what) {
      members.faults.push_back({row, {format_text("{} is not {}", shown(json), what)}});
      members.values.resize(members.offsets.back());
      if (is_object) members.keys.resize(members.offsets.back());
    };
    if (json.starts_with(is_object ? '{' : '[')) {
      try {
        splitter.add(json, container);
      } catch (const simdjson::simdjson_error&) {
        refuse("valid JSON");
      }
    } else if (cells[row].has_value()) {
      refuse(is_object ? "a JSON object" : "a JSON array");
    }
    members.offsets.push_back(static_cast<int32_t>(members.values.size()));
  }
  return members;
}

std::optional<std::vector<CellColumn>> columns_by_key(Members& objects) {
  const size_t rows = objects.offsets.size() - 1;
  std::vector<CellColumn> columns;
  std::unordered_map<std::string_view, size_t> positions;
  for (size_t row = 0; row < rows; ++row) {
    // Keys mostly come in the same order.
    size_t position = 0;
    for (int32_t i = objects.offsets[row]; i < objects.offsets[row + 1]; ++i, ++position) {
      const std::string_view key = objects.keys[i].text();
      if (position >= columns.size() || columns[position].name != key) {
        position = positions.try_emplace(key, columns.size()).first->second;
      }
      if (position == kMostJsonKeys) return std::nullopt;
      if (position == columns.size())
        columns.push_back({std::string(key), std::vector<Cell>(rows)});
      Cell& cell = columns[position].cells[row];
      if (cell.kind() != CellKind::Absent) {
        objects.faults.push_back(
            {row, {.reason = "the key is given twice", .column = std::string(key)}});
      }
      cell = objects.values[i];
    }
  }
  return columns;
}

bool is_valid_json(const Cell& cell, int depth) {
  if (cell.kind() != CellKind::Object && cell.kind() != CellKind::Array) return true;
  if (depth > 8 * kMostJsonDepth) return false;
  const Members members = split_json({&cell, 1}, cell.kind());
  return members.faults.empty() && std::ranges::all_of(members.values, [&](const Cell& value) {
           return is_valid_json(value, depth + 1);
         });
}

}  // namespace bergy::ingest
