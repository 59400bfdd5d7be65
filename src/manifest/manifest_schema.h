#pragma once

#include <cstdint>
#include <vector>

#include "format/type.h"

// The field ids of `manifest_entry`, and of the `data_file` in it.
namespace bergy::entry_field {

inline constexpr int32_t kStatus = 0;
inline constexpr int32_t kSnapshotId = 1;
inline constexpr int32_t kDataFile = 2;
inline constexpr int32_t kSequenceNumber = 3;
inline constexpr int32_t kFileSequenceNumber = 4;
inline constexpr int32_t kPath = 100;
inline constexpr int32_t kFormat = 101;
inline constexpr int32_t kPartition = 102;
inline constexpr int32_t kRecordCount = 103;
inline constexpr int32_t kFileSize = 104;
inline constexpr int32_t kBlockSize = 105;
inline constexpr int32_t kColumnSizes = 108;
inline constexpr int32_t kValueCounts = 109;
inline constexpr int32_t kNullCounts = 110;
inline constexpr int32_t kLowerBounds = 125;
inline constexpr int32_t kUpperBounds = 128;
inline constexpr int32_t kKeyMetadata = 131;
inline constexpr int32_t kSplitOffsets = 132;
inline constexpr int32_t kContent = 134;
inline constexpr int32_t kEqualityIds = 135;
inline constexpr int32_t kNanCounts = 137;
inline constexpr int32_t kSortOrderId = 140;
inline constexpr int32_t kFirstRowId = 142;
inline constexpr int32_t kReferencedDataFile = 143;
inline constexpr int32_t kContentOffset = 144;
inline constexpr int32_t kContentSize = 145;

}  // namespace bergy::entry_field

// The field ids of `manifest_file`, and of the `field_summary` in it.
namespace bergy::list_field {

inline constexpr int32_t kPath = 500;
inline constexpr int32_t kLength = 501;
inline constexpr int32_t kSpecId = 502;
inline constexpr int32_t kAddedSnapshotId = 503;
inline constexpr int32_t kAddedFiles = 504;
inline constexpr int32_t kExistingFiles = 505;
inline constexpr int32_t kDeletedFiles = 506;
inline constexpr int32_t kPartitions = 507;
inline constexpr int32_t kContainsNull = 509;
inline constexpr int32_t kLowerBound = 510;
inline constexpr int32_t kUpperBound = 511;
inline constexpr int32_t kAddedRows = 512;
inline constexpr int32_t kExistingRows = 513;
inline constexpr int32_t kDeletedRows = 514;
inline constexpr int32_t kSequenceNumber = 515;
inline constexpr int32_t kMinSequenceNumber = 516;
inline constexpr int32_t kContent = 517;
inline constexpr int32_t kContainsNan = 518;
inline constexpr int32_t kKeyMetadata = 519;
inline constexpr int32_t kFirstRowId = 520;

}  // namespace bergy::list_field

namespace bergy {

// The specification's structs in one format version, in the order in which Java writes them.
std::vector<Field> manifest_entry_fields(int format_version, const Type& partition_type);
std::vector<Field> manifest_file_fields(int format_version);
std::vector<Field> partition_summary_fields();

}  // namespace bergy
