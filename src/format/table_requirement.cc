#include "format/table_requirement.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/overloaded.h"

namespace bergy {
namespace {

std::optional<int64_t> snapshot_of(const TableMetadata& table, std::string_view ref) {
  const auto found = table.refs.find(ref);
  return found == table.refs.end() ? std::nullopt : std::optional(found->second.snapshot_id);
}

void check_id(std::string_view what, int32_t expected, int32_t actual) {
  if (expected != actual) {
    fail(ErrorKind::Conflict, "another commit changed the {} from {} to {}", what, expected,
         actual);
  }
}

void check_uuid(const TableMetadata& table, const std::string& expected) {
  if (!equals_ignoring_case(table.uuid, expected)) {
    fail(ErrorKind::Conflict, "the table was dropped and created again: its UUID is {}, not {}",
         table.uuid, expected);
  }
}

void check_ref(const TableMetadata& table, const require::Ref& expected) {
  const std::optional<int64_t> actual = snapshot_of(table, expected.name);
  if (actual == expected.snapshot_id) return;
  if (!actual) fail(ErrorKind::Conflict, "another commit removed '{}'", expected.name);
  if (!expected.snapshot_id)
    fail(ErrorKind::Conflict, "another commit created '{}'", expected.name);
  fail(ErrorKind::Conflict, "another commit moved '{}' from snapshot {} to {}", expected.name,
       *expected.snapshot_id, *actual);
}

void check(const TableMetadata& table, const TableRequirement& requirement) {
  using namespace require;
  std::visit(
      Overloaded{
          [](Absent) { fail(ErrorKind::Conflict, "the table already exists"); },
          [&](const Uuid& uuid) { check_uuid(table, uuid.uuid); },
          [&](const Ref& ref) { check_ref(table, ref); },
          [&](LastColumnId last) { check_id("last column id", last.id, table.last_column_id); },
          [&](CurrentSchemaId schema) { check_id("schema", schema.id, table.current_schema_id); },
          [&](LastPartitionId last) {
            check_id("last partition field id", last.id, table.last_partition_id);
          },
          [&](DefaultSpecId spec) { check_id("partition spec", spec.id, table.default_spec_id); },
          [&](DefaultSortOrderId order) {
            check_id("sort order", order.id, table.default_sort_order_id);
          },
      },
      requirement);
}

template <typename... Kinds>
bool has_any(std::span<const TableUpdate> updates) {
  return std::ranges::any_of(updates, [](const TableUpdate& update) {
    return (std::holds_alternative<Kinds>(update) || ...);
  });
}

std::set<std::string> refs_relied_on(const TableMetadata& base,
                                     std::span<const TableUpdate> updates) {
  std::set<std::string> names;
  for (const TableUpdate& update : updates) {
    if (const auto* set = std::get_if<update::SetRef>(&update)) names.insert(set->name);
    if (const auto* remove = std::get_if<update::RemoveRef>(&update)) names.insert(remove->name);
  }
  // A new snapshot on any branch might use what is being removed.
  if (has_any<update::RemoveSchemas, update::RemoveSpecs>(updates)) {
    names.emplace(kMainBranch);
    for (const auto& [name, ref] : base.refs) {
      if (ref.kind == RefKind::Branch) names.insert(name);
    }
  }
  return names;
}

}  // namespace

void check_requirements(const TableMetadata* current,
                        std::span<const TableRequirement> requirements) {
  for (const TableRequirement& requirement : requirements) {
    if (current != nullptr) {
      check(*current, requirement);
    } else if (!std::holds_alternative<require::Absent>(requirement)) {
      fail(ErrorKind::Conflict, "the table no longer exists");
    }
  }
}

std::vector<TableRequirement> requirements_for(const TableMetadata* base,
                                               std::span<const TableUpdate> updates) {
  if (base == nullptr) return {require::Absent{}};
  std::vector<TableRequirement> all;
  if (!base->uuid.empty()) all.emplace_back(require::Uuid{base->uuid});
  for (const std::string& name : refs_relied_on(*base, updates)) {
    all.emplace_back(require::Ref{name, snapshot_of(*base, name)});
  }
  if (has_any<update::AddSchema>(updates)) {
    all.emplace_back(require::LastColumnId{base->last_column_id});
  }
  if (has_any<update::SetCurrentSchema, update::RemoveSchemas>(updates)) {
    all.emplace_back(require::CurrentSchemaId{base->current_schema_id});
  }
  if (has_any<update::AddSpec>(updates)) {
    all.emplace_back(require::LastPartitionId{base->last_partition_id});
  }
  if (has_any<update::SetDefaultSpec, update::RemoveSpecs>(updates)) {
    all.emplace_back(require::DefaultSpecId{base->default_spec_id});
  }
  if (has_any<update::SetDefaultSortOrder>(updates)) {
    all.emplace_back(require::DefaultSortOrderId{base->default_sort_order_id});
  }
  return all;
}

}  // namespace bergy
