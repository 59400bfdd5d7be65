#pragma once

#include <cstdint>
#include <string>

#include "commit/pending_commit.h"
#include "table/options.h"

namespace bergy {

// A child of the current snapshot is fast-forwarded to. Otherwise an append or a dynamic overwrite
// is repeated on the main branch, once at most.
RefMove cherry_pick(PendingTable& table, int64_t snapshot_id);

RefMove publish_changes(PendingTable& table, const std::string& wap_id);

}  // namespace bergy
