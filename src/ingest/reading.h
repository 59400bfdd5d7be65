#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bergy/load.h"
#include "ingest/profile.h"

namespace bergy::ingest {

// Where a column's type comes from. An inferred one takes only values like those that it was
// inferred from, so that any other sends the load back to look at every row.
enum class Typing : uint8_t { Inferred, Stored, Declared };

// How one file's values become a column, or a part of one. Any value that it does not provide for
// is refused.
struct Reading {
  Field field;
  std::string path;
  std::optional<std::string> source;  // Its name in the file, if the file has it.
  Typing typing = Typing::Stored;

  char decimal = 0;  // 0 while no value has needed one.
  std::optional<DateOrder> order;
  bool takes_codes = true;  // See `Number::CodeLike`.
  bool needs_offset = false;
  bool is_blank = false;  // It is text for want of any value.

  std::vector<Reading> children;  // For each of the type's fields.
  // Of a struct, the file's fields that are left out; and those left out while they are empty.
  std::set<std::string> ignored;
  std::set<std::string> ignored_if_empty;
};

// What every reading of a load shares.
struct Rules {
  explicit Rules(const LoadOptions& load);

  const LoadOptions& options;
  const std::chrono::time_zone* zone = nullptr;
};

// `own` is the column in the one file, and `all` in all of them. Throws `InvalidArgument` if the
// type needs a convention that is in doubt.
Reading make_reading(const Field& field, const std::string& path, Typing typing, const Profile& own,
                     const Profile& all, const Rules& rules, std::vector<std::string>& notes);

}  // namespace bergy::ingest
