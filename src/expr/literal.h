#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "expr/predicate.h"

namespace bergy {

// A number as written, without rounding where that can be done: "7" is a long, "0.10" a decimal.
// One with an exponent, or with more than 38 digits, is a double.
std::optional<Literal> parse_number(std::string_view text);

// The type that a keyword such as DATE gives to the quoted text after it.
std::optional<Type> literal_type(std::string_view keyword);

// Whether a column of this name has to be quoted.
bool is_reserved_word(std::string_view word);

std::string to_string(const Literal& literal);

}  // namespace bergy
