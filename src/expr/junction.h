#pragma once

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <variant>
#include <vector>

namespace bergy {

// The `Junction`, And or Or, of predicates or filters: flat, and with constants folded.
template <typename Junction, typename Node>
Node make_junction(std::vector<Node> operands) {
  constexpr bool kNeutral = std::is_same_v<Junction, typename Node::And>;
  std::vector<Node> kept;
  for (Node& operand : operands) {
    if (const bool* constant = std::get_if<bool>(&operand.node)) {
      if (*constant != kNeutral) return std::move(operand);
    } else if (auto* inner = std::get_if<Junction>(&operand.node)) {
      std::ranges::move(inner->operands, std::back_inserter(kept));
    } else {
      kept.push_back(std::move(operand));
    }
  }
  if (kept.size() == 1) return std::move(kept.front());
  return kept.empty() ? Node(kNeutral) : Node(Junction{std::move(kept)});
}

}  // namespace bergy
