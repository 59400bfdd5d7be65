#include "format/identifier.h"

#include "base/error.h"
#include "format/quoting.h"

namespace bergy {
namespace {

std::optional<std::string> take_part(std::string_view& text) {
  if (!text.empty() && is_name_quote(text.front())) return take_quoted(text);
  const std::string_view part = text.substr(0, text.find('.'));
  text.remove_prefix(part.size());
  return std::string(trim(part));
}

}  // namespace

Identifier::Identifier(Namespace levels, std::string name)
    : levels(std::move(levels)), name(std::move(name)) {}

Identifier::Identifier(std::string_view dotted) : levels(parse_dotted_name(dotted)) {
  name = std::move(levels.back());
  levels.pop_back();
  if (levels.empty()) levels.emplace_back(kDefaultNamespace);
}

std::vector<std::string> parse_dotted_name(std::string_view text) {
  std::vector<std::string> parts;
  for (std::string_view rest = trim(text);; rest = trim(rest.substr(1))) {
    std::optional<std::string> part = take_part(rest);
    if (!part)
      fail(ErrorKind::InvalidArgument, "The name '{}' has a quote that is not closed", text);
    if (part->empty()) fail(ErrorKind::InvalidArgument, "The name '{}' has an empty part", text);
    parts.push_back(std::move(*part));
    rest = trim(rest);
    if (rest.empty()) return parts;
    if (rest.front() != '.') {
      fail(ErrorKind::InvalidArgument, "The name '{}' needs a dot after its quoted part", text);
    }
  }
}

std::string to_dotted_name(const std::vector<std::string>& parts) {
  std::vector<std::string> written;
  for (const std::string& part : parts) {
    const bool is_plain =
        !part.empty() && part.find_first_of(".\"`") == part.npos && trim(part) == part;
    written.push_back(is_plain ? part : quote(part, '"'));
  }
  return join(written, ".");
}

std::string to_string(const Identifier& identifier) {
  std::vector<std::string> parts = identifier.levels;
  parts.push_back(identifier.name);
  return to_dotted_name(parts);
}

}  // namespace bergy
