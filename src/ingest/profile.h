#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bergy/load.h"
#include "ingest/rows.h"

// What a column's values look like, for choosing its type and the way to read it.
namespace bergy::ingest {

// Where the cells that are being looked at come from.
struct Origin {
  const std::string& file;
  std::span<const int64_t> lines;
};

// How often something was seen, and where first.
struct Tally {
  int64_t count = 0;
  std::string first;  // "'01234' on line 2 of a.csv".

  void add(std::string_view text, const Origin& origin, size_t row);
  void merge(const Tally& other);
  explicit operator bool() const { return count > 0; }
};

// The values that are numbers under one choice of decimal mark.
struct NumberProfile {
  int64_t count = 0;
  uint16_t traits = 0;  // Of any of them.
  int64_t id_like = 0;
  bool fits_long = true;
  bool fits_double = true;
  int whole_digits = 0;
  int scale = 0;

  void merge(const NumberProfile& other);
};

struct MomentProfile {
  struct Range {
    int least = INT32_MAX;
    int most = 0;
  };

  int64_t count = 0;
  bool has_time = false;
  bool has_offset = false;
  bool has_nanos = false;
  Tally short_years;

  // Those whose spelling does not tell their order, and how many of them each `DateOrder` fits.
  Tally unordered;
  std::array<int64_t, 3> fitting{};
  Tally ambiguous;  // Another day if day and month change places.
  int64_t dotted = 0;
  Range first_parts;
  Range last_parts;

  void merge(const MomentProfile& other);
};

// A convention of one file's column. Empty if no value depends on it, or if `doubt` says why.
template <typename T>
struct Choice {
  std::optional<T> value;
  std::optional<Problem> doubt;
  std::string note;  // For a choice that the column's own values do not prove.
};

struct Profile {
  static constexpr size_t kPoint = 0;
  static constexpr size_t kComma = 1;

  std::string name;
  // Neither null, nor empty, nor a word for null.
  int64_t values = 0;
  int64_t words_for_null = 0;
  int64_t json_strings = 0;
  int64_t json_numbers = 0;
  int64_t booleans = 0;
  int64_t objects = 0;
  int64_t arrays = 0;
  bool has_nan = false;
  int64_t infinities = 0;

  // By decimal mark. Once it is chosen, both are those of the choice.
  std::array<NumberProfile, 2> numbers;
  std::array<Tally, 2> only_with;
  Tally with_either;  // Such as "1,234", which is two different numbers.
  bool has_either_with_comma = false;
  Tally code_like;
  Tally not_numbers;

  MomentProfile moments;
  Tally not_moments;

  std::vector<Profile> fields;
  // Each of these has one at most. `members` stands for `fields` when there are too many.
  std::vector<Profile> members;
  std::vector<Profile> elements;

  Choice<char> decimal;
  Choice<DateOrder> order;

  void add(std::span<const Cell> cells, const Origin& origin, int depth = 0);
  // `other` comes later in the input. Choices stay as they are.
  void merge(const Profile& other);

  const Profile* find_field(std::string_view field_name) const;
  // Of the values of its objects, whatever their keys.
  Profile all_members() const;
};

// A profile whose fields are the columns.
Profile profile_rows(const Rows& rows, const std::string& file);

}  // namespace bergy::ingest
