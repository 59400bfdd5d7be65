#include "server/console/responses.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/secrets.h"
#include "format/partition_text.h"

namespace bergy::server::console {
namespace {

bool looks_secret(std::string key, std::string_view value) {
  std::erase_if(key, [](unsigned char c) { return std::isalpha(c) == 0; });
  return names_a_secret(key) || holds_a_secret(value);
}

// The words that a summary puts before a figure's name. Only the one for removals varies.
struct Figure {
  std::string_view member;
  std::string_view name;
  std::string_view removed;
};
constexpr std::array<Figure, 4> kFigures = {{{"records", "records", "deleted"},
                                             {"dataFiles", "data-files", "deleted"},
                                             {"deleteFiles", "delete-files", "removed"},
                                             {"bytes", "files-size", "removed"}}};

void write_figures(JsonWriter& out, std::string_view side, const Summary& summary) {
  out.key(side).object([&] {
    for (const Figure& figure : kFigures) {
      const auto count = [&](std::string_view prefix) {
        return summary.count(format_text("{}-{}", prefix, figure.name));
      };
      std::optional<int64_t> value = count(side == "removed" ? figure.removed : side);
      // Writers that keep a total leave out a change of nothing.
      if (!value && count("total")) value = 0;
      write_nullable(out, figure.member, value);
    }
  });
}

std::string_view content_of(const DataFile& file) {
  switch (file.content) {
    case FileContent::Data: return "data";
    case FileContent::EqualityDeletes: return "equality-deletes";
    case FileContent::PositionDeletes:
      return file.is_deletion_vector() ? "deletion-vector" : "position-deletes";
  }
  std::unreachable();
}

}  // namespace

void write_text_or_null(JsonWriter& out, std::string_view name, std::string_view text) {
  text.empty() ? out.key(name).raw("null") : out.member(name, text);
}

void write_id(JsonWriter& out, std::string_view name, std::optional<int64_t> id) {
  write_text_or_null(out, name, id ? std::to_string(*id) : "");
}

std::optional<int64_t> id_of(const SnapshotPtr& snapshot) {
  return snapshot ? std::optional(snapshot->id) : std::nullopt;
}

void write_properties(JsonWriter& out, std::string_view name, Properties properties) {
  for (auto& [key, value] : properties) {
    if (looks_secret(key, value)) value = "********";
  }
  out.member(name, properties);
}

void write_seen(JsonWriter& out, const TableMetadata& table) {
  out.key("seen").object([&] {
    out.member("uuid", table.uuid);
    write_id(out, "currentSnapshotId", id_of(table.head()));
  });
}

void write_snapshot(JsonWriter& out, const Snapshot& snapshot) {
  write_id(out, "id", snapshot.id);
  write_id(out, "parentId", snapshot.parent_id);
  write_id(out, "sequenceNumber", snapshot.sequence_number);
  out.member("time", snapshot.timestamp_ms);
  write_text_or_null(out, "operation", snapshot.operation ? to_string(*snapshot.operation) : "");
  write_nullable(out, "schemaId", snapshot.schema_id);
  for (const std::string_view side : {"added", "removed", "total"}) {
    write_figures(out, side, snapshot.summary);
  }
}

void write_snapshot(JsonWriter& out, std::string_view name, const SnapshotPtr& snapshot) {
  out.key(name);
  snapshot ? out.object([&] { write_snapshot(out, *snapshot); }) : out.raw("null");
}

void write_file(JsonWriter& out, const TableMetadata& table, const DataFile& file) {
  out.member("path", displayable(file.path));
  out.member("content", content_of(file));
  out.member("format", to_string(file.format));
  out.member("partition", displayable(describe_partition(table, file.spec_id, file.partition)));
  out.member("specId", file.spec_id);
  out.member("records", file.record_count);
  out.member("bytes", file.content_size_bytes.value_or(file.size_bytes));
}

}  // namespace bergy::server::console
