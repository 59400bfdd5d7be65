#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "format/type.h"

namespace bergy::ingest {

// In lower case, with accents composed and without padding.
std::string folded(std::string_view name);

// For each of `names`, the position of the one of `known` that it means, which no other means. An
// exact name wins, then one that differs in case or padding, then one that also differs in its
// spaces, hyphens and underscores.
std::vector<std::optional<size_t>> match_names(std::span<const std::string> names,
                                               std::span<const std::string> known);

std::optional<size_t> match_name(const std::string& name, std::span<const std::string> known);

}  // namespace bergy::ingest
