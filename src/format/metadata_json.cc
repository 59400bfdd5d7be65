#include "format/metadata_json.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "format/embedded_json.h"
#include "format/json_slices.h"
#include "format/metadata_printer.h"
#include "format/update_json.h"

namespace bergy {
namespace {

constexpr int64_t kNoSnapshot = -1;

int read_format_version(const Json& json) {
  const int version = json.int32();
  if (version < 1) json.refuse("1 or more");
  if (version > kLatestFormatVersion) {
    fail(ErrorKind::Unsupported, "format version {} is not supported: Bergy reads versions 1 to {}",
         version, kLatestFormatVersion);
  }
  return version;
}

SnapshotPtr read_shared_snapshot(JsonStream& stream) {
  return std::make_shared<const Snapshot>(read_snapshot(stream));
}

SnapshotLogEntry read_snapshot_log_entry(JsonStream& stream) {
  const Json json = stream.parse();
  return {.timestamp_ms = json["timestamp-ms"].int64(),
          .snapshot_id = read_snapshot_id(json["snapshot-id"])};
}

void write_snapshot_log_entry(JsonWriter& out, const SnapshotLogEntry& entry) {
  out.object([&] {
    out.member("timestamp-ms", entry.timestamp_ms);
    out.member("snapshot-id", entry.snapshot_id);
  });
}

MetadataLogEntry read_metadata_log_entry(const Json& json) {
  return {.timestamp_ms = json["timestamp-ms"].int64(), .file = json["metadata-file"].text()};
}

void write_metadata_log_entry(JsonWriter& out, const MetadataLogEntry& entry) {
  out.object([&] {
    out.member("timestamp-ms", entry.timestamp_ms);
    out.member("metadata-file", entry.file);
  });
}

void write_encryption_key(JsonWriter& out, const EncryptionKey& key) {
  out.object([&] {
    out.member("key-id", key.id);
    out.member("encrypted-key-metadata", key.encrypted_metadata);
    out.member("encrypted-by-id", key.encrypted_by_id);
    if (!key.properties.empty()) out.member("properties", key.properties);
  });
}

// Reads into `table` the lists that grow with its age, and returns the other members.
Json read_long_lists(JsonStream& stream, TableMetadata& table) {
  Json rest{.kind = Json::Kind::Object};
  stream.for_each_member([&](JsonStream& member) {
    if (member.name() == "snapshots") {
      member.for_each_item(
          [&](JsonStream& item) { table.snapshots.push_back(read_shared_snapshot(item)); });
    } else if (member.name() == "snapshot-log") {
      member.for_each_item(
          [&](JsonStream& item) { table.snapshot_log.push_back(read_snapshot_log_entry(item)); });
    } else if (member.name() == "schemas") {
      member.for_each_item(
          [&](JsonStream& item) { table.schemas.push_back(read_schema(item.parse())); });
    } else {
      rest.children.push_back(member.parse());
    }
  });
  return rest;
}

template <typename Item>
void check_listed(const std::vector<Item>& items, int32_t id, std::string_view member) {
  if (std::ranges::count(items, id, &Item::id) != 1) {
    fail(ErrorKind::Corrupt, "'{}' is {}, which is not defined exactly once", member, id);
  }
}

void read_current_schema(const Json& json, TableMetadata& table) {
  table.last_column_id = json["last-column-id"].int32();
  if (!table.schemas.empty()) {
    table.current_schema_id = json["current-schema-id"].int32();
  } else if (table.format_version == 1) {
    table.schemas = {read_schema(json["schema"])};
    table.current_schema_id = table.schemas.front().id;
  } else {
    fail(ErrorKind::Corrupt, "'schemas' is missing");
  }
  check_listed(table.schemas, table.current_schema_id, "current-schema-id");
}

void read_specs(const Json& json, TableMetadata& table) {
  if (table.format_version > 1 || json.find("partition-specs") != nullptr) {
    table.specs = json["partition-specs"].map(read_spec);
    table.default_spec_id = json["default-spec-id"].int32();
  } else {
    table.specs = {{.fields = read_partition_fields(json["partition-spec"])}};
  }
  if (table.format_version > 1 || json.find("last-partition-id") != nullptr) {
    table.last_partition_id = json["last-partition-id"].int32();
  }
  for (const PartitionSpec& spec : table.specs) {
    for (const PartitionField& field : spec.fields) {
      table.last_partition_id = std::max(table.last_partition_id, field.field_id);
    }
  }
  check_listed(table.specs, table.default_spec_id, "default-spec-id");
}

void read_sort_orders(const Json& json, TableMetadata& table) {
  if (table.format_version > 1 || json.find("sort-orders") != nullptr) {
    table.sort_orders = json["sort-orders"].map(read_sort_order);
    table.default_sort_order_id = json["default-sort-order-id"].int32();
  }
  // The unsorted order needs no definition.
  if (table.default_sort_order_id == 0 &&
      !std::ranges::contains(table.sort_orders, 0, &SortOrder::id)) {
    table.sort_orders.emplace_back();
  }
  check_listed(table.sort_orders, table.default_sort_order_id, "default-sort-order-id");
}

void read_refs(const Json& json, TableMetadata& table) {
  if (const Json* refs = json.find("refs")) {
    for (const Json& ref : refs->members()) table.refs.emplace(ref.name, read_ref(ref));
  }
  const int64_t current =
      json.optional("current-snapshot-id", read_snapshot_id).value_or(kNoSnapshot);
  if (current != kNoSnapshot) table.refs.emplace(kMainBranch, SnapshotRef{.snapshot_id = current});
  const auto main = table.refs.find(kMainBranch);
  if (main != table.refs.end() && main->second.snapshot_id != current) {
    fail(ErrorKind::Corrupt, "'current-snapshot-id' is {}, but the main branch is at {}", current,
         main->second.snapshot_id);
  }
}

// Early writers of version 3 left it out, and gave no row an id.
int64_t read_next_row_id(const Json& json, const TableMetadata& table) {
  const bool has_row_ids = std::ranges::any_of(table.snapshots, [](const SnapshotPtr& snapshot) {
    return snapshot->first_row_id.has_value();
  });
  return has_row_ids || json.find("next-row-id") != nullptr ? json["next-row-id"].int64() : 0;
}

// Each walk towards a root marks what it passes, and ends at the first mark.
void check_no_cycle(const std::vector<SnapshotPtr>& snapshots) {
  struct Node {
    std::optional<int64_t> parent_id;
    const Snapshot* walked_from = nullptr;
  };
  std::unordered_map<int64_t, Node> nodes(snapshots.size());
  for (const SnapshotPtr& snapshot : snapshots) nodes[snapshot->id] = {snapshot->parent_id};
  for (const SnapshotPtr& start : snapshots) {
    for (auto at = nodes.find(start->id); at != nodes.end();) {
      Node& node = at->second;
      if (node.walked_from == start.get()) {
        fail(ErrorKind::Corrupt, "snapshot {} is its own ancestor", at->first);
      }
      if (node.walked_from != nullptr || !node.parent_id) break;
      node.walked_from = start.get();
      at = nodes.find(*node.parent_id);
    }
  }
}

// Whether the list is one line of descent, as most are. Its ids are known to differ.
bool is_one_line(const std::vector<SnapshotPtr>& snapshots) {
  for (size_t i = 0; i < snapshots.size(); ++i) {
    if (snapshots[i]->id == snapshots.front()->parent_id) return false;
    if (i > 0 && snapshots[i]->parent_id != snapshots[i - 1]->id) return false;
  }
  return true;
}

void check_snapshots(const TableMetadata& table) {
  std::vector<int64_t> ids;
  ids.reserve(table.snapshots.size());
  for (const SnapshotPtr& snapshot : table.snapshots) {
    if (snapshot->sequence_number > table.last_sequence_number) {
      fail(ErrorKind::Corrupt, "snapshot {} has sequence number {}, above 'last-sequence-number'",
           snapshot->id, snapshot->sequence_number);
    }
    ids.push_back(snapshot->id);
  }
  std::ranges::sort(ids);
  if (const auto repeated = std::ranges::adjacent_find(ids); repeated != ids.end()) {
    fail(ErrorKind::Corrupt, "'snapshots' lists {} twice", *repeated);
  }
  if (!is_one_line(table.snapshots)) check_no_cycle(table.snapshots);
  for (const auto& [name, ref] : table.refs) {
    if (!std::ranges::binary_search(ids, ref.snapshot_id)) {
      fail(ErrorKind::Corrupt, "'{}' is at snapshot {}, which 'snapshots' lacks", name,
           ref.snapshot_id);
    }
  }
}

void read_table(JsonStream& stream, TableMetadata& table) {
  const Json json = read_long_lists(stream, table);
  table.format_version = read_format_version(json["format-version"]);
  if (table.format_version > 1 || json.find("table-uuid") != nullptr) {
    table.uuid = json["table-uuid"].text();
  }
  table.location = json["location"].text();
  if (table.format_version > 1) table.last_sequence_number = json["last-sequence-number"].int64();
  if (table.format_version > 2) table.next_row_id = read_next_row_id(json, table);
  table.last_updated_ms = json["last-updated-ms"].int64();
  read_current_schema(json, table);
  read_specs(json, table);
  read_sort_orders(json, table);
  read_refs(json, table);
  table.properties = json.optional_properties("properties");
  table.metadata_log = json.optional_list("metadata-log", read_metadata_log_entry);
  table.statistics = json.optional_list("statistics", read_statistics);
  table.partition_statistics =
      json.optional_list("partition-statistics", read_partition_statistics);
  table.encryption_keys = json.optional_list("encryption-keys", read_encryption_key);
  table.unknown_fields = json.members_except({"format-version",
                                              "table-uuid",
                                              "location",
                                              "last-sequence-number",
                                              "next-row-id",
                                              "last-updated-ms",
                                              "last-column-id",
                                              "current-schema-id",
                                              "schema",
                                              "partition-specs",
                                              "default-spec-id",
                                              "partition-spec",
                                              "last-partition-id",
                                              "sort-orders",
                                              "default-sort-order-id",
                                              "refs",
                                              "current-snapshot-id",
                                              "properties",
                                              "metadata-log",
                                              "statistics",
                                              "partition-statistics",
                                              "encryption-keys"});
  check_snapshots(table);
}

// A later version may trip the reader before it gets to say which version it is.
void refuse_later_version(std::string_view bytes) {
  JsonStream::read(bytes, [](JsonStream& stream) {
    stream.for_each_member([](JsonStream& member) {
      if (member.name() == "format-version") read_format_version(member.parse());
    });
  });
}

void write_layout(JsonWriter& out, const TableMetadata& table) {
  out.member("last-column-id", table.last_column_id);
  if (table.format_version == 1) {
    write_schema(out.key("schema"), table.schema());
    write_partition_fields(out.key("partition-spec"), table.spec().fields);
  }
  out.member("current-schema-id", table.current_schema_id);
  out.key("schemas").array(table.schemas, write_schema);
  out.member("default-spec-id", table.default_spec_id);
  out.key("partition-specs").array(table.specs, write_spec);
  out.member("last-partition-id", table.last_partition_id);
  out.member("default-sort-order-id", table.default_sort_order_id);
  out.key("sort-orders").array(table.sort_orders, write_sort_order);
}

// `snapshots` is the text of the table's, if that is known.
void write_history(JsonWriter& out, const TableMetadata& table, std::string_view snapshots) {
  out.key("current-snapshot-id");
  if (const auto main = table.refs.find(kMainBranch); main != table.refs.end()) {
    out.value(main->second.snapshot_id);
  } else if (table.format_version < 3) {
    out.value(kNoSnapshot);
  } else {
    out.raw("null");
  }
  out.key("refs").object([&] {
    for (const auto& [name, ref] : table.refs) write_ref(out.key(name), ref);
  });
  if (snapshots.empty()) {
    out.key("snapshots").array(table.snapshots, [&](JsonWriter&, const SnapshotPtr& snapshot) {
      write_snapshot(out, *snapshot);
    });
  } else {
    out.key("snapshots").array(std::array{snapshots}, std::mem_fn(&JsonWriter::raw));
  }
  out.key("statistics").array(table.statistics, write_statistics);
  out.key("partition-statistics").array(table.partition_statistics, write_partition_statistics);
  out.key("snapshot-log").array(table.snapshot_log, write_snapshot_log_entry);
  out.key("metadata-log").array(table.metadata_log, write_metadata_log_entry);
}

std::string print_table(const TableMetadata& metadata, std::string_view snapshots) {
  // Room that stays unused is never touched, while growing would copy everything.
  constexpr size_t kRoomPerSnapshot = 1024;
  JsonWriter out(metadata.snapshots.size() * kRoomPerSnapshot);
  out.object([&] {
    out.member("format-version", metadata.format_version);
    if (!metadata.uuid.empty()) out.member("table-uuid", metadata.uuid);
    out.member("location", metadata.location);
    if (metadata.format_version > 1) {
      out.member("last-sequence-number", metadata.last_sequence_number);
    }
    if (metadata.format_version > 2) out.member("next-row-id", metadata.next_row_id);
    out.member("last-updated-ms", metadata.last_updated_ms);
    write_layout(out, metadata);
    out.member("properties", metadata.properties);
    if (!metadata.encryption_keys.empty()) {
      out.key("encryption-keys").array(metadata.encryption_keys, write_encryption_key);
    }
    write_history(out, metadata, snapshots);
    out.members(metadata.unknown_fields);
  });
  return out.finish();
}

}  // namespace

TableMetadata read_table(JsonStream& stream) {
  TableMetadata table;
  read_table(stream, table);
  return table;
}

TableMetadata parse_table_metadata(std::string_view bytes) {
  return parse_table_metadata(StoredText::of(bytes));
}

TableMetadata parse_table_metadata(const StoredText& text) {
  TableMetadata table;
  auto rest = take_leading_items(text, "snapshots", table.snapshots, read_shared_snapshot);
  std::string bytes = rest ? *std::move(rest) : text.part(0);
  rest = take_leading_items(StoredText::of(bytes), "snapshot-log", table.snapshot_log,
                            read_snapshot_log_entry);
  if (rest) bytes = *std::move(rest);
  try {
    JsonStream::read(bytes, [&](JsonStream& stream) { read_table(stream, table); });
  } catch (const Error&) {
    refuse_later_version(bytes);
    throw;
  }
  return table;
}

std::string to_json(const TableMetadata& metadata) { return print_table(metadata, {}); }

std::string MetadataPrinter::print(const TableMetadata& metadata) {
  std::unique_lock lock(mutex_);
  Printed printed = std::exchange(last_, {});
  lock.unlock();
  const auto differs = std::ranges::mismatch(printed.snapshots, metadata.snapshots).in1;
  if (differs != printed.snapshots.end()) printed = {};
  for (const SnapshotPtr& added : std::span(metadata.snapshots).subspan(printed.snapshots.size())) {
    JsonWriter out;
    write_snapshot(out, *added);
    if (!printed.text.empty()) printed.text += ',';
    printed.text += out.finish();
    printed.snapshots.push_back(added);
  }
  std::string json = print_table(metadata, printed.text);
  lock.lock();
  std::swap(last_, printed);
  return json;
}

EncryptionKey read_encryption_key(const Json& json) {
  return {.id = json["key-id"].text(),
          .encrypted_metadata = json["encrypted-key-metadata"].text(),
          .encrypted_by_id = json.optional("encrypted-by-id", &Json::text),
          .properties = json.optional_properties("properties")};
}

}  // namespace bergy
