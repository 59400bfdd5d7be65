#include "format/table_properties.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "format/name_mapping.h"

namespace bergy {
namespace {

constexpr int64_t kInt = std::numeric_limits<int32_t>::max();
constexpr int64_t kLong = std::numeric_limits<int64_t>::max();

// In both lists, a key that ends in a dot stands for every key that starts with it.

struct IntegerProperty {
  std::string_view key;
  int64_t least;
  int64_t most;
};

constexpr auto kIntegers = std::to_array<IntegerProperty>({
    {"commit.manifest.min-count-to-merge", 0, kInt},
    {"commit.manifest.target-size-bytes", 1, kLong},
    {"commit.retry.max-wait-ms", 0, kInt},
    {"commit.retry.min-wait-ms", 0, kInt},
    {"commit.retry.num-retries", 0, kInt},
    {"commit.retry.total-timeout-ms", 0, kInt},
    {"commit.status-check.max-wait-ms", 0, kLong},
    {"commit.status-check.min-wait-ms", 0, kLong},
    {"commit.status-check.num-retries", 0, kInt},
    {"commit.status-check.total-timeout-ms", 0, kLong},
    {"history.expire.max-ref-age-ms", 1, kLong},
    {"history.expire.max-snapshot-age-ms", 0, kLong},
    {"history.expire.min-snapshots-to-keep", 1, kInt},
    {"maintenance.compaction.min-input-files", 1, kInt},
    {"maintenance.orphans.min-age-ms", 24 * 60 * 60 * 1000, kLong},
    {"read.split.open-file-cost", 0, kLong},
    {"read.split.planning-lookback", 1, kInt},
    {"read.split.target-size", 1, kLong},
    {"write.avro.compression-level", -kInt, 22},
    {"write.delete.target-file-size-bytes", 1, kLong},
    {"write.metadata.metrics.max-inferred-column-defaults", 0, kInt},
    {"write.metadata.previous-versions-max", 0, kInt},
    {"write.orc.block-size-bytes", 1, kLong},
    {"write.orc.stripe-size-bytes", 1, kLong},
    {"write.parquet.bloom-filter-max-bytes", 1, kInt},
    {"write.parquet.compression-level", -kInt, 22},
    {"write.parquet.dict-size-bytes", 1, kInt},
    {"write.parquet.page-row-limit", 1, kInt},
    {"write.parquet.page-size-bytes", 1, kInt},
    {"write.parquet.row-group-size-bytes", 1, kLong},
    {"write.summary.partition-limit", 0, kInt},
    {"write.target-file-size-bytes", 1, kLong},
});

struct ChoiceProperty {
  std::string_view key;
  std::string_view choices;
};

constexpr std::string_view kBoolean = "true, false";
constexpr std::string_view kFormats = "parquet, orc, avro";
constexpr std::string_view kRowChanges = "copy-on-write, merge-on-read";
constexpr std::string_view kIsolation = "serializable, snapshot";
constexpr std::string_view kParquetCodecs =
    "zstd, gzip, snappy, lz4, lz4_raw, brotli, uncompressed";

constexpr auto kChoices = std::to_array<ChoiceProperty>({
    {"commit.manifest-merge.enabled", kBoolean},
    {"gc.enabled", kBoolean},
    {"maintenance.compaction.enabled", kBoolean},
    {"maintenance.enabled", kBoolean},
    {"maintenance.expiry.enabled", kBoolean},
    {"maintenance.manifests.enabled", kBoolean},
    {"maintenance.orphans.enabled", kBoolean},
    {"write.avro.compression-codec", "gzip, zstd, snappy, uncompressed"},
    {"write.delete.format.default", kFormats},
    {"write.delete.granularity", "file, partition"},
    {"write.delete.isolation-level", kIsolation},
    {"write.delete.mode", kRowChanges},
    {"write.delete.parquet.compression-codec", kParquetCodecs},
    {"write.distribution-mode", "none, hash, range"},
    {"write.format.default", kFormats},
    {"write.merge.isolation-level", kIsolation},
    {"write.merge.mode", kRowChanges},
    {"write.metadata.compression-codec", "none, gzip"},
    {"write.metadata.delete-after-commit.enabled", kBoolean},
    {"write.object-storage.enabled", kBoolean},
    {"write.object-storage.partitioned-paths", kBoolean},
    {"write.orc.compression-codec", "zlib, zstd, snappy, lz4, none"},
    {"write.parquet.bloom-filter-enabled.column.", kBoolean},
    {"write.parquet.compression-codec", kParquetCodecs},
    {"write.update.isolation-level", kIsolation},
    {"write.update.mode", kRowChanges},
    {"write.wap.enabled", kBoolean},
});

// Engines show these among a table's properties, but they describe its metadata.
constexpr auto kReserved = std::to_array<std::string_view>(
    {"uuid", "snapshot-count", "current-snapshot-id", "current-snapshot-summary",
     "current-snapshot-timestamp-ms", "current-schema", "default-partition-spec",
     "default-sort-order"});

bool matches(std::string_view key, std::string_view listed) {
  return listed.ends_with('.') ? key.starts_with(listed) : key == listed;
}

bool is_one_of(std::string_view value, std::string_view choices) {
  return std::ranges::any_of(split(choices, ','), [&](const std::string& choice) {
    return equals_ignoring_case(trim(choice), value);
  });
}

bool is_metrics_mode(std::string_view value) {
  constexpr std::string_view kTruncate = "truncate(";
  if (!to_lower(value).starts_with(kTruncate) || !value.ends_with(')')) {
    return is_one_of(value, "none, counts, full");
  }
  value.remove_prefix(kTruncate.size());
  value.remove_suffix(1);
  const int64_t length = parse_integer(value).value_or(0);
  return length > 0 && length <= kInt;
}

}  // namespace

void check_table_property(std::string_view key, std::string_view value) {
  const auto refuse = [&](std::string_view expected) {
    fail(ErrorKind::InvalidArgument, "the property '{}' must be {}, not '{}'", key, expected,
         value);
  };
  if (key.empty()) fail(ErrorKind::InvalidArgument, "a property needs a name");
  if (std::ranges::contains(kReserved, key)) {
    fail(ErrorKind::InvalidArgument, "the property '{}' is reserved and cannot be set", key);
  }
  for (const auto& [listed, least, most] : kIntegers) {
    if (!matches(key, listed)) continue;
    const std::optional<int64_t> number = parse_integer(value);
    if (!number || *number < least || *number > most) {
      refuse(most == kLong ? format_text("an integer of at least {}", least)
                           : format_text("an integer from {} to {}", least, most));
    }
  }
  for (const auto& [listed, choices] : kChoices) {
    if (matches(key, listed) && !is_one_of(value, choices)) {
      refuse(format_text("one of {}", choices));
    }
  }
  if ((key == "write.metadata.metrics.default" || matches(key, "write.metadata.metrics.column.")) &&
      !is_metrics_mode(value)) {
    refuse("one of none, counts, truncate(LENGTH), full");
  }
  if (key == kNameMappingProperty) {
    try {
      parse_name_mapping(value);
    } catch (const Error&) {
      refuse("a name mapping in JSON");
    }
  }
}

}  // namespace bergy
