#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace bergy {

// Levels from the outermost in. Empty is the catalog's root.
using Namespace = std::vector<std::string>;

inline constexpr std::string_view kDefaultNamespace = "default";

// The name of a table or a view.
struct Identifier {
  Namespace levels;
  std::string name;

  Identifier() = default;
  Identifier(Namespace levels, std::string name);
  // Implicit, from "sales.orders". A bare name is in the default namespace.
  Identifier(std::string_view dotted);
  Identifier(const std::string& dotted) : Identifier(std::string_view(dotted)) {}
  Identifier(const char* dotted) : Identifier(std::string_view(dotted)) {}

  auto operator<=>(const Identifier&) const = default;
};

// Splits at dots. A part may be quoted with `"` or backticks, doubled inside it.
std::vector<std::string> parse_dotted_name(std::string_view text);
// The reverse, quoting only the parts that need it.
std::string to_dotted_name(const std::vector<std::string>& parts);
std::string to_string(const Identifier& identifier);

}  // namespace bergy
