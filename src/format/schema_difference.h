#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/schema.h"

namespace bergy {

// One way in which a schema differs from an earlier one.
struct SchemaDifference {
  enum class Kind : uint8_t {
    Added,
    Dropped,
    Renamed,
    Type,
    Nullability,
    Doc,
    Default,
    Moved,
    Identifier,
  };

  Kind kind = Kind::Added;
  std::string column;  // Dotted, by its latest name.
  // For people. An added column has its type in `to`, a dropped one in `from`.
  std::optional<std::string> from;
  std::optional<std::string> to;

  bool operator==(const SchemaDifference&) const = default;
};
std::string_view to_string(SchemaDifference::Kind kind);

// Columns are matched by id. What lies in an added or a dropped one is not listed.
std::vector<SchemaDifference> differences_between(const Schema& before, const Schema& after);

}  // namespace bergy
