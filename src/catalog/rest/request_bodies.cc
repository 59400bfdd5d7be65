#include "catalog/rest/request_bodies.h"

#include <algorithm>

#include "catalog/rest/extensions.h"
#include "format/embedded_json.h"

namespace bergy::rest {
namespace {

void write_identifier(JsonWriter& out, const Identifier& name) {
  out.object([&] {
    out.member("namespace", name.levels);
    out.member("name", name.name);
  });
}

// Writes the members of a requirement or an update.
class MemberWriter {
 public:
  explicit MemberWriter(JsonWriter& out) : out_(out) {}

  void operator()(const require::Absent& /*unused*/) { type("assert-create"); }
  void operator()(const require::Uuid& r) { type("assert-table-uuid").member("uuid", r.uuid); }
  void operator()(const require::Ref& r) {
    type("assert-ref-snapshot-id").member("ref", r.name);
    out_.key("snapshot-id").raw(r.snapshot_id ? std::to_string(*r.snapshot_id) : "null");
  }
  void operator()(const require::LastColumnId& r) { assert_id("last-assigned-field-id", r.id); }
  void operator()(const require::CurrentSchemaId& r) { assert_id("current-schema-id", r.id); }
  void operator()(const require::LastPartitionId& r) {
    assert_id("last-assigned-partition-id", r.id);
  }
  void operator()(const require::DefaultSpecId& r) { assert_id("default-spec-id", r.id); }
  void operator()(const require::DefaultSortOrderId& r) {
    assert_id("default-sort-order-id", r.id);
  }

  void operator()(const update::AssignUuid& u) { action("assign-uuid").member("uuid", u.uuid); }
  void operator()(const update::UpgradeFormatVersion& u) {
    action("upgrade-format-version").member("format-version", u.format_version);
  }
  void operator()(const update::AddSchema& u) {
    write_schema(action("add-schema").key("schema"), u.schema);
  }
  void operator()(const update::SetCurrentSchema& u) {
    action("set-current-schema").member("schema-id", u.schema_id);
  }
  void operator()(const update::RemoveSchemas& u) {
    action("remove-schemas").member("schema-ids", u.schema_ids);
  }
  void operator()(const update::AddSpec& u) { write_spec(action("add-spec").key("spec"), u.spec); }
  void operator()(const update::SetDefaultSpec& u) {
    action("set-default-spec").member("spec-id", u.spec_id);
  }
  void operator()(const update::RemoveSpecs& u) {
    action("remove-partition-specs").member("spec-ids", u.spec_ids);
  }
  void operator()(const update::AddSortOrder& u) {
    write_order(action("add-sort-order").key("sort-order"), u.sort_order);
  }
  void operator()(const update::SetDefaultSortOrder& u) {
    action("set-default-sort-order").member("sort-order-id", u.sort_order_id);
  }
  void operator()(const update::AddSnapshot& u) {
    write_snapshot(action("add-snapshot").key("snapshot"), *u.snapshot);
  }
  void operator()(const update::RemoveSnapshots& u) {
    action("remove-snapshots").member("snapshot-ids", u.snapshot_ids);
  }
  void operator()(const update::SetRef& u) {
    action("set-snapshot-ref").member("ref-name", u.name);
    out_.member("type", u.ref.kind == RefKind::Tag ? "tag" : "branch");
    out_.member("snapshot-id", u.ref.snapshot_id);
    out_.member("min-snapshots-to-keep", u.ref.retention.min_snapshots_to_keep);
    out_.member("max-snapshot-age-ms", u.ref.retention.max_snapshot_age_ms);
    out_.member("max-ref-age-ms", u.ref.retention.max_ref_age_ms);
  }
  void operator()(const update::RemoveRef& u) {
    action("remove-snapshot-ref").member("ref-name", u.name);
  }
  void operator()(const update::SetLocation& u) {
    action("set-location").member("location", u.location);
  }
  void operator()(const update::SetProperties& u) {
    action("set-properties").member("updates", u.properties);
  }
  void operator()(const update::RemoveProperties& u) {
    action("remove-properties").member("removals", u.keys);
  }
  void operator()(const update::SetStatistics& u) {
    // Deprecated, but older servers need it.
    action("set-statistics").member("snapshot-id", u.file.snapshot_id);
    write_statistics(out_.key("statistics"), u.file);
  }
  void operator()(const update::RemoveStatistics& u) {
    action("remove-statistics").member("snapshot-id", u.snapshot_id);
  }
  void operator()(const update::SetPartitionStatistics& u) {
    write_partition_statistics(action("set-partition-statistics").key("partition-statistics"),
                               u.file);
  }
  void operator()(const update::RemovePartitionStatistics& u) {
    action("remove-partition-statistics").member("snapshot-id", u.snapshot_id);
  }
  void operator()(const update::AddEncryptionKey& u) {
    action("add-encryption-key").key("encryption-key").object([&] {
      out_.member("key-id", u.key.id);
      out_.member("encrypted-key-metadata", u.key.encrypted_metadata);
      out_.member("encrypted-by-id", u.key.encrypted_by_id);
      out_.member("properties", u.key.properties);
    });
  }
  void operator()(const update::RemoveEncryptionKey& u) {
    action("remove-encryption-key").member("key-id", u.key_id);
  }

