#pragma once

#include <cstdint>
#include <string>

#include "commit/pending_commit.h"
#include "table/options.h"

// Moving branches and tags. `Table` says what each does.
namespace bergy {

void create_ref(PendingTable& table, const std::string& name, RefKind kind,
                const RefOptions& options);
void drop_ref(PendingTable& table, const std::string& name, RefKind kind);

RefMove rollback_to_snapshot(PendingTable& table, int64_t snapshot_id);
RefMove rollback_to_timestamp(PendingTable& table, int64_t timestamp_ms);
RefMove set_current_snapshot(PendingTable& table, int64_t snapshot_id);
RefMove fast_forward(PendingTable& table, const std::string& branch, const std::string& to);

// The update that points `branch` at a snapshot and keeps its retention; none if it is there.
TableUpdates move_branch(const TableMetadata& table, const std::string& branch,
                         int64_t snapshot_id);

// Stages `action`, and says how it moved `branch`.
RefMove stage_move(PendingTable& table, const std::string& branch, Action action);

bool is_ancestor(const TableMetadata& table, int64_t snapshot_id, const SnapshotPtr& of);

}  // namespace bergy
