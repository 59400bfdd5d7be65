#include "format/view_metadata.h"

#include <algorithm>

#include "base/error.h"
#include "format/fresh_id.h"
#include "format/view_update.h"

namespace bergy {
namespace {

bool has_dialect(const std::vector<ViewRepresentation>& representations, std::string_view dialect) {
  return std::ranges::any_of(representations, [&](const ViewRepresentation& representation) {
    return representation.type == "sql" && equals_ignoring_case(representation.dialect, dialect);
  });
}

std::vector<ViewRepresentation> merged_representations(const ViewMetadata& base,
                                                       const ViewDefinition& definition) {
  if (definition.representations.empty()) fail(ErrorKind::InvalidArgument, "a view needs a query");
  std::vector<ViewRepresentation> merged;
  for (const ViewRepresentation& representation : definition.representations) {
    if (representation.type == "sql" && has_dialect(merged, representation.dialect)) {
      fail(ErrorKind::InvalidArgument, "a view cannot have two queries in the dialect '{}'",
           representation.dialect);
    }
    merged.push_back(representation);
  }
  if (base.versions.empty()) return merged;
  for (const ViewRepresentation& older : base.version().representations) {
    if (older.type == "sql" && !has_dialect(merged, older.dialect)) merged.push_back(older);
  }
  return merged;
}

int32_t add_schema(ViewMetadata& view, const Schema& given) {
  int32_t last_column_id = 0;
  Schema schema = assign_fresh_ids(given, last_column_id);
  validate(schema, kLatestFormatVersion);
  for (const Schema& existing : view.schemas) {
    if (existing.fields == schema.fields) return existing.id;
  }
  schema.id = fresh_id(view.schemas, 0);
  return view.schemas.emplace_back(std::move(schema)).id;
}

int32_t add_version(ViewMetadata& view, ViewVersion version) {
  for (const ViewVersion& existing : view.versions) {
    if (existing.schema_id == version.schema_id &&
        existing.representations == version.representations &&
        existing.default_catalog == version.default_catalog &&
        existing.default_namespace == version.default_namespace) {
      return existing.id;
    }
  }
  version.id = fresh_id(view.versions, 1);
  return view.versions.emplace_back(std::move(version)).id;
}

}  // namespace

const ViewVersion& ViewMetadata::version() const {
  const auto current = std::ranges::find(versions, current_version_id, &ViewVersion::id);
  if (current == versions.end()) {
    fail(ErrorKind::Corrupt, "'current-version-id' is {}, which the view lacks",
         current_version_id);
  }
  return *current;
}

const Schema& ViewMetadata::schema() const {
  const int32_t id = version().schema_id;
  const auto current = std::ranges::find(schemas, id, &Schema::id);
  if (current == schemas.end()) {
    fail(ErrorKind::Corrupt, "'schema-id' is {}, which the view lacks", id);
  }
  return *current;
}

ViewMetadata define_view(ViewMetadata base, const ViewDefinition& definition, int64_t now_ms) {
  const bool is_new = base.versions.empty();
  ViewVersion version{.timestamp_ms = now_ms,
                      .representations = merged_representations(base, definition),
                      .default_namespace = definition.default_namespace};
  if (!is_new && version.representations == base.version().representations) {
    version.default_catalog = base.version().default_catalog;
  }
  version.schema_id = add_schema(base, definition.schema);
  const int32_t id = add_version(base, std::move(version));
  if (is_new || id != base.current_version_id) {
    base.current_version_id = id;
    base.version_log.push_back({.timestamp_ms = now_ms, .version_id = id});
  }
  for (const std::string& key : definition.removed_properties) base.properties.erase(key);
  for (const auto& [key, value] : definition.properties) base.properties[key] = value;
  expire_versions(base);
  return base;
}

}  // namespace bergy
