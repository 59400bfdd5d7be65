#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/identifier.h"
#include "format/schema.h"
#include "format/snapshot.h"

namespace bergy {

struct ViewRepresentation {
  std::string type = "sql";
  std::string sql;
  std::string dialect;
  UnknownFields unknown_fields;

  bool operator==(const ViewRepresentation&) const = default;
};

struct ViewVersion {
  int32_t id = 0;
  int32_t schema_id = 0;
  int64_t timestamp_ms = 0;
  Properties summary;
  std::vector<ViewRepresentation> representations;
  std::optional<std::string> default_catalog;
  Namespace default_namespace;

  bool operator==(const ViewVersion&) const = default;
};

struct ViewLogEntry {
  int64_t timestamp_ms = 0;
  int32_t version_id = 0;

  bool operator==(const ViewLogEntry&) const = default;
};

struct ViewMetadata {
  std::string uuid;
  std::string location;
  std::vector<Schema> schemas;
  int32_t current_version_id = 0;
  std::vector<ViewVersion> versions;
  std::vector<ViewLogEntry> version_log;
  Properties properties;
  UnknownFields unknown_fields;

  const ViewVersion& version() const;
  const Schema& schema() const;
  bool operator==(const ViewMetadata&) const = default;
};

using ViewMetadataPtr = std::shared_ptr<const ViewMetadata>;

struct ViewDefinition {
  Schema schema;
  std::vector<ViewRepresentation> representations;
  Namespace default_namespace;
  // A replaced view keeps the properties that these two do not name.
  Properties properties;
  std::vector<std::string> removed_properties;
};

// `base` with `definition` as its current version. For a new view, `base` holds only a UUID and a
// location. Dialects that `definition` lacks keep their SQL.
ViewMetadata define_view(ViewMetadata base, const ViewDefinition& definition, int64_t now_ms);

// Takes gzip too.
ViewMetadata parse_view_metadata(std::string_view bytes);
std::string to_json(const ViewMetadata& metadata);

}  // namespace bergy
