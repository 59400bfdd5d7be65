#pragma once

#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "format/type.h"
#include "ingest/profile.h"

// The types of new columns. All are optional, and have no ids.
namespace bergy::ingest {

struct Inference {
  int format_version = 0;
  bool has_timezone = false;
  // Takes a sentence for each column that looks like numbers or dates, and has to be text.
  std::vector<std::string>& notes;
};

// A type that holds every value as it was written. `profile`'s conventions have been chosen.
Type infer_type(const Profile& profile, const std::string& name, const Inference& inference);

// A date or a timestamp, whatever else the column holds.
Type infer_moment_type(const MomentProfile& moments, const Inference& inference);

Type type_of_column(const arrow::Field& column, int format_version);

// `type` with the struct fields that only `other` has. With `widens`, a primitive type also gives
// way to one that it can be promoted to.
Type unite(Type type, const Type& other, bool widens);

}  // namespace bergy::ingest
