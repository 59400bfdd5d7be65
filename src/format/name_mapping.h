#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/schema.h"

namespace bergy {

inline constexpr std::string_view kNameMappingProperty = "schema.name-mapping.default";

// Gives field ids to the columns of files that were written without them.
struct MappedField {
  std::optional<int32_t> field_id;
  std::vector<std::string> names;
  std::vector<MappedField> fields;

  bool operator==(const MappedField&) const = default;
};

using NameMapping = std::vector<MappedField>;

const MappedField* find_mapped_field(std::span<const MappedField> level, std::string_view name);

NameMapping make_name_mapping(const Schema& schema);
// `mapping` after the table's schema became `schema`. A renamed field gains a name. A name stays
// with the field that first had it, so that a column dropped and added again shows no old values.
NameMapping update_name_mapping(const NameMapping& mapping, const Schema& schema);

NameMapping parse_name_mapping(std::string_view json);
std::string to_json(const NameMapping& mapping);

}  // namespace bergy
