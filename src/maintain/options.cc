#include "maintain/options.h"

#include <algorithm>

namespace bergy {

FileTally ExpireResult::total() const {
  FileTally sum;
  for (const FileTally& part : {data_files, position_delete_files, equality_delete_files, manifests,
                                manifest_lists, statistics_files, metadata_files}) {
    sum += part;
  }
  return sum;
}

double TableHealth::delete_ratio() const {
  if (records <= 0) return 0;
  return static_cast<double>(position_deletes + equality_deletes) / static_cast<double>(records);
}

FileTally TableHealth::total() const {
  FileTally sum;
  for (const FileTally& part : {data, deletes, manifests, history}) sum += part;
  return sum;
}

bool CheckReport::is_whole() const { return std::ranges::all_of(damage, &Damage::repaired); }

std::string_view to_string(FileRole role) {
  switch (role) {
    case FileRole::Data: return "data file";
    case FileRole::PositionDeletes: return "position delete file";
    case FileRole::EqualityDeletes: return "equality delete file";
    case FileRole::Manifest: return "manifest";
    case FileRole::ManifestList: return "manifest list";
    case FileRole::Statistics: return "statistics file";
    case FileRole::Metadata: return "metadata file";
  }
  std::unreachable();
}

std::string_view to_string(Damage::Kind kind) {
  switch (kind) {
    case Damage::Kind::Missing: return "missing";
    case Damage::Kind::WrongSize: return "wrong size";
    case Damage::Kind::Invalid: return "invalid";
    case Damage::Kind::Unreadable: return "unreadable";
  }
  std::unreachable();
}

std::string_view to_string(MaintenanceStep::Outcome outcome) {
  switch (outcome) {
    case MaintenanceStep::Outcome::Done: return "done";
    case MaintenanceStep::Outcome::Planned: return "planned";
    case MaintenanceStep::Outcome::Skipped: return "skipped";
    case MaintenanceStep::Outcome::Yielded: return "yielded";
    case MaintenanceStep::Outcome::Failed: return "failed";
  }
  std::unreachable();
}

}  // namespace bergy
