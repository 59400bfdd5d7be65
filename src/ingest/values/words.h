#pragma once

#include <optional>
#include <string_view>

namespace bergy::ingest {

// Such as "NULL", "n/a" and "\N". They mean null in a column that is not text.
bool is_word_for_null(std::string_view text);

// "true" and "false" in any case, or as a spreadsheet translates them. `is_lenient` adds yes and
// no, their initials, and 1 and 0.
std::optional<bool> scan_boolean(std::string_view text, bool is_lenient);

// Whether it could be a number, a date or a boolean, as a column's name seldom could.
bool looks_typed(std::string_view text);

}  // namespace bergy::ingest
