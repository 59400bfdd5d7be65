#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bergy/scan.h"
#include "bergy/upsert_writer.h"
#include "format/identifier.h"
#include "format/schema_change.h"
#include "format/spec_change.h"
#include "format/table_metadata.h"
#include "table/options.h"
#include "table/row_options.h"

namespace bergy {

// A handle on one table. It reads the version that it last loaded or committed.
//
// Each change is one atomic commit on top of whatever is latest, retried when a rival commits
// first. One that throws left the table as it was, unless its kind is `CommitUnknown`.
// Copies share their version, and may be used from several threads.
class Table {
 public:
  struct State;
  explicit Table(std::shared_ptr<State> state);

  const Identifier& name() const;
  TableMetadataPtr metadata() const;
  std::string metadata_location() const;
  Schema schema() const;
  // Moves to the latest version. Throws `NotFound` if the table was dropped, even if another took
  // its name.
  void refresh();
  // Runs `change`, which reads this table and commits once. While that throws `Conflict`, moves to
  // the latest version and runs it again, within the table's retry budget. In a transaction it runs
  // once.
  void retry_on_conflict(const std::function<void()>& change);

  // Reading.

  Scan scan(const ScanOptions& options = {}) const;
  // What a person typed: one of this table's refs or snapshot ids, or a time (UTC unless it says).
  AsOf parse_as_of(std::string_view text) const;
  // One of `metadata_table_names()`, with the columns that Iceberg Java gives it.
  std::shared_ptr<arrow::RecordBatchReader> inspect(std::string_view metadata_table,
                                                    const AsOf& as_of = {}) const;
  // What changed between two snapshots, oldest first.
  std::shared_ptr<arrow::RecordBatchReader> changes(const ChangeOptions& options = {}) const;

  // Writing rows. Columns are matched by name.

  WriteResult append(const std::shared_ptr<arrow::RecordBatchReader>& rows,
                     const WriteOptions& options = {});
  // Replaces the rows that match `where`, which every new row must match too. Throws `Conflict` if
  // a rival added or removed such rows since this handle's version.
  WriteResult overwrite(const std::shared_ptr<arrow::RecordBatchReader>& rows,
                        const Predicate& where = {}, const WriteOptions& options = {});
  // Replaces the partitions that `rows` fall in, and no others.
  WriteResult overwrite_partitions(const std::shared_ptr<arrow::RecordBatchReader>& rows,
                                   const PartitionOverwriteOptions& options = {});

  // Changing rows, by copy-on-write or merge-on-read as the table's properties say. These work on
  // the latest version, and outside a transaction run again when a rival made their work wrong.

  RowsResult delete_rows(const Predicate& where, const WriteOptions& options = {});
  RowsResult truncate(const WriteOptions& options = {});
  RowsResult update(const std::vector<Assignment>& set, const Predicate& where = {},
                    const WriteOptions& options = {});
  RowsResult update_with(const ComputedUpdate& update, const Predicate& where = {},
                         const WriteOptions& options = {});
  // Updates the stored rows that have the key of one of `rows`, in the columns given, and inserts
  // the others. Refuses a key that is null or repeated.
  RowsResult upsert(const std::shared_ptr<arrow::RecordBatchReader>& rows,
                    const UpsertOptions& options = {});
  UpsertWriter upsert_writer(const UpsertOptions& options = {});

  // For an engine that found the rows in a scan of this handle's version. Throws `Conflict` if a
  // rival since then made the changes wrong.
  RowsResult change_rows(const RowChanges& changes, const WriteOptions& options = {});

  // Writing files that were made elsewhere.

  WriteResult append_files(std::vector<DataFile> files, const WriteOptions& options = {});
  // Throws `Conflict` if a rival since this handle's version made the change wrong.
  WriteResult change_files(FileChange change, const WriteOptions& options = {});
  // Swaps files for others with the same rows, as they were at this handle's version.
  WriteResult rewrite_files(std::vector<DataFile> removed, std::vector<DataFile> added,
                            const WriteOptions& options = {});
  // Adopts the Parquet or ORC files under a folder where they lie.
  WriteResult add_files(const AddFilesOptions& options);

  // Changing shape. No data is rewritten.

  void update_schema(const std::vector<SchemaChange>& changes);
  void update_spec(const std::vector<SpecChange>& changes);
  // See `parse_sort_term`. None makes the table unsorted.
  void set_sort_order(const std::vector<std::string>& order_by);
  // Setting `format-version` upgrades the table.
  void update_properties(const Properties& set, const std::vector<std::string>& remove = {});
  // For files written from now on.
  void set_location(const std::string& location);

  // Branches, tags and history.

  void create_branch(const std::string& name, const RefOptions& options = {});
  void create_tag(const std::string& name, const RefOptions& options = {});
  void drop_branch(const std::string& name);
  void drop_tag(const std::string& name);
  // To an ancestor of the current snapshot.
  RefMove rollback_to_snapshot(int64_t snapshot_id);
  // To the latest ancestor from before that time.
  RefMove rollback_to_timestamp(int64_t timestamp_ms);
  // To any snapshot.
  RefMove set_current_snapshot(int64_t snapshot_id);
  // Moves `branch`, making it if need be, to the ref `to`, which must descend from it.
  RefMove fast_forward(const std::string& branch, const std::string& to);
  // Repeats a snapshot's change on the main branch.
  RefMove cherry_pick(int64_t snapshot_id);
  // Cherry-picks the snapshot that was staged under `wap_id`.
  RefMove publish_changes(const std::string& wap_id);

  // Writes a partition statistics file for a snapshot, by default the current one, and records it.
  // Nothing for a table without snapshots.
  std::optional<PartitionStatisticsFile> compute_partition_stats(
      std::optional<int64_t> snapshot_id = {});

 private:
  friend class Catalog;
  friend class Maintenance;
  std::shared_ptr<State> state_;
};

// "snapshots", "history", "files" and the rest.
const std::vector<std::string>& metadata_table_names();

}  // namespace bergy
