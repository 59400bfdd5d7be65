#include "manifest/manifest_writer.h"

#include <algorithm>
#include <cmath>

#include "avro/container.h"
#include "avro/iceberg_types.h"
#include "avro/values.h"
#include "base/error.h"
#include "format/metadata_json.h"
#include "format/value_codec.h"
#include "manifest/entry_rules.h"
#include "manifest/manifest_schema.h"

namespace bergy {
namespace {

using avro::Encoder;

// Version 1 requires a block size, which nothing reads.
constexpr int64_t kLegacyBlockSize = int64_t{64} << 20;

// The values that one partition field has had.
class PartitionRange {
 public:
  void add(const Value& value) {
    const double* number = std::get_if<double>(&value);
    if (value.is_null()) {
      has_null_ = true;
    } else if (number != nullptr && std::isnan(*number)) {
      has_nan_ = true;
    } else {
      if (lower_.is_null() || value < lower_) lower_ = value;
      if (upper_.is_null() || value > upper_) upper_ = value;
    }
  }

  PartitionSummary summarize(const Type& type) const {
    PartitionSummary summary{.contains_null = has_null_, .contains_nan = has_nan_};
    if (!lower_.is_null()) {
      summary.lower_bound = encode_value(type, view_of(lower_));
      summary.upper_bound = encode_value(type, view_of(upper_));
    }
    return summary;
  }

 private:
  bool has_null_ = false;
  bool has_nan_ = false;
  Value lower_;
  Value upper_;
};

// Readers may bind the header's spec to the header's schema, so that must have the spec's sources.
const Schema& schema_for(const TableMetadata& table, const PartitionSpec& spec) {
  const auto has_sources = [&](const Schema& schema) {
    return std::ranges::all_of(spec.fields, [&](const PartitionField& field) {
      return field.transform.kind == TransformKind::Void || schema.find(field.source_id) != nullptr;
    });
  };
  if (has_sources(table.schema())) return table.schema();
  const auto latest = std::find_if(table.schemas.rbegin(), table.schemas.rend(), has_sources);
  return latest == table.schemas.rend() ? table.schema() : *latest;
}

Properties manifest_header(const TableMetadata& table, const ManifestOptions& options) {
  const PartitionSpec& spec = table.spec(options.spec_id);
  const Schema& schema = schema_for(table, spec);
  Properties header = {{"schema", to_json(schema)},
                       {"schema-id", std::to_string(schema.id)},
                       {"partition-spec", to_json(spec.fields)},
                       {"partition-spec-id", std::to_string(spec.id)},
                       {"format-version", std::to_string(table.format_version)}};
  if (table.format_version >= 2) {
    header["content"] = options.content == ManifestContent::Data ? "data" : "deletes";
  }
  return header;
}

// Java reads a length before each fixed value of a manifest, whatever the Avro schema says, and
// other readers follow the schema. Declared as bytes, the value is the same to both.
Type with_fixed_as_binary(Type partition_type) {
  for (Field& field : partition_type.fields) {
    if (field.type.kind == TypeKind::Fixed) field.type = {.kind = TypeKind::Binary};
  }
  return partition_type;
}

avro::ContainerWriter create_manifest(const TableContext& context, const ManifestOptions& options,
                                      const Type& partition_type) {
  const TableMetadata& table = *context.metadata;
  if (table.format_version == 1 && options.content != ManifestContent::Data) {
    fail(ErrorKind::InvalidArgument, "a version 1 table cannot have delete files");
  }
  const avro::Compression compression = avro::compression_from(
      table.properties, "write.manifest", avro::compression_from(table.properties, "write.avro"));
  return {
      context.io->create(options.location),
      avro::to_avro(manifest_entry_fields(table.format_version, partition_type), "manifest_entry"),
      manifest_header(table, options), compression, *context.runtime.random};
}

// One figure of every column that has it, as a map that is null if none has.
template <typename Figure>
void encode_metrics(Encoder& out, const DataFile& file,
                    std::optional<Figure> ColumnMetrics::* figure) {
  const auto count = std::ranges::count_if(
      file.metrics, [&](const ColumnMetrics& column) { return (column.*figure).has_value(); });
  if (!out.write_presence(count != 0)) return;
  out.write_long(count);
  for (const ColumnMetrics& column : file.metrics) {
    if (!(column.*figure)) continue;
    out.write_long(column.field_id);
    if constexpr (std::is_same_v<Figure, std::string>) {
      out.write_bytes(*(column.*figure));
    } else {
      out.write_long(*(column.*figure));
    }
  }
  out.write_long(0);
}

void encode_numbers(Encoder& out, const auto& numbers) {
  if (!out.write_presence(!numbers.empty())) return;
  out.write_items(numbers, [&](int64_t number) { out.write_long(number); });
}

// In the order of `manifest_entry_fields`.
void encode_entry(Encoder& out, int version, const ManifestEntry& entry,
                  std::string_view partition) {
  const DataFile& file = entry.file;
  out.write_long(static_cast<int64_t>(entry.status));
  if (version == 1) {
    out.write_long(entry.snapshot_id);
  } else {
    out.write_optional(entry.snapshot_id);
    out.write_optional(entry.sequence_number);
    out.write_optional(entry.file_sequence_number);
    out.write_long(static_cast<int64_t>(file.content));
  }
  out.write_bytes(file.path);
  out.write_bytes(to_string(file.format));
  out.write_fixed(partition);
  out.write_long(file.record_count);
  out.write_long(file.size_bytes);
  if (version == 1) out.write_long(kLegacyBlockSize);
  encode_metrics(out, file, &ColumnMetrics::size_bytes);
  encode_metrics(out, file, &ColumnMetrics::value_count);
  encode_metrics(out, file, &ColumnMetrics::null_count);
  encode_metrics(out, file, &ColumnMetrics::nan_count);
  encode_metrics(out, file, &ColumnMetrics::lower_bound);
  encode_metrics(out, file, &ColumnMetrics::upper_bound);
  out.write_optional(file.key_metadata);
  encode_numbers(out, file.split_offsets);
  if (version >= 2) encode_numbers(out, file.equality_ids);
  out.write_optional(file.sort_order_id);
  if (version >= 3) out.write_optional(file.first_row_id);
  if (version >= 2) out.write_optional(file.referenced_data_file);
  if (version >= 3) {
    out.write_optional(file.content_offset);
    out.write_optional(file.content_size_bytes);
  }
}

// Why `manifest` cannot take `entry`, or nothing.
std::optional<std::string> objection_to(const ManifestEntry& entry, const ManifestFile& manifest,
                                        int version) {
  const DataFile& file = entry.file;
  if (file.spec_id != manifest.spec_id) {
    return format_text("is of partition spec {}, not {}", file.spec_id, manifest.spec_id);
  }
  if ((file.content == FileContent::Data) != (manifest.content == ManifestContent::Data)) {
    return "is of the wrong content: a manifest holds either data files or delete files";
  }
  if (version >= 2 && entry.status != EntryStatus::Added && !entry.sequence_number) {
    return "is not new, and so needs its sequence number";
  }
  if (version < 3 && file.is_deletion_vector())
    return "is a deletion vector, which needs version 3";
  return defect_of(file);
}

}  // namespace

struct ManifestWriter::State {
  State(const TableContext& table, const ManifestOptions& options)
      : version(table.metadata->format_version),
        partition_type(table.metadata->partition_type(table.metadata->spec(options.spec_id))),
        partition_node(avro::to_avro(with_fixed_as_binary(partition_type).fields, "partition")),
        ranges(partition_type.fields.size()),
        file(create_manifest(table, options, with_fixed_as_binary(partition_type))) {}

