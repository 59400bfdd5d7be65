#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "format/type.h"

// Field ids that the specification reserves.
namespace bergy::reserved {

inline constexpr int32_t kFile = 2147483646;
inline constexpr int32_t kPosition = 2147483645;
inline constexpr int32_t kSpecId = 2147483643;
inline constexpr int32_t kPartition = 2147483642;
inline constexpr int32_t kDeleteFilePath = 2147483546;
inline constexpr int32_t kDeletePosition = 2147483545;
inline constexpr int32_t kRowId = 2147483540;
inline constexpr int32_t kLastUpdatedSequenceNumber = 2147483539;

inline constexpr int32_t kFirstId = 2147483448;

}  // namespace bergy::reserved

namespace bergy {

struct TableMetadata;

// The column that a scan of `table` gives on request under `name`: `_file`, `_pos`, `_spec_id`,
// `_partition`, and from version 3 `_row_id` and `_last_updated_sequence_number`.
std::optional<Field> find_metadata_column(const TableMetadata& table, std::string_view name);

}  // namespace bergy
