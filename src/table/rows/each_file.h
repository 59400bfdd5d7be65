#pragma once

#include <functional>
#include <span>

#include "data/scan_reader.h"
#include "manifest/deletion_vector.h"

namespace bergy {

// `table` has the share of memory that is left for the work.
using FileWork =
    std::function<void(size_t task, arrow::RecordBatchReader& rows, const TableContext& table)>;

// Hands `work` the rows of each task, on as many threads as memory allows. It need not read them
// all.
void for_each_file(const TableContext& table, const ReadRequest& request,
                   std::span<const ScanTask> tasks, const FileWork& work);

// `schema` with `_pos` as its last column.
Schema with_positions(const TableMetadata& table, Schema schema = {});
// That column of a batch.
std::span<const int64_t> positions_of(const arrow::RecordBatch& batch);

// For each task, the rows that no delete hides.
std::vector<PositionSet> live_positions(const TableContext& table, std::span<const ScanTask> tasks);

bool has_equality_deletes(const ScanTask& task);

}  // namespace bergy
