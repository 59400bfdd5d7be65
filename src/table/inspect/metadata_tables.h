#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/arrow_status.h"
#include "manifest/table_context.h"

namespace bergy::inspect {

// What a metadata table describes.
struct Subject {
  TableContext table;
  std::string metadata_location;
  SnapshotPtr snapshot;  // Null for a table without rows.
};

const std::vector<std::string>& names();
BatchReader read(const Subject& subject, std::string_view name);

// Whether a table covers the subject's snapshot, or every snapshot that is kept.
enum class Reach : uint8_t { Snapshot, All };
enum class Contents : uint8_t { Data, Deletes, Both };

BatchReader snapshots(const Subject& subject);
BatchReader history(const Subject& subject);
BatchReader refs(const Subject& subject);
BatchReader metadata_log_entries(const Subject& subject);
BatchReader manifests(const Subject& subject, Reach reach);
BatchReader entries(const Subject& subject, Reach reach);
BatchReader files(const Subject& subject, Reach reach, Contents contents);
BatchReader partitions(const Subject& subject);
BatchReader position_deletes(const Subject& subject);

// The snapshots that `reach` covers.
std::vector<SnapshotPtr> snapshots_in(const Subject& subject, Reach reach);

}  // namespace bergy::inspect
