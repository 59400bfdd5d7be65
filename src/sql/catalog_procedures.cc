// Procedures for what only some catalogs have.

#include "bergy/migration.h"
#include "sql/procedure.h"

namespace bergy::sql {
namespace {

Identifier identifier_in(const Arguments& arguments, std::string_view parameter) {
  return arguments.session().identify(arguments.name(parameter));
}

Rows migrate(const Arguments& arguments) {
  const Identifier name = identifier_in(arguments, "table");
  HiveImportOptions options{.properties = arguments.map("properties"),
                            .drop_backup = arguments.boolean("drop_backup").value_or(false)};
  if (const auto backup = arguments.text("backup_table_name"))
    options.backup = {name.levels, *backup};
  return {Row{migrate_hive_table(arguments.session().catalog(), name, options)}};
}

Rows snapshot(const Arguments& arguments) {
  return {Row{snapshot_hive_table(arguments.session().catalog(),
                                  identifier_in(arguments, "source_table"),
                                  identifier_in(arguments, "table"),
                                  {.properties = arguments.map("properties"),
                                   .location = arguments.text("location").value_or("")})}};
}

Row row_of(const CatalogRef& ref) {
  return {std::string(ref.kind == RefKind::Tag ? "Tag" : "Branch"), ref.name, ref.hash};
}

CatalogRefs& refs_of(const Arguments& arguments) { return arguments.session().catalog().refs(); }

std::string text_of(const Arguments& arguments, std::string_view parameter) {
  return arguments.text(parameter).value_or("");
}

Rows list_references(const Arguments& arguments) {
  Rows rows;
  for (const CatalogRef& ref : refs_of(arguments).list_refs()) rows.push_back(row_of(ref));
  return rows;
}

template <RefKind kKind>
Rows create_ref(const Arguments& arguments) {
  return {row_of(refs_of(arguments).create_ref(text_of(arguments, "name"), kKind,
                                               text_of(arguments, "from")))};
}

template <RefKind kKind>
Rows drop_ref(const Arguments& arguments) {
  refs_of(arguments).drop_ref(text_of(arguments, "name"), kKind);
  return {Row{text_of(arguments, "name")}};
}

Rows merge_branch(const Arguments& arguments) {
  return {row_of(refs_of(arguments).merge(text_of(arguments, "from"), text_of(arguments, "into")))};
}

}  // namespace

const std::vector<Procedure>& catalog_procedures() {
  static const std::vector<ResultColumn> kRef{{"type"}, {"name"}, {"hash"}};
  static const std::vector<Procedure> kProcedures{
      {"migrate",
       {{"table"},
        {"properties", kOptional},
        {"drop_backup", kOptional},
        {"backup_table_name", kOptional},
        {"parallelism", kOptional}},
       {{"migrated_files_count", TypeKind::Long}},
       migrate},
      {"snapshot",
       {{"source_table"},
        {"table"},
        {"location", kOptional},
        {"properties", kOptional},
        {"parallelism", kOptional}},
       {{"imported_files_count", TypeKind::Long}},
       snapshot},
      {"list_catalog_refs", {}, kRef, list_references},
      {"create_catalog_branch", {{"name"}, {"from", kOptional}}, kRef, create_ref<RefKind::Branch>},
      {"create_catalog_tag", {{"name"}, {"from", kOptional}}, kRef, create_ref<RefKind::Tag>},
      {"drop_catalog_branch", {{"name"}}, {{"name"}}, drop_ref<RefKind::Branch>},
      {"drop_catalog_tag", {{"name"}}, {{"name"}}, drop_ref<RefKind::Tag>},
      {"merge_catalog_branch", {{"from"}, {"into", kOptional}}, kRef, merge_branch},
  };
  return kProcedures;
}

}  // namespace bergy::sql
