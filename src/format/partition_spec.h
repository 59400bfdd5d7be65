#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/schema.h"
#include "format/transform.h"

namespace bergy {

inline constexpr int32_t kFirstPartitionFieldId = 1000;

struct PartitionField {
  int32_t source_id = 0;
  int32_t field_id = 0;
  std::string name;
  Transform transform;
  // The arguments after the first, which only an unknown transform has.
  std::vector<int32_t> further_source_ids;

  bool operator==(const PartitionField&) const = default;
};

struct PartitionSpec {
  int32_t id = 0;
  std::vector<PartitionField> fields;

  // False when every field is void.
  bool is_partitioned() const;
  bool operator==(const PartitionSpec&) const = default;
};

// A value for each field of a spec, in its order.
using Partition = std::vector<Value>;

// A transform of a column that is still known by name.
struct Term {
  ColumnPath column;
  Transform transform;
};

// As Spark spells it: "region", "days(ts)", "day(ts)", "bucket(16, id)", "truncate(4, name)".
Term parse_term(std::string_view text);
std::string to_string(const Term& term);

// Refuses missing or unsuitable sources, and repeated names, ids or transforms.
void validate(const PartitionSpec& spec, const Schema& schema);

// "ts_day=2026-09-24/region=eu", with names and values escaped.
std::string partition_path(const PartitionSpec& spec, const Schema& schema,
                           const Partition& partition);

}  // namespace bergy
