#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/properties.h"

namespace bergy {

// JSON members that Bergy does not know, as name and JSON text. They are written back unchanged.
using UnknownFields = std::vector<std::pair<std::string, std::string>>;

enum class Operation : uint8_t { Append, Replace, Overwrite, Delete };
std::string_view to_string(Operation operation);

// A snapshot's summary without its operation, packed into one allocation: a table can have tens of
// thousands of them.
class Summary {
 public:
  using Entry = std::pair<std::string_view, std::string_view>;

  Summary() = default;
  explicit Summary(const Properties& properties);
  static Summary of(std::span<const Entry> entries);

  std::optional<std::string_view> get(std::string_view key) const;
  // Nothing when absent or malformed.
  std::optional<int64_t> count(std::string_view key) const;
  Properties to_properties() const;
  void for_each(const std::function<void(const Entry&)>& visit) const;

  bool operator==(const Summary& other) const;

 private:
  std::string packed_;
};

struct Snapshot {
  int64_t id = 0;
  std::optional<int64_t> parent_id;
  int64_t sequence_number = 0;
  int64_t timestamp_ms = 0;
  // Absent only where a version 1 writer stored no summary.
  std::optional<Operation> operation;
  Summary summary;
  std::string manifest_list;
  // What version 1 may have in place of a manifest list.
  std::vector<std::string> manifests;
  std::optional<int32_t> schema_id;
  std::optional<int64_t> first_row_id;
  std::optional<int64_t> added_rows;
  std::optional<std::string> key_id;
  UnknownFields unknown_fields;

  bool operator==(const Snapshot&) const = default;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

inline constexpr std::string_view kMainBranch = "main";

enum class RefKind : uint8_t { Branch, Tag };

struct Retention {
  std::optional<int64_t> max_ref_age_ms;
  std::optional<int32_t> min_snapshots_to_keep;  // Branches only.
  std::optional<int64_t> max_snapshot_age_ms;    // Branches only.

  bool operator==(const Retention&) const = default;
};

struct SnapshotRef {
  int64_t snapshot_id = 0;
  RefKind kind = RefKind::Branch;
  Retention retention;

  bool operator==(const SnapshotRef&) const = default;
};

}  // namespace bergy
