#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "expr/bounds.h"
#include "manifest/manifest_reader.h"
#include "manifest/record_view.h"

namespace bergy {

// Judges and decodes the entry that a `RecordView` is at. Borrows all its arguments.
class EntryDecoder {
 public:
  EntryDecoder(const TableMetadata& table, const ManifestFile& manifest,
               const EntrySelection& selection, const RecordLayout& layout,
               const RecordView& record);
  EntryDecoder(const EntryDecoder&) = delete;
  EntryDecoder& operator=(const EntryDecoder&) = delete;

  // Call once for every entry, in order: row ids are inherited by counting.
  EntryStatus begin_entry();
  // Whether the selection's filters pass the entry. Does not allocate.
  bool is_selected() { return is_selected(bounds_of_); }
  // The same for a caller who has looked the bounds up already.
  bool is_selected(const BoundsOf& bounds_of);
  Bounds bounds_of(const Filter::Test& test) const;
  ManifestEntry decode();

 private:
  void bind_partition(const avro::Node* written);
  void load_partition();
  FileContent content() const;
  void inherit_sequence_numbers(ManifestEntry& entry) const;
  std::vector<ColumnMetrics> look_up_metrics(std::span<const int32_t> ids) const;
  std::vector<ColumnMetrics> decode_metrics() const;

  const ManifestFile& manifest_;
  const EntrySelection& selection_;
  const RecordLayout& layout_;
  const RecordView& record_;
  const PartitionSpec& spec_;
  Type partition_type_;
  Filter partition_filter_;
  BoundsOf bounds_of_;
  std::optional<std::vector<int32_t>> metrics_for_;  // Sorted and distinct.

  // For each written partition field, its position in the spec.
  std::vector<std::optional<size_t>> partition_positions_;
  // Neighbours tend to share a partition, which is then decoded and judged only once.
  std::string partition_bytes_;
  Partition partition_;
  std::optional<bool> partition_passes_;

  EntryStatus status_ = EntryStatus::Added;
  std::optional<int64_t> first_row_id_;
  std::optional<int64_t> next_row_id_;
};

// What a partition of `spec` must pass for its files to be selected.
Filter partition_filter_of(const EntrySelection& selection, const PartitionSpec& spec);

}  // namespace bergy
