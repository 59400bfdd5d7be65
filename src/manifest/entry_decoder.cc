#include "manifest/entry_decoder.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "avro/iceberg_types.h"
#include "avro/values.h"
#include "base/error.h"
#include "expr/file_bounds.h"
#include "format/limits.h"
#include "manifest/entry_rules.h"
#include "manifest/manifest_schema.h"

namespace bergy {
namespace {

using namespace entry_field;
using avro::Decoder;

const PartitionSpec& spec_of(const TableMetadata& table, const ManifestFile& manifest) {
  const auto found = std::ranges::find(table.specs, manifest.spec_id, &PartitionSpec::id);
  if (found == table.specs.end()) {
    fail(ErrorKind::Corrupt, "the manifest is of partition spec {}, which the table does not have",
         manifest.spec_id);
  }
  return *found;
}

// By id, else by name, else by position: early writers numbered partition fields as they pleased.
std::optional<size_t> find_written(const std::vector<avro::Member>& members,
                                   const PartitionSpec& spec, size_t position) {
  const PartitionField& field = spec.fields[position];
  auto found = std::ranges::find(members, field.field_id, &avro::Member::id);
  if (found == members.end()) {
    found = std::ranges::find_if(members, [&](const avro::Member& member) {
      return member.original_name() == field.name || member.name == avro::sanitize_name(field.name);
    });
  }
  if (found != members.end()) return found - members.begin();
  return members.size() == spec.fields.size() ? std::optional(position) : std::nullopt;
}

// Reuses the string that `value` holds.
void assign(Value& value, const ValueView& view) {
  auto* text = std::get_if<std::string>(&value);
  if (const auto* bytes = std::get_if<std::string_view>(&view); bytes && text) {
    text->assign(*bytes);
  } else {
    value = to_value(view);
  }
}

FileFormat decode_format(std::string_view name) {
  try {
    return parse_file_format(name);
  } catch (const Error&) {
    fail(ErrorKind::Corrupt, "an entry has the unknown file format '{}'", percent_encode(name));
  }
}

// Gathers the maps of an entry into one record for each column, in order of id.
class MetricsBuilder {
 public:
  void reserve(size_t columns) { columns_.reserve(columns); }

  std::vector<ColumnMetrics> take() {
    if (latecomers_.empty()) return std::move(columns_);
    columns_.append_range(std::views::values(latecomers_));
    std::ranges::sort(columns_, {}, &ColumnMetrics::field_id);
    return std::move(columns_);
  }

  ColumnMetrics& operator[](int32_t id) {
    // Maps are nearly always in order of id.
    if (next_ >= columns_.size() || columns_[next_].field_id != id) {
      if (columns_.size() + latecomers_.size() > kMaxMeasured) {
        fail(ErrorKind::Corrupt, "an entry has metrics for over {} columns", kMaxMeasured);
      }
      if (columns_.empty() || columns_.back().field_id < id) {
        next_ = columns_.size();
        columns_.emplace_back().field_id = id;
      } else {
        const auto place = std::ranges::lower_bound(columns_, id, {}, &ColumnMetrics::field_id);
        next_ = place - columns_.begin();
        if (place->field_id != id) {
          if (columns_.end() - place > kMaxShifted) return latecomer(id);
          columns_.insert(place, {.field_id = id});
        }
      }
    }
    return columns_[next_++];
  }

 private:
  // With room for the reserved columns.
  static constexpr size_t kMaxMeasured = kMaxColumns + 100;
  // Making room among many would take quadratic time for a map that runs backwards.
  static constexpr ptrdiff_t kMaxShifted = 64;

  ColumnMetrics& latecomer(int32_t id) {
    return latecomers_.try_emplace(id, ColumnMetrics{.field_id = id}).first->second;
  }

