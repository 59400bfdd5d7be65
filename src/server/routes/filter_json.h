#pragma once

#include "expr/filter.h"
#include "format/json_reader.h"

namespace bergy::server {

// The names in a request to plan a scan.
struct ScanNames {
  const Schema& schema;
  bool is_case_sensitive = true;

  const Field& field(std::string_view name) const;
};

// A filter that matches at least the rows that the protocol's predicate does. It matches more only
// where the predicate applies a function or a transform, or compares two columns.
Filter read_filter(const Json& json, const ScanNames& names);

}  // namespace bergy::server
