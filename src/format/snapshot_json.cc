#include <charconv>

#include "base/error.h"
#include "format/json_parts.h"

namespace bergy {
namespace {

constexpr std::string_view kOperation = "operation";

std::optional<Operation> parse_operation(std::string_view name) {
  using enum Operation;
  for (const Operation operation : {Append, Replace, Overwrite, Delete}) {
    if (to_string(operation) == name) return operation;
  }
  return std::nullopt;
}

// An operation that is missing or unknown may have changed anything, so it counts as an overwrite.
// An unknown one stays among the entries, to be written back as it was.
void read_summary(JsonStream& stream, Snapshot& snapshot) {
  thread_local std::vector<Summary::Entry> entries;
  entries.clear();
  stream.for_each_member([&snapshot](JsonStream& member) {
    const std::string_view value = member.parse().view();
    if (member.name() == kOperation) {
      snapshot.operation = parse_operation(value);
      if (snapshot.operation) return;
    }
    entries.emplace_back(member.name(), value);
  });
  snapshot.summary = Summary::of(entries);
  if (!snapshot.operation && !entries.empty()) snapshot.operation = Operation::Overwrite;
}

void write_summary(JsonWriter& out, Operation operation, const Summary& summary) {
  out.object([&] {
    if (operation != Operation::Overwrite || !summary.get(kOperation)) {
      out.member(kOperation, to_string(operation));
    }
    summary.for_each([&](const Summary::Entry& entry) { out.member(entry.first, entry.second); });
  });
}

// The members that a snapshot cannot do without.
struct Seen {
  bool id = false;
  bool timestamp = false;
  bool manifests = false;
};

void read_snapshot_member(const Json& json, Snapshot& snapshot, Seen& seen) {
  if (json.name == "snapshot-id") {
    snapshot.id = read_snapshot_id(json);
    seen.id = true;
  } else if (json.name == "timestamp-ms") {
    snapshot.timestamp_ms = json.int64();
    seen.timestamp = true;
  } else if (json.name == "manifest-list") {
    snapshot.manifest_list = json.view();
    if (snapshot.manifest_list.empty()) json.refuse("a location");
    seen.manifests = true;
  } else if (json.name == "manifests") {
    snapshot.manifests = json.map(&Json::text);
    seen.manifests = true;
  } else if (json.name == "parent-snapshot-id") {
    snapshot.parent_id = read_snapshot_id(json);
  } else if (json.name == "sequence-number") {
    snapshot.sequence_number = json.int64();
  } else if (json.name == "schema-id") {
    snapshot.schema_id = json.int32();
  } else if (json.name == "first-row-id") {
    snapshot.first_row_id = json.int64();
  } else if (json.name == "added-rows") {
    snapshot.added_rows = json.int64();
  } else if (json.name == "key-id") {
    snapshot.key_id = json.text();
  } else {
    snapshot.unknown_fields.emplace_back(json.name, json.to_text());
  }
}

StatisticsBlob read_blob(const Json& json) {
  return {.type = json["type"].text(),
          .snapshot_id = read_snapshot_id(json["snapshot-id"]),
          .sequence_number = json["sequence-number"].int64(),
          .fields = json["fields"].map(&Json::int32),
          .properties = json.optional_properties("properties")};
}

void write_blob(JsonWriter& out, const StatisticsBlob& blob) {
  out.object([&] {
    out.member("type", blob.type);
    out.member("snapshot-id", blob.snapshot_id);
    out.member("sequence-number", blob.sequence_number);
    out.member("fields", blob.fields);
    if (!blob.properties.empty()) out.member("properties", blob.properties);
  });
}

}  // namespace

int64_t read_snapshot_id(const Json& json) {
  uint64_t id = 0;
  const auto [end, error] = std::from_chars(json.token.begin(), json.token.end(), id);
  const bool is_unsigned =
      json.kind == Json::Kind::Number && error == std::errc() && end == json.token.end();
  return is_unsigned ? static_cast<int64_t>(id) : json.int64();
}

Snapshot read_snapshot(JsonStream& stream) {
  Snapshot snapshot;
  Seen seen;
  stream.for_each_member([&](JsonStream& member) {
    if (member.name() == "summary") {
      read_summary(member, snapshot);
    } else if (const Json json = member.parse(); json.kind != Json::Kind::Null) {
      read_snapshot_member(json, snapshot, seen);
    }
  });
  if (!seen.id) fail(ErrorKind::Corrupt, "'snapshot-id' is missing in a snapshot");
  if (!seen.timestamp || !seen.manifests) {
    fail(ErrorKind::Corrupt, "'{}' is missing in snapshot {}",
         seen.timestamp ? "manifest-list" : "timestamp-ms", snapshot.id);
  }
  if (!snapshot.manifest_list.empty()) snapshot.manifests.clear();
  return snapshot;
}

void write_snapshot(JsonWriter& out, const Snapshot& snapshot) {
  out.object([&] {
    if (snapshot.sequence_number != 0) out.member("sequence-number", snapshot.sequence_number);
    out.member("snapshot-id", snapshot.id);
    out.member("parent-snapshot-id", snapshot.parent_id);
    out.member("timestamp-ms", snapshot.timestamp_ms);
    if (snapshot.operation)
      write_summary(out.key("summary"), *snapshot.operation, snapshot.summary);
    if (snapshot.manifest_list.empty()) {
      out.member("manifests", snapshot.manifests);
    } else {
      out.member("manifest-list", snapshot.manifest_list);
    }
    out.member("schema-id", snapshot.schema_id);
    out.member("first-row-id", snapshot.first_row_id);
    out.member("added-rows", snapshot.added_rows);
    out.member("key-id", snapshot.key_id);
    out.members(snapshot.unknown_fields);
  });
}

SnapshotRef read_ref(const Json& json) {
  const std::string type = to_lower(json["type"].view());
  if (type != "branch" && type != "tag") json["type"].refuse("branch or tag");
  return {
      .snapshot_id = read_snapshot_id(json["snapshot-id"]),
      .kind = type == "tag" ? RefKind::Tag : RefKind::Branch,
      .retention = {.max_ref_age_ms = json.optional("max-ref-age-ms", &Json::int64),
                    .min_snapshots_to_keep = json.optional("min-snapshots-to-keep", &Json::int32),
                    .max_snapshot_age_ms = json.optional("max-snapshot-age-ms", &Json::int64)}};
}

void write_ref(JsonWriter& out, const SnapshotRef& ref) {
  out.object([&] {
    out.member("snapshot-id", ref.snapshot_id);
    out.member("type", ref.kind == RefKind::Tag ? "tag" : "branch");
    out.member("min-snapshots-to-keep", ref.retention.min_snapshots_to_keep);
    out.member("max-snapshot-age-ms", ref.retention.max_snapshot_age_ms);
    out.member("max-ref-age-ms", ref.retention.max_ref_age_ms);
  });
}

StatisticsFile read_statistics(const Json& json) {
  return {
      .snapshot_id = read_snapshot_id(json["snapshot-id"]),
      .path = json["statistics-path"].text(),
      .size_bytes = json["file-size-in-bytes"].int64(),
      .footer_size_bytes = json["file-footer-size-in-bytes"].int64(),
      .blobs = json["blob-metadata"].map(read_blob),
      .unknown_fields = json.members_except({"snapshot-id", "statistics-path", "file-size-in-bytes",
                                             "file-footer-size-in-bytes", "blob-metadata"})};
}

void write_statistics(JsonWriter& out, const StatisticsFile& file) {
  out.object([&] {
    out.member("snapshot-id", file.snapshot_id);
    out.member("statistics-path", file.path);
    out.member("file-size-in-bytes", file.size_bytes);
    out.member("file-footer-size-in-bytes", file.footer_size_bytes);
    out.key("blob-metadata").array(file.blobs, write_blob);
    out.members(file.unknown_fields);
  });
}

PartitionStatisticsFile read_partition_statistics(const Json& json) {
  return {.snapshot_id = read_snapshot_id(json["snapshot-id"]),
          .path = json["statistics-path"].text(),
          .size_bytes = json["file-size-in-bytes"].int64(),
          .unknown_fields =
              json.members_except({"snapshot-id", "statistics-path", "file-size-in-bytes"})};
}

void write_partition_statistics(JsonWriter& out, const PartitionStatisticsFile& file) {
  out.object([&] {
    out.member("snapshot-id", file.snapshot_id);
    out.member("statistics-path", file.path);
    out.member("file-size-in-bytes", file.size_bytes);
    out.members(file.unknown_fields);
  });
}

}  // namespace bergy