  void encode_partition(const Partition& values) {
    if (values.size() != ranges.size()) {
      fail(ErrorKind::InvalidArgument,
           "the file has {} partition values, but its spec has {} fields", values.size(),
           ranges.size());
    }
    partition.truncate(0);
    for (size_t i = 0; i < values.size(); ++i) {
      const Field& field = partition_type.fields[i];
      if (field.type.kind == TypeKind::Unknown && !values[i].is_null()) {
        fail(ErrorKind::Unsupported,
             "the partition field {} has an unknown transform or source, and cannot be written",
             field.name);
      }
      try {
        const auto* bytes = std::get_if<std::string>(&values[i]);
        if (field.type.kind == TypeKind::Fixed && bytes &&
            std::ssize(*bytes) != field.type.length) {
          fail(ErrorKind::InvalidArgument, "a fixed value has the wrong length");
        }
        avro::write_value(partition, partition_node.members[i].type, values[i]);
      } catch (const Error&) {
        fail(ErrorKind::InvalidArgument, "the partition value for {} is not of type {}", field.name,
             to_string(field.type));
      }
    }
  }

  int version;
  Type partition_type;
  avro::Node partition_node;
  std::vector<PartitionRange> ranges;
  avro::ContainerWriter file;
  Encoder partition;
  ManifestFile manifest;
};

ManifestWriter::ManifestWriter(const TableContext& table, ManifestOptions options)
    : state_(std::make_unique<State>(table, options)) {
  state_->manifest = {.path = std::move(options.location),
                      .spec_id = options.spec_id,
                      .content = options.content,
                      .added_snapshot_id = options.snapshot_id};
  clear_counts(state_->manifest);
}

ManifestWriter::~ManifestWriter() = default;

void ManifestWriter::add(const ManifestEntry& entry) {
  State& state = *state_;
  ManifestFile& manifest = state.manifest;
  if (const auto objection = objection_to(entry, manifest, state.version)) {
    fail(ErrorKind::InvalidArgument, "the file {} {}", entry.file.path, *objection);
  }
  try {
    state.encode_partition(entry.file.partition);
  } catch (const Error& error) {
    throw error.within({.file = entry.file.path});
  }
  encode_entry(state.file.encoder(), state.version, entry, state.partition.bytes());
  state.file.end_record();

  count_entry(manifest, entry);
  for (size_t i = 0; i < state.ranges.size(); ++i) state.ranges[i].add(entry.file.partition[i]);
  if (entry.status != EntryStatus::Deleted && entry.sequence_number &&
      (manifest.min_sequence_number == kUnassignedSequenceNumber ||
       *entry.sequence_number < manifest.min_sequence_number)) {
    manifest.min_sequence_number = *entry.sequence_number;
  }
}

int64_t ManifestWriter::length() const { return state_->file.length(); }

ManifestFile ManifestWriter::finish() {
  State& state = *state_;
  std::vector<PartitionSummary>& summaries = state.manifest.partitions.emplace();
  for (size_t i = 0; i < state.ranges.size(); ++i) {
    summaries.push_back(state.ranges[i].summarize(state.partition_type.fields[i].type));
  }
  state.manifest.length = state.file.close_metadata();
  return state.manifest;
}

}  // namespace bergy
