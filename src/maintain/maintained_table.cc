#include "maintain/maintained_table.h"

namespace bergy {

MaintainedTable::MaintainedTable(Identifier name, std::shared_ptr<CatalogBackend> catalog,
                                 LoadedTable version, Runtime runtime, MaintenanceObserver observer)
    : name_(std::move(name)),
      catalog_(std::move(catalog)),
      runtime_(std::move(runtime)),
      observer_(std::move(observer)),
      version_(std::move(version)) {}

CatalogBackend& MaintainedTable::catalog() const {
  if (catalog_) return *catalog_;
  throw Error(ErrorKind::Unsupported, "a table that was opened by its location is read-only",
              {.hint = "Register it in a catalog to maintain it."});
}

LoadedTable MaintainedTable::version() const {
  const std::scoped_lock lock(version_mutex_);
  return version_;
}

TableContext MaintainedTable::context() const {
  const std::scoped_lock lock(version_mutex_);
  return {version_.metadata, version_.io, runtime_};
}

bool MaintainedTable::refresh() {
  if (!catalog_) return false;
  const LoadedTable known = version();
  const LoadedTable latest = same_table(name_, *known.metadata, catalog_->load_table(name_));
  const std::scoped_lock lock(version_mutex_);
  version_ = latest;
  return latest.metadata_location != known.metadata_location;
}

void MaintainedTable::read_consistently(const std::function<void()>& read) {
  constexpr int kTries = 5;
  for (int tries = 1;; ++tries) {
    try {
      return read();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound || tries == kTries || !refresh()) throw;
    }
  }
}

void MaintainedTable::commit(Action action) {
  catalog();
  refresh();
  PendingCommit commit(catalog_, runtime_);
  PendingTable& table = commit.add(name_, version());
  table.stage(std::move(action));
  commit.commit();
  const std::scoped_lock lock(version_mutex_);
  version_ = table.latest();
}

void MaintainedTable::remove(std::span<const std::string> locations) {
  if (locations.empty()) return;
  constexpr size_t kAtOnce = 1000;
  const std::shared_ptr<FileIO> io = version().io;
  Stage stage(*this, "deleting files", std::ssize(locations));
  parallel_for(runtime_, (locations.size() + kAtOnce - 1) / kAtOnce, [&](size_t i) {
    const auto rest = locations.subspan(i * kAtOnce);
    const auto some = rest.first(std::min(kAtOnce, rest.size()));
    io->remove(some);
    stage.advance(std::ssize(some));
  });
}

void MaintainedTable::report(const MaintenanceProgress& progress) {
  if (!observer_) return;
  const std::scoped_lock lock(observer_mutex_);
  observer_(progress);
}

void set_planned_on(SnapshotChange& change, int64_t snapshot_id) {
  // Only the id matters, so the snapshot itself may have expired.
  change.planned_on = std::make_shared<const TableMetadata>(
      TableMetadata{.snapshots = {std::make_shared<const Snapshot>(Snapshot{.id = snapshot_id})},
                    .refs = {{change.branch, {.snapshot_id = snapshot_id}}}});
  // Checks that ask nothing of rivals, except that they can be told.
  change.row_checks = RowChecks{.no_added_rows = false, .no_removed_rows = false};
}

void discarding_on_failure(FileIO& io, std::span<const DataFile> files,
                           const std::function<void()>& commit) {
  try {
    commit();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::CommitUnknown) throw;
    std::set<std::string> paths;
    for (const DataFile& file : files) paths.insert(file.path);
    io.discard(std::vector(paths.begin(), paths.end()));
    throw;
  }
}

FileTally tally_of(const DataFile& file) {
  return {1, file.is_deletion_vector() ? file.content_size_bytes.value_or(0) : file.size_bytes};
}

FileTally tally_of(std::span<const DataFile> files) {
  FileTally tally;
  for (const DataFile& file : files) tally += tally_of(file);
  return tally;
}

int64_t target_file_bytes(const TableMetadata& table) {
  return integer_property(table.properties, "write.target-file-size-bytes", int64_t{512} << 20);
}

bool may_delete_files(const TableMetadata& table) {
  return boolean_property(table.properties, "gc.enabled", true);
}

void require_may_delete_files(const TableMetadata& table, std::string_view action) {
  if (may_delete_files(table)) return;
  throw Error(ErrorKind::InvalidArgument,
              format_text("cannot {}: the table has gc.enabled=false", action),
              {.hint = "Other tables may use its files. Set the property to true if none does."});
}

}  // namespace bergy
