#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <simdjson.h>

// For walking the plan that DuckDB gives as JSON.
namespace bergy::sql {

// A missing member gives an element in error, as does everything under it.
using Json = simdjson::simdjson_result<simdjson::dom::element>;

template <typename T>
std::optional<T> get(const Json& json) {
  T value{};
  if (json.get(value) != simdjson::SUCCESS) return std::nullopt;
  return value;
}

inline std::string_view text(const Json& json) { return get<std::string_view>(json).value_or(""); }

inline std::vector<Json> elements(const Json& json) {
  std::vector<Json> all;
  if (const auto array = get<simdjson::dom::array>(json)) {
    for (simdjson::dom::element element : *array) all.emplace_back(simdjson::dom::element(element));
  }
  return all;
}

}  // namespace bergy::sql
