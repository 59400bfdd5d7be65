#pragma once

#include <span>
#include <string_view>

#include "format/type.h"

// Questions about fields and their nesting. A chain is what `Schema::ancestry` gives.
namespace bergy {

// An exact name wins; otherwise one that differs in letter case alone, if it is the only one.
const Field* find_by_name(std::span<const Field> siblings, std::string_view name);

// A list whose elements, or a map whose values, are structs.
bool is_collection_of_structs(const Type& type);

// Whether the chain's last field is inside a list or a map.
bool is_repeated(std::span<const Field* const> chain);
// Whether it can be null: a required field is, where a struct around it is.
bool is_nullable(std::span<const Field* const> chain);

// Nested values are positional. This carries the defaults of `field` over from its `former` type.
void reshape_defaults(Field& field, const Type& former);

}  // namespace bergy
