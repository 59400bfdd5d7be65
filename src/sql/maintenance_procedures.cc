#include "bergy/maintenance.h"
#include "data/arrow_types.h"
#include "sql/procedure.h"
#include "sql/rewrite_options.h"
#include "sql/translation.h"

namespace bergy::sql {
namespace {

// NOLINTBEGIN(bugprone-unchecked-optional-access): required arguments are never absent.

Rows rewrite_data_files(const Arguments& arguments) {
  const Table table = arguments.table();
  RewriteDataOptions options = data_rewrite_options(arguments.map("options"));
  choose_strategy(options, *table.metadata(), arguments.text("strategy"),
                  arguments.text("sort_order"));
  options.where = arguments.text("where").value_or("");
  options.branch = arguments.text("branch").value_or(options.branch);
  const RewriteResult result = Maintenance(table).rewrite_data_files(options);
  return {{result.removed.files, result.added.files, result.removed.bytes, result.failed_files,
           result.removed_deletes.files}};
}

Rows swapped_deletes(const RewriteResult& result) {
  return {{result.removed.files, result.added.files, result.removed.bytes, result.added.bytes}};
}

Rows rewrite_position_delete_files(const Arguments& arguments) {
  RewriteDeletesOptions options = delete_rewrite_options(arguments.map("options"));
  options.where = arguments.text("where").value_or("");
  Maintenance maintenance(arguments.table());
  RewriteResult result = maintenance.rewrite_position_delete_files(options);
  // As in Spark, this is also how deletes of files that are gone are dropped.
  if (!arguments.text("where")) result.removed += maintenance.remove_dangling_deletes().removed;
  return swapped_deletes(result);
}

Rows convert_equality_deletes(const Arguments& arguments) {
  return swapped_deletes(Maintenance(arguments.table()).convert_equality_deletes());
}

Rows remove_dangling_deletes(const Arguments& arguments) {
  return {Row{Maintenance(arguments.table()).remove_dangling_deletes().removed.files}};
}

Rows rewrite_manifests(const Arguments& arguments) {
  const Table table = arguments.table();
  const int64_t spec_id = arguments.integer("spec_id").value_or(table.metadata()->default_spec_id);
  if (!std::in_range<int32_t>(spec_id))
    fail(ErrorKind::NotFound, "there is no partition spec {}", spec_id);
  const RewriteResult result = Maintenance(table).rewrite_manifests(
      {.spec_id = static_cast<int32_t>(spec_id), .sort_by = arguments.texts("sort_by")});
  return {{result.removed.files, result.added.files}};
}

Rows expire_snapshots(const Arguments& arguments) {
  ExpireOptions options{
      .older_than_ms = arguments.time_ms("older_than"),
      .retain_last = arguments.integer("retain_last"),
      .clean_metadata = arguments.boolean("clean_expired_metadata").value_or(false)};
  for (const std::string& text : arguments.texts("snapshot_ids")) {
    const std::optional<int64_t> id = parse_integer(text);
    if (!id) fail(ErrorKind::InvalidArgument, "'{}' is not a snapshot id", text);
    options.snapshot_ids.push_back(*id);
  }
  const ExpireResult result = Maintenance(arguments.table()).expire_snapshots(options);
  return {{result.data_files.files, result.position_delete_files.files,
           result.equality_delete_files.files, result.manifests.files, result.manifest_lists.files,
           result.statistics_files.files}};
}

std::vector<StoredFile> read_file_list(Query& query, const Name& view) {
  std::vector<std::string> parts;
  for (const std::string& part : view.parts) parts.push_back(quote_name(part));
  const std::string text =
      "SELECT CAST(file_path AS VARCHAR), epoch_ms(CAST(last_modified AS TIMESTAMPTZ)) FROM " +
      join(parts, ".") + " WHERE file_path IS NOT NULL AND last_modified IS NOT NULL";
  const Source source{.text = text};
  std::vector<StoredFile> files;
  with_place(view.place, [&] {
    const BatchReader rows = query.run(translate(query, Tokenizer(source).next_statement()));
    while (const Batch batch = next_batch(*rows)) {
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        files.push_back(
            {.location =
                 std::get<std::string>(value_at({TypeKind::String}, *batch->column(0), row)),
             .modified_ms = std::get<int64_t>(value_at({TypeKind::Long}, *batch->column(1), row))});
      }
    }
  });
  return files;
}

PrefixMismatch mismatch_mode(const std::string& name) {
  if (equals_ignoring_case(name, "error")) return PrefixMismatch::Fail;
  if (equals_ignoring_case(name, "ignore")) return PrefixMismatch::Keep;
  if (equals_ignoring_case(name, "delete")) return PrefixMismatch::Delete;
  fail(ErrorKind::InvalidArgument, "prefix_mismatch_mode must be ERROR, IGNORE or DELETE, not '{}'",
       name);
}

Rows remove_orphan_files(const Arguments& arguments) {
  OrphanOptions options{
      .older_than_ms = arguments.time_ms("older_than"),
      .force = arguments.boolean("force").value_or(false),
      .location = arguments.text("location").value_or(""),
      .equal_schemes = arguments.map("equal_schemes"),
      .equal_authorities = arguments.map("equal_authorities"),
      .on_mismatch = mismatch_mode(arguments.text("prefix_mismatch_mode").value_or("error")),
      .dry_run = arguments.boolean("dry_run").value_or(false)};
  if (arguments.text("file_list_view")) {
    options.listing = read_file_list(arguments.query(), arguments.name("file_list_view"));
  }
  Rows rows;
  for (StoredFile& file : Maintenance(arguments.table()).remove_orphan_files(options)) {
    rows.push_back({std::move(file.location)});
  }
  return rows;
}

Rows compute_table_stats(const Arguments& arguments) {
  const auto file = Maintenance(arguments.table())
                        .compute_table_stats({.snapshot_id = arguments.integer("snapshot_id"),
                                              .columns = arguments.texts("columns")});
  return file ? Rows{Row{file->path}} : Rows{};
}

Rows rewrite_table_path(const Arguments& arguments) {
  const RewritePathResult result =
      Maintenance(arguments.table())
          .rewrite_table_path(
              {.source_prefix = *arguments.text("source_prefix"),
               .target_prefix = *arguments.text("target_prefix"),
               .start_version = arguments.text("start_version").value_or(""),
               .end_version = arguments.text("end_version").value_or(""),
               .staging_location = arguments.text("staging_location").value_or(""),
               .create_file_list = arguments.boolean("create_file_list").value_or(true),
               .copy_files = arguments.boolean("copy_files").value_or(false)});
  const std::string& metadata = result.metadata_location;
  return {{metadata.substr(metadata.rfind('/') + 1),
           result.file_list_location.empty() ? std::string("N/A") : result.file_list_location,
           result.manifests, result.delete_files}};
}

// NOLINTEND(bugprone-unchecked-optional-access)

// `table` and `required`, then `optional`.
std::vector<Parameter> parameters(std::initializer_list<std::string_view> optional,
                                  std::initializer_list<std::string_view> required = {}) {
  std::vector<Parameter> all{{"table"}};
  for (const std::string_view name : required) all.push_back({name});
  for (const std::string_view name : optional) all.push_back({name, kOptional});
  return all;
}

}  // namespace