  std::vector<ColumnMetrics> columns_;
  std::map<int32_t, ColumnMetrics> latecomers_;
  size_t next_ = 0;
};

}  // namespace

Filter partition_filter_of(const EntrySelection& selection, const PartitionSpec& spec) {
  return all_of({project_inclusive(selection.filter, spec), selection.partition_filter});
}

EntryDecoder::EntryDecoder(const TableMetadata& table, const ManifestFile& manifest,
                           const EntrySelection& selection, const RecordLayout& layout,
                           const RecordView& record)
    : manifest_(manifest),
      selection_(selection),
      layout_(layout),
      record_(record),
      spec_(spec_of(table, manifest)),
      partition_type_(table.partition_type(spec_)),
      partition_filter_(partition_filter_of(selection, spec_)),
      bounds_of_([this](const Filter::Test& test) { return bounds_of(test); }),
      metrics_for_(selection.metrics_for),
      partition_(spec_.fields.size()) {
  if (metrics_for_) {
    std::ranges::sort(*metrics_for_);
    metrics_for_->erase(std::ranges::unique(*metrics_for_).begin(), metrics_for_->end());
  }
  if (manifest.content == ManifestContent::Data) next_row_id_ = manifest.first_row_id;
  bind_partition(layout.node(kPartition));
}

void EntryDecoder::bind_partition(const avro::Node* written) {
  if (written != nullptr) partition_positions_.resize(written->members.size());
  for (size_t position = 0; position < spec_.fields.size(); ++position) {
    const PartitionField& field = spec_.fields[position];
    const auto index = written ? find_written(written->members, spec_, position) : std::nullopt;
    if (index && !partition_positions_[*index]) {
      partition_positions_[*index] = position;
    } else if (field.transform.kind != TransformKind::Void) {
      fail(ErrorKind::Corrupt, "the manifest lacks the partition field {}", field.name);
    }
  }
}

EntryStatus EntryDecoder::begin_entry() {
  const int64_t status = record_.get_long(kStatus);
  if (status < 0 || status > 2)
    fail(ErrorKind::Corrupt, "an entry has the unknown status {}", status);
  record_.get(kDataFile);  // Were it null, its fields would have been found in the wrong bytes.
  status_ = static_cast<EntryStatus>(status);
  first_row_id_ = record_.find_long(kFirstRowId);
  if (next_row_id_ && !first_row_id_ && status_ != EntryStatus::Deleted) {
    first_row_id_ = next_row_id_;
    if (__builtin_add_overflow(*first_row_id_, record_.get_long(kRecordCount), &*next_row_id_)) {
      fail(ErrorKind::Corrupt, "the record counts add up to more than there are row ids");
    }
  }
  return status_;
}

void EntryDecoder::load_partition() {
  if (!spec_.fields.empty() && (record_.has(kPartition) || spec_.is_partitioned())) {
    Decoder decoder = record_.get(kPartition);
    const std::string_view start = decoder.rest();
    // No encoded tuple is a prefix of another.
    if (partition_passes_ && start.starts_with(partition_bytes_)) return;
    const std::vector<avro::Member>& members = layout_.node(kPartition)->members;
    for (size_t i = 0; i < members.size(); ++i) {
      if (const std::optional<size_t> position = partition_positions_[i]) {
        const Type& type = partition_type_.fields[*position].type;
        assign(partition_[*position], avro::read_primitive(decoder, members[i].type, type));
      } else {
        decoder.skip(members[i].type);
      }
    }
    partition_bytes_ = start.substr(0, start.size() - decoder.remaining());
  } else if (partition_passes_) {
    return;
  }
  partition_passes_ = matches(partition_filter_, spec_, partition_);
}

FileContent EntryDecoder::content() const {
  const int64_t content = record_.find_long(kContent).value_or(0);
  const bool deletes = manifest_.content == ManifestContent::Deletes;
  if (deletes ? content != 1 && content != 2 : content != 0) {
    fail(ErrorKind::Corrupt, "a manifest of {} has an entry with the content {}",
         deletes ? "deletes" : "data files", content);
  }
  return static_cast<FileContent>(content);
}

Bounds EntryDecoder::bounds_of(const Filter::Test& test) const {
  const int32_t id = test.field_id;
  if (manifest_.content == ManifestContent::Deletes) {
    // The other columns of an equality delete say nothing about the rows that it deletes.
    bool compared = false;
    record_.for_each_item(kEqualityIds, [&](Decoder& item) { compared |= item.read_long() == id; });
    if (!compared) return {};
  }
  MetricsView metrics{.value_count = record_.find_count(kValueCounts, id),
                      .null_count = record_.find_count(kNullCounts, id),
                      .lower_bound = record_.find_bound(kLowerBounds, id),
                      .upper_bound = record_.find_bound(kUpperBounds, id)};
  if (test.type.is_floating()) metrics.nan_count = record_.find_count(kNanCounts, id);
  return file_bounds(test.type, metrics, record_.get_long(kRecordCount));
}

bool EntryDecoder::is_selected(const BoundsOf& bounds_of) {
  if (!partition_filter_.is_always(true)) {
    load_partition();
    if (!*partition_passes_) return false;
  }
  return content() == FileContent::PositionDeletes || might_match(selection_.filter, bounds_of);
}

void EntryDecoder::inherit_sequence_numbers(ManifestEntry& entry) const {
  entry.sequence_number = record_.find_long(kSequenceNumber);
  entry.file_sequence_number = record_.find_long(kFileSequenceNumber);
  const int64_t inherited = manifest_.sequence_number;
  if (status_ == EntryStatus::Added || inherited == 0) {
    if (inherited == kUnassignedSequenceNumber) return;
    entry.sequence_number = entry.sequence_number.value_or(inherited);
    entry.file_sequence_number = entry.file_sequence_number.value_or(inherited);
  } else if (layout_.node(kSequenceNumber) == nullptr) {  // Version 1.
    entry.sequence_number = 0;
    entry.file_sequence_number = 0;
  } else if (!entry.sequence_number) {
    // A guess could apply deletes to the wrong rows. Early writers left it out of deleted entries.
    if (status_ == EntryStatus::Existing && manifest_.min_sequence_number != inherited) {
      fail(ErrorKind::Corrupt, "the existing file {} has no sequence number", entry.file.path);
    }
    entry.sequence_number = inherited;
  }
}

std::vector<ColumnMetrics> EntryDecoder::look_up_metrics(std::span<const int32_t> ids) const {
  std::vector<ColumnMetrics> columns;
  for (const int32_t id : ids) {
    ColumnMetrics column{.field_id = id,
                         .size_bytes = record_.find_count(kColumnSizes, id),
                         .value_count = record_.find_count(kValueCounts, id),
                         .null_count = record_.find_count(kNullCounts, id),
                         .nan_count = record_.find_count(kNanCounts, id)};
    column.lower_bound = record_.find_bound(kLowerBounds, id);
    column.upper_bound = record_.find_bound(kUpperBounds, id);
    if (column != ColumnMetrics{.field_id = id}) columns.push_back(std::move(column));
  }
  return columns;
}

std::vector<ColumnMetrics> EntryDecoder::decode_metrics() const {
  constexpr size_t kFewColumns = 4;
  if (metrics_for_ && metrics_for_->size() <= kFewColumns) return look_up_metrics(*metrics_for_);
  MetricsBuilder columns;
  if (!metrics_for_ && record_.has(kValueCounts)) {
    constexpr size_t kWidestExpected = 4096;
    columns.reserve(std::min(record_.get(kValueCounts).read_item_count(), kWidestExpected));
  }
  const auto gather = [&](int32_t map, auto figure, auto read) {
    record_.for_each_entry(map, [&](int32_t id, Decoder& decoder) {
      const auto value = read(decoder);
      if (!metrics_for_ || std::ranges::binary_search(*metrics_for_, id))
        columns[id].*figure = value;
    });
  };
  const auto count = [](Decoder& decoder) { return decoder.read_long(); };
  const auto bound = [](Decoder& decoder) { return decoder.read_bytes(); };
  gather(kValueCounts, &ColumnMetrics::value_count, count);
  gather(kColumnSizes, &ColumnMetrics::size_bytes, count);
  gather(kNullCounts, &ColumnMetrics::null_count, count);
  gather(kNanCounts, &ColumnMetrics::nan_count, count);
  gather(kLowerBounds, &ColumnMetrics::lower_bound, bound);
  gather(kUpperBounds, &ColumnMetrics::upper_bound, bound);
  return columns.take();
}

ManifestEntry EntryDecoder::decode() {
  load_partition();
  ManifestEntry entry{
      .status = status_,
      .snapshot_id = record_.find_long(kSnapshotId).value_or(manifest_.added_snapshot_id),
      .file = {.content = content(),
               .path = std::string(record_.get_bytes(kPath)),
               .format = decode_format(record_.get_bytes(kFormat)),
               .spec_id = manifest_.spec_id,
               .partition = partition_,
               .record_count = record_.get_long(kRecordCount),
               .size_bytes = record_.get_long(kFileSize),
               .metrics = decode_metrics(),
               .sort_order_id = record_.find_int(kSortOrderId),
               .first_row_id = first_row_id_,
               .content_offset = record_.find_long(kContentOffset),
               .content_size_bytes = record_.find_long(kContentSize)}};
  DataFile& file = entry.file;
  file.key_metadata = record_.find_bytes(kKeyMetadata);
  file.referenced_data_file = record_.find_bytes(kReferencedDataFile);
  record_.for_each_item(kSplitOffsets,
                        [&](Decoder& item) { file.split_offsets.push_back(item.read_long()); });
  record_.for_each_item(kEqualityIds,
                        [&](Decoder& item) { file.equality_ids.push_back(item.read_int()); });
  if (const auto defect = defect_of(file)) fail(ErrorKind::Corrupt, "{} {}", file.path, *defect);
  inherit_sequence_numbers(entry);
  return entry;
}

}  // namespace bergy
