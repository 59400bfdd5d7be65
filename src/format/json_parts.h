#pragma once

#include <cstdint>
#include <vector>

#include "format/json_reader.h"
#include "format/json_writer.h"
#include "format/table_metadata.h"

// The JSON of the values that table metadata, view metadata and catalog messages are made of.
namespace bergy {

// The specification's JSON single-value form.
Value read_value(const Json& json, const Type& type);
void write_value(JsonWriter& out, const Type& type, const Value& value);

Schema read_schema(const Json& json);
void write_schema(JsonWriter& out, const Schema& schema);

std::vector<PartitionField> read_partition_fields(const Json& json);
void write_partition_fields(JsonWriter& out, const std::vector<PartitionField>& fields);
PartitionSpec read_spec(const Json& json);
void write_spec(JsonWriter& out, const PartitionSpec& spec);

SortOrder read_sort_order(const Json& json);
void write_sort_order(JsonWriter& out, const SortOrder& order);

// An id that was written as unsigned is read as the long with the same bits.
int64_t read_snapshot_id(const Json& json);
Snapshot read_snapshot(JsonStream& stream);
void write_snapshot(JsonWriter& out, const Snapshot& snapshot);

SnapshotRef read_ref(const Json& json);
void write_ref(JsonWriter& out, const SnapshotRef& ref);

StatisticsFile read_statistics(const Json& json);
void write_statistics(JsonWriter& out, const StatisticsFile& file);
PartitionStatisticsFile read_partition_statistics(const Json& json);
void write_partition_statistics(JsonWriter& out, const PartitionStatisticsFile& file);

}  // namespace bergy
