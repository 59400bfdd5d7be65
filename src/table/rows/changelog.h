#pragma once

#include <functional>

#include "table/rows/row_groups.h"

// Rows of a changelog are any columns, then `_change_type`, `_change_ordinal` and
// `_commit_snapshot_id`.
namespace bergy {

enum class ChangeType : uint8_t { Insert, Delete, UpdateBefore, UpdateAfter };

Schema with_change_columns(Schema schema);
Batch label_changes(const Batch& rows, ChangeType type, int64_t ordinal, int64_t snapshot_id);

// Keys that are equal exactly when a batch's first columns, those of `schema`, are.
SortKeys whole_row_keys(const Schema& schema);

using ChangeConsumer = std::function<void(const Batch&)>;

// Gives what is left of each group once its inserts and deletes have cancelled out.
void cancel_opposites(const Runtime& runtime, RowGroups& changes, const ChangeConsumer& consume);
// Gives a group of one delete and one insert as an update, and any other as it is.
void pair_updates(const Runtime& runtime, RowGroups& changes, const ChangeConsumer& consume);

}  // namespace bergy
