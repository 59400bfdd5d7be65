#include "sql/changelog_view.h"
#include "sql/procedure.h"

namespace bergy::sql {
namespace {

// NOLINTBEGIN(bugprone-unchecked-optional-access): required arguments are never absent.

Value or_null(std::optional<int64_t> number) { return number ? Value(*number) : Value(); }

Value summary_count(const SnapshotPtr& snapshot, std::string_view key) {
  return snapshot ? or_null(snapshot->summary.count(key)) : Value();
}

Rows moved(const RefMove& move) { return {{or_null(move.previous), move.current}}; }
Rows picked(const RefMove& move) { return {{or_null(move.source), move.current}}; }

Rows rollback_to_snapshot(const Arguments& arguments) {
  return moved(arguments.table().rollback_to_snapshot(*arguments.integer("snapshot_id")));
}

Rows rollback_to_timestamp(const Arguments& arguments) {
  return moved(arguments.table().rollback_to_timestamp(*arguments.time_ms("timestamp")));
}

Rows set_current_snapshot(const Arguments& arguments) {
  Table table = arguments.table();
  std::optional<int64_t> id = arguments.integer("snapshot_id");
  const std::optional<std::string> ref = arguments.text("ref");
  if (id.has_value() == ref.has_value()) {
    fail(ErrorKind::InvalidArgument, "give either snapshot_id or ref, and not both");
  }
  if (ref) {
    const SnapshotPtr head = table.metadata()->head(*ref);
    if (!head) fail(ErrorKind::NotFound, "there is no branch or tag '{}'", *ref);
    id = head->id;
  }
  return moved(table.set_current_snapshot(*id));
}

Rows cherrypick_snapshot(const Arguments& arguments) {
  return picked(arguments.table().cherry_pick(*arguments.integer("snapshot_id")));
}

Rows publish_changes(const Arguments& arguments) {
  return picked(arguments.table().publish_changes(*arguments.text("wap_id")));
}

Rows fast_forward(const Arguments& arguments) {
  const std::string branch = *arguments.text("branch");
  const RefMove move = arguments.table().fast_forward(branch, *arguments.text("to"));
  return {{branch, or_null(move.previous), move.current}};
}

Rows ancestors_of(const Arguments& arguments) {
  const Table handle = arguments.table();
  // So that a transaction counts this as a read.
  handle.inspect("history");
  const TableMetadataPtr table = handle.metadata();
  const std::optional<int64_t> id = arguments.integer("snapshot_id");
  Rows rows;
  for (const SnapshotPtr& snapshot : table->ancestors(id ? table->snapshot(*id) : table->head())) {
    rows.push_back({snapshot->id, snapshot->timestamp_ms});
  }
  return rows;
}

Rows add_files(const Arguments& arguments) {
  const Name source = arguments.name("source_table");
  const std::string format = to_lower(source.parts[0]);
  if (source.parts.size() != 2 || (format != "parquet" && format != "orc")) {
    fail_at(source.place, "the source must be a folder of Parquet or ORC files",
            "Write it as '`parquet`.`path/to/folder`'.");
  }
  const WriteResult result = arguments.table().add_files(
      {.location = source.parts[1],
       .format = format == "orc" ? FileFormat::Orc : FileFormat::Parquet,
       .partition_filter = arguments.map("partition_filter"),
       .check_duplicates = arguments.boolean("check_duplicate_files").value_or(true)});
  return {{result.added_files, summary_count(result.snapshot, "changed-partition-count")}};
}

Rows register_table(const Arguments& arguments) {
  Session& session = arguments.session();
  const Table table = session.catalog().register_table(session.identify(arguments.name("table")),
                                                       *arguments.text("metadata_file"));
  const SnapshotPtr head = table.metadata()->head();
  return {{head ? Value(head->id) : Value(), summary_count(head, "total-records"),
           summary_count(head, "total-data-files")}};
}

Rows unregister_table(const Arguments& arguments) {
  Session& session = arguments.session();
  return {Row{session.catalog().unregister_table(session.identify(arguments.name("table")))}};
}

Rows register_view(const Arguments& arguments) {
  Session& session = arguments.session();
  const ViewMetadataPtr view = session.catalog().register_view(
      session.identify(arguments.name("view")), *arguments.text("metadata_file"));
  return {Row{int64_t{view->current_version_id}}};
}

Rows compute_partition_stats(const Arguments& arguments) {
  const auto file = arguments.table().compute_partition_stats(arguments.integer("snapshot_id"));
  return file ? Rows{Row{file->path}} : Rows{};
}

// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace

const std::vector<Procedure>& procedures() {
  constexpr TypeKind kLong = TypeKind::Long;
  static const std::vector<ResultColumn> kMoved{{"previous_snapshot_id", kLong},
                                                {"current_snapshot_id", kLong}};
  static const std::vector<ResultColumn> kPicked{{"source_snapshot_id", kLong},
                                                 {"current_snapshot_id", kLong}};
  static const std::vector<Procedure> kProcedures{
      {"rollback_to_snapshot", {{"table"}, {"snapshot_id"}}, kMoved, rollback_to_snapshot},
      {"rollback_to_timestamp", {{"table"}, {"timestamp"}}, kMoved, rollback_to_timestamp},
      {"set_current_snapshot",
       {{"table"}, {"snapshot_id", kOptional}, {"ref", kOptional}},
       kMoved,
       set_current_snapshot},
      {"cherrypick_snapshot", {{"table"}, {"snapshot_id"}}, kPicked, cherrypick_snapshot},
      {"publish_changes", {{"table"}, {"wap_id"}}, kPicked, publish_changes},
      {"fast_forward",
       {{"table"}, {"branch"}, {"to"}},
       {{"branch_updated"}, {"previous_ref", kLong}, {"updated_ref", kLong}},
       fast_forward},
      {"ancestors_of",
       {{"table"}, {"snapshot_id", kOptional}},
       {{"snapshot_id", kLong}, {"timestamp", kLong}},
       ancestors_of},
      {"add_files",
       {{"table"},
        {"source_table"},
        {"partition_filter", kOptional},
        {"check_duplicate_files", kOptional},
        {"parallelism", kOptional}},
       {{"added_files_count", kLong}, {"changed_partition_count", kLong}},
       add_files},
      {"register_table",
       {{"table"}, {"metadata_file"}},
       {{"current_snapshot_id", kLong},
        {"total_records_count", kLong},
        {"total_data_files_count", kLong}},
       register_table},
      {"unregister_table", {{"table"}}, {{"metadata_file"}}, unregister_table},
      {"register_view",
       {{"view"}, {"metadata_file"}},
       {{"current_version_id", kLong}},
       register_view},
      {"compute_partition_stats",
       {{"table"}, {"snapshot_id", kOptional}},
       {{"partition_statistics_file"}},
       compute_partition_stats},
      changelog_view_procedure(),
  };
  return kProcedures;
}

}  // namespace bergy::sql