  // The catalog numbers the order, but Java refuses one with fields that comes as number 0.
  static void write_order(JsonWriter& out, SortOrder order) {
    order.id = order.fields.empty() ? 0 : std::max(order.id, 1);
    write_sort_order(out, order);
  }

 private:
  JsonWriter& type(std::string_view name) {
    out_.member("type", name);
    return out_;
  }
  JsonWriter& action(std::string_view name) {
    out_.member("action", name);
    return out_;
  }
  void assert_id(std::string_view member, int32_t id) {
    type("assert-" + std::string(member)).member(member, id);
  }

  JsonWriter& out_;
};

void write_commit(JsonWriter& out, const TableCommit& commit) {
  const auto write_item = [](JsonWriter& to, const auto& item) {
    to.object([&] { std::visit(MemberWriter(to), item); });
  };
  out.object([&] {
    write_identifier(out.key("identifier"), commit.table);
    out.key("requirements").array(commit.requirements, write_item);
    out.key("updates").array(commit.updates, write_item);
    if (!commit.exact_base.empty()) out.member(kExactBaseMember, commit.exact_base);
  });
}

std::vector<std::string> view_updates(const ViewMetadata& base, const ViewMetadata& next,
                                      const ViewDefinition& definition) {
  std::vector<std::string> updates;
  const auto add = [&](const auto& update) {
    updates.push_back(body_of([&](JsonWriter& out) { MemberWriter{out}(update); }));
  };
  // First, since they say how many versions to keep.
  if (!definition.removed_properties.empty()) {
    add(update::RemoveProperties{definition.removed_properties});
  }
  if (!definition.properties.empty()) add(update::SetProperties{definition.properties});
  if (next.current_version_id == base.current_version_id) return updates;

  // The catalog numbers what is new, since a rival may have taken our numbers.
  ViewVersion version = next.version();
  if (!std::ranges::contains(base.schemas, version.schema_id, &Schema::id)) {
    add(update::AddSchema{next.schema()});
    version.schema_id = update::kLastAdded;
  }
  const bool is_new = !std::ranges::contains(base.versions, version.id, &ViewVersion::id);
  if (is_new) {
    updates.push_back(body_of([&](JsonWriter& out) {
      out.member("action", "add-view-version");
      write_view_version(out.key("view-version"), version);
    }));
  }
  updates.push_back(body_of([&](JsonWriter& out) {
    out.member("action", "set-current-view-version");
    out.member("view-version-id", is_new ? update::kLastAdded : version.id);
  }));
  return updates;
}

}  // namespace

std::string rename_body(const Identifier& from, const Identifier& to) {
  return body_of([&](JsonWriter& out) {
    write_identifier(out.key("source"), from);
    write_identifier(out.key("destination"), to);
  });
}

std::string register_body(const Identifier& name, const std::string& metadata_location) {
  return body_of([&](JsonWriter& out) {
    out.member("name", name.name);
    out.member("metadata-location", metadata_location);
  });
}

std::string create_table_body(const Identifier& name, const TableMetadata& draft, bool staged) {
  Properties properties = draft.properties;
  properties["format-version"] = std::to_string(draft.format_version);
  return body_of([&](JsonWriter& out) {
    out.member("name", name.name);
    if (!draft.location.empty()) out.member("location", draft.location);
    write_schema(out.key("schema"), draft.schema());
    write_spec(out.key("partition-spec"), draft.spec());
    MemberWriter::write_order(out.key("write-order"), draft.sort_order());
    out.member("stage-create", staged);
    out.member("properties", properties);
  });
}

std::string commit_body(const TableCommit& commit) {
  JsonWriter out;
  write_commit(out, commit);
  return out.finish();
}

std::string transaction_body(std::span<const TableCommit> commits) {
  return body_of([&](JsonWriter& out) { out.key("table-changes").array(commits, write_commit); });
}

std::string create_view_body(const Identifier& name, const ViewMetadata& view) {
  return body_of([&](JsonWriter& out) {
    out.member("name", name.name);
    write_schema(out.key("schema"), view.schema());
    write_view_version(out.key("view-version"), view.version());
    out.member("properties", view.properties);
  });
}

std::string replace_view_body(const Identifier& name, const ViewMetadata& base,
                              const ViewMetadata& next, const ViewDefinition& definition) {
  const std::vector requirements{body_of([&](JsonWriter& out) {
    out.member("type", "assert-view-uuid");
    out.member("uuid", base.uuid);
  })};
  const auto write_raw = [](JsonWriter& out, const std::string& json) { out.raw(json); };
  return body_of([&](JsonWriter& out) {
    write_identifier(out.key("identifier"), name);
    out.key("requirements").array(requirements, write_raw);
    out.key("updates").array(view_updates(base, next, definition), write_raw);
  });
}

}  // namespace bergy::rest