const std::vector<Procedure>& maintenance_procedures() {
  using enum TypeKind;
  static const std::vector<ResultColumn> kSwappedDeletes{{"rewritten_delete_files_count", Int},
                                                         {"added_delete_files_count", Int},
                                                         {"rewritten_bytes_count", Long},
                                                         {"added_bytes_count", Long}};
  static const std::vector<Procedure> kProcedures{
      {"rewrite_data_files",
       parameters({"strategy", "sort_order", "options", "where", "branch"}),
       {{"rewritten_data_files_count", Int},
        {"added_data_files_count", Int},
        {"rewritten_bytes_count", Long},
        {"failed_data_files_count", Int},
        {"removed_delete_files_count", Int}},
       rewrite_data_files},
      {"rewrite_position_delete_files", parameters({"options", "where"}), kSwappedDeletes,
       rewrite_position_delete_files},
      {"convert_equality_deletes", parameters({}), kSwappedDeletes, convert_equality_deletes},
      {"remove_dangling_deletes",
       parameters({}),
       {{"removed_delete_files_count", Int}},
       remove_dangling_deletes},
      {"rewrite_manifests",
       parameters({"use_caching", "spec_id", "sort_by"}),
       {{"rewritten_manifests_count", Int}, {"added_manifests_count", Int}},
       rewrite_manifests},
      {"expire_snapshots",
       parameters({"older_than", "retain_last", "max_concurrent_deletes", "stream_results",
                   "snapshot_ids", "clean_expired_metadata"}),
       {{"deleted_data_files_count", Long},
        {"deleted_position_delete_files_count", Long},
        {"deleted_equality_delete_files_count", Long},
        {"deleted_manifest_files_count", Long},
        {"deleted_manifest_lists_count", Long},
        {"deleted_statistics_files_count", Long}},
       expire_snapshots},
      {"remove_orphan_files",
       parameters({"older_than", "location", "dry_run", "max_concurrent_deletes", "file_list_view",
                   "equal_schemes", "equal_authorities", "prefix_mismatch_mode", "prefix_listing",
                   "stream_results", "force"}),
       {{"orphan_file_location"}},
       remove_orphan_files},
      {"compute_table_stats",
       parameters({"snapshot_id", "columns"}),
       {{"statistics_file"}},
       compute_table_stats},
      {"rewrite_table_path",
       parameters(
           {"start_version", "end_version", "staging_location", "create_file_list", "copy_files"},
           {"source_prefix", "target_prefix"}),
       {{"latest_version"},
        {"file_list_location"},
        {"rewritten_manifest_file_paths_count", Int},
        {"rewritten_delete_file_paths_count", Int}},
       rewrite_table_path},
  };
  return kProcedures;
}

}  // namespace bergy::sql
