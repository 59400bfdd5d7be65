#pragma once

#include <vector>

#include "commit/pending_commit.h"
#include "commit/snapshot_change.h"
#include "data/arrow_status.h"
#include "data/data_writer.h"
#include "table/options.h"

// What every kind of write shares. Each operation stages a snapshot, and says what it will be.
namespace bergy {

// A change that is still empty, aimed at the branch or the staging id that `options` name.
SnapshotChange begin_change(const PendingTable& table, const WriteOptions& options);

// With `merge_schema`, stages the schema that `rows` need.
void merge_schema_if_asked(PendingTable& table, const arrow::Schema& rows,
                           const WriteOptions& options);

// Writes all of `rows` to data files, and hands them to `written`.
std::vector<DataFile> write_rows(const TableContext& table, WrittenFiles& written,
                                 arrow::RecordBatchReader& rows, DataWriterOptions options = {});

// Of the data files among `files`.
WriteResult count_added(const std::vector<DataFile>& files);

using ActionMaker = std::function<Action(SnapshotProducer, SnapshotChange)>;

// Stages nothing for a change without files, though a transaction still depends on what it read.
WriteResult stage_change(PendingTable& table, SnapshotChange change,
                         const ActionMaker& make_action = snapshot_action);

WriteResult append_rows(PendingTable& table, const BatchReader& rows, const WriteOptions& options);

}  // namespace bergy
