#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/type.h"

namespace bergy {

// Names from a top-level column down to a field. "element", "key" and "value" step into lists and
// maps.
using ColumnPath = std::vector<std::string>;

// Lookups walk the tree: resolve once, outside any loop over rows or files.
struct Schema {
  int32_t id = 0;
  std::vector<Field> fields;
  std::vector<int32_t> identifier_field_ids;

  // At any depth; null when absent.
  const Field* find(int32_t field_id) const;
  // An exact name wins; otherwise one that differs in letter case alone, if it is the only one.
  const Field* find(const ColumnPath& path) const;
  // As `find`, but throws `NotFound` with the nearest name.
  const Field& field(const ColumnPath& path) const;
  // Reads what a user typed: a column of exactly that name, else a dotted path whose parts may be
  // quoted. Throws as `field` does.
  ColumnPath resolve(std::string_view name) const;

  // The fields from the top level down to `field_id`, itself included; empty when absent.
  std::vector<const Field*> ancestry(int32_t field_id) const;
  // Dotted; empty when absent.
  std::string name_of(int32_t field_id) const;
  int32_t highest_field_id() const;

  // Only the given fields, whole, inside their ancestors, in this schema's order.
  Schema select(std::span<const int32_t> field_ids) const;

  bool operator==(const Schema&) const = default;
};

// Visits every field at every depth, parents first.
void for_each_field(std::span<const Field> fields, const std::function<void(const Field&)>& visit);
// Also within structs, so that files from before a column was required can be read.
void make_optional(std::vector<Field>& fields);

// Refuses repeated ids or names, bad identifier fields, and types or defaults that
// `format_version` lacks.
void validate(const Schema& schema, int format_version);

// Numbers every field from `last_column_id + 1`, and advances it. A field whose name `base` has
// keeps its id from there. Identifier fields follow their columns.
Schema assign_fresh_ids(const Schema& schema, int32_t& last_column_id,
                        const Schema* base = nullptr);

}  // namespace bergy
