#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bergy::cli {

// What unfinished SQL says about the name at the cursor.
struct CursorContext {
  enum class Wanted : uint8_t { Statement, Namespace, Relation, Procedure, Other };

  struct Mention {
    std::vector<std::string> name;
    std::string alias;  // Its own last part, if it has no other.
  };

  Wanted wanted = Wanted::Other;
  size_t start = 0;                    // Of the part that is being typed.
  std::string typed;                   // That part so far, without quotes.
  std::vector<std::string> qualifier;  // The parts before it.
  std::vector<Mention> relations;      // Of its statement, on either side of the cursor.
};

// Nothing inside a string or a comment.
std::optional<CursorContext> context_at(std::string_view text, size_t cursor);

}  // namespace bergy::cli
