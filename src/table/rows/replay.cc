#include "table/rows/replay.h"

#include <map>
#include <numeric>
#include <set>

#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "format/metadata_columns.h"
#include "manifest/manifest_reader.h"
#include "plan/scan_plan.h"
#include "table/rows/changelog.h"
#include "table/rows/columns.h"
#include "table/rows/each_file.h"

// A row whose file is gone is recognised by its values, and from version 3 by its id. Rows that are
// equal in all of those are interchangeable.
namespace bergy {
namespace {

using Consumer = std::function<void(size_t task, const Batch&)>;

// `consume` is given the rows with `_pos`, one batch at a time.
void read_with_positions(const TableContext& table, const Schema& columns,
                         std::span<const ScanTask> tasks, const Consumer& consume) {
  std::mutex mutex;
  for_each_file(table, {.projection = with_positions(*table.metadata, columns)}, tasks,
                [&](size_t task, arrow::RecordBatchReader& rows, const TableContext&) {
                  while (const Batch batch = next_batch(rows)) {
                    const std::scoped_lock lock(mutex);
                    consume(task, batch);
                  }
                });
}

std::vector<ScanTask> tasks_of(std::span<const EditedFile> files) {
  std::vector<ScanTask> tasks;
  tasks.reserve(files.size());
  for (const EditedFile& file : files) tasks.push_back(file.task);
  return tasks;
}

// The rows of `batch` that were edited, or the others.
Batch pick(const Runtime& runtime, const Batch& batch, const EditedFile& file, bool edited) {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; const int64_t position : positions_of(*batch)) {
    const bool was_edited =
        !file.positions || file.positions->contains(static_cast<uint64_t>(position));
    if (was_edited == edited) rows.push_back(row);
    ++row;
  }
  return take_rows(runtime, batch, rows);
}

// Deletes rows through an editor, in batches.
class Deleter {
 public:
  explicit Deleter(RowEditor& editor) : editor_(editor) {}

  void add(size_t task, int64_t position) {
    constexpr size_t kEditsAtOnce = 1 << 16;
    edits_.push_back({.task = task, .position = position});
    if (edits_.size() == kEditsAtOnce) flush();
  }
  void flush() { editor_.add(std::exchange(edits_, {})); }

 private:
  RowEditor& editor_;
  std::vector<RowEdit> edits_;
};

// Finds a stored row for each row that is wanted, by keys of whole rows.
class RowMatcher {
 public:
  explicit RowMatcher(const Runtime& runtime)
      : groups_(runtime, [](const arrow::RecordBatch& places) {
          return std::static_pointer_cast<arrow::BinaryArray>(places.column(kKey));
        }) {}

  // All of these come before the first offer.
  void want(const arrow::BinaryArray& keys) {
    for (int64_t row = 0; row < keys.length(); ++row) sieve_[slot_of(keys.GetView(row))] = true;
    add(kWanted, keys, std::vector<int64_t>(keys.length()));
  }
  void offer(size_t task, const arrow::BinaryArray& keys, std::span<const int64_t> positions) {
    add(static_cast<int64_t>(task), keys, positions);
  }

  // False if a wanted row was not offered, or if `exactly` and it was offered too often.
  bool delete_matches(Deleter& deleter, bool exactly) {
    bool found_all = true;
    groups_.finish([&](std::span<const RowRef> rows) {
      const auto field = [](const RowRef& at, int column) {
        return longs_of(*at.batch, column)[at.row];
      };
      const size_t wanted =
          std::ranges::count(rows, kWanted, [&](const RowRef& at) { return field(at, kTask); });
      if (wanted == 0) return;
      found_all = found_all && (exactly ? rows.size() == 2 * wanted : rows.size() >= 2 * wanted);
      if (!found_all) return;
      for (const RowRef& at : rows.subspan(wanted, wanted)) {
        deleter.add(field(at, kTask), field(at, kPosition));
      }
    });
    return found_all;
  }

 private:
  enum Column : uint8_t { kTask, kPosition, kKey };
  static constexpr int64_t kWanted = -1;
  static constexpr size_t kSieveBits = size_t{1} << 26;

  static size_t slot_of(std::string_view key) {
    return std::hash<std::string_view>()(key) % kSieveBits;
  }

  void add(int64_t task, const arrow::BinaryArray& keys, std::span<const int64_t> positions) {
    std::vector<int64_t> kept;
    arrow::BinaryBuilder kept_keys;
    for (int64_t row = 0; row < keys.length(); ++row) {
      if (!sieve_[slot_of(keys.GetView(row))]) continue;
      kept.push_back(positions[row]);
      throw_if_failed(kept_keys.Append(keys.GetView(row)));
    }
    const int64_t count = std::ssize(kept);
    const auto schema = arrow::schema(
        {{"task", arrow::int64()}, {"position", arrow::int64()}, {"bytes", arrow::binary()}});
    groups_.add(arrow::RecordBatch::Make(
        schema, count,
        arrow::ArrayVector{long_column(std::vector<int64_t>(count, task)),
                           long_column(std::move(kept)), value_or_throw(kept_keys.Finish())}));
  }

  // Keeps most rows that nobody wants out of the sort.
  std::vector<bool> sieve_ = std::vector<bool>(kSieveBits);
  RowGroups groups_;
};

// Works out one statement's files anew, on the attempt's table.
class Replay {
 public:
  Replay(Attempt& attempt, const SnapshotChange& first, const StagedEdits& edits,
         std::span<const SnapshotPtr> rivals)
      : first_(first),
        edits_(edits),
        table_{attempt.table.metadata, attempt.table.io, share_of(attempt.table.runtime, 2)},
        target_{table_, attempt.latest, attempt.written, edits.mode, edits.filter},
        columns_(table_.metadata->schema()),
        has_ids_(first.written_for->format_version >= 3),
        rivals_updated_(std::ranges::contains(rivals, Operation::Overwrite, &Snapshot::operation)),
        change_{.written_for = table_.metadata,
                .planned_on = attempt.latest,
                .branch = first.branch,
                .stage_only = first.stage_only,
                .summary = first.summary} {
    if (has_ids_) columns_.fields.push_back(*find_metadata_column(*table_.metadata, "_row_id"));
  }

  // Nothing if an edited row is gone.
  std::optional<SnapshotChange> run() {
    std::map<std::string, ScanTask> now;
    plan(branch_base(*table_.metadata, first_.branch),
         [&](ScanTask&& task) { now[task.file.path] = task; });
    std::vector<EditedFile> stayed;
    std::vector<ScanTask> stayed_now;
    std::vector<EditedFile> moved;
    for (const EditedFile& file : edits_.files) {
      const auto found = now.find(file.task.file.path);
      (found != now.end() ? stayed : moved).push_back(file);
      if (found != now.end()) stayed_now.push_back(found->second);
    }
    if (!delete_by_position(stayed, std::move(stayed_now))) return std::nullopt;
    if (!moved.empty() && !delete_by_value(moved, successors(moved, std::move(now)))) {
      return std::nullopt;
    }
    if (edits_.adds_rows) add_new_rows();
    return std::move(change_);
  }

 private:
  void plan(const SnapshotPtr& snapshot, const std::function<void(ScanTask&&)>& visit) const {
    plan_scan(table_,
              {.snapshot = snapshot,
               .filter = edits_.filter,
               .metrics_for = kNoMetrics,
               .for_whole_files = true},
              visit);
  }

  // The files of `now` that the rows of `moved` can have gone to.
  std::vector<ScanTask> successors(std::span<const EditedFile> moved,
                                   std::map<std::string, ScanTask> now) const {
    plan(edits_.before, [&](ScanTask&& task) { now.erase(task.file.path); });
    std::set<PartitionKey> partitions;
    for (const auto& [task, positions] : moved) {
      partitions.emplace(task.file.spec_id, task.file.partition);
    }
    std::vector<ScanTask> tasks;
    for (auto& [path, task] : now) {
      const int32_t spec_id = task.file.spec_id;
      const bool of_same_spec =
          partitions.begin()->first == spec_id && partitions.rbegin()->first == spec_id;
      if (of_same_spec && !partitions.contains({spec_id, task.file.partition})) continue;
      tasks.push_back(std::move(task));
    }
    return tasks;
  }

  // The ids that staged snapshots handed out are not final, and tell nothing.
  Batch with_final_ids(const Batch& rows, const TableMetadata& committed) const {
    if (!has_ids_) return rows;
    const int ids = static_cast<int>(columns_.fields.size()) - 1;
    return value_or_throw(rows->SetColumn(
        ids, rows->schema()->field(ids), null_above(rows->column(ids), committed.next_row_id - 1)));
  }

  bool delete_by_position(std::span<const EditedFile> files, std::vector<ScanTask> now) {
    const std::vector<PositionSet> were_live = live_positions(table_, tasks_of(files));
    const std::vector<PositionSet> are_live = live_positions(table_, now);
    RowEditor editor(target_, std::move(now));
    Deleter deleter(editor);
    for (size_t i = 0; i < files.size(); ++i) {
      const PositionSet& edited = files[i].positions ? *files[i].positions : were_live[i];
      if (!edited.isSubset(are_live[i])) return false;
      for (const uint64_t position : edited) deleter.add(i, static_cast<int64_t>(position));
    }
    deleter.flush();
    editor.finish(change_);
    return true;
  }

  bool delete_by_value(std::span<const EditedFile> files, std::vector<ScanTask> now) {
    // In an upgraded table, rows get their ids from whoever commits next.
    const bool by_id = std::ranges::all_of(
        files, [](const EditedFile& file) { return file.task.file.first_row_id.has_value(); });
    const SortKeys keys = whole_row_keys(by_id ? columns_ : table_.metadata->schema());
    RowMatcher matcher(table_.runtime);
    read_with_positions(table_, columns_, tasks_of(files), [&](size_t i, const Batch& rows) {
      const Batch edited = pick(table_.runtime, rows, files[i], true);
      matcher.want(*keys(*with_final_ids(edited, *edits_.committed)));
    });
    read_with_positions(table_, columns_, now, [&](size_t task, const Batch& rows) {
      matcher.offer(task, *keys(*with_final_ids(rows, *target_.committed)), positions_of(*rows));
    });

    RowEditor editor(target_, std::move(now));
    Deleter deleter(editor);
    // An update may have made other rows look like the edited ones.
    if (!matcher.delete_matches(deleter, rivals_updated_)) return false;
    deleter.flush();
    editor.finish(change_);
    return true;
  }

  void add_new_rows() {
    std::vector<ScanTask> added;
    for (const DataFile& file : first_.added) {
      if (file.content != FileContent::Data) continue;
      if (edits_.mode == WriteMode::MergeOnRead) {
        change_.added.push_back(file);
      } else {
        // Stored row ids are read only from a file that has a first one.
        added.emplace_back(file).file.first_row_id = edits_.committed->next_row_id;
      }
    }
    if (!added.empty()) add_all_but_copies(added);
  }

  // Copy-on-write mixed the new rows with copies of those that it left alone.
  void add_all_but_copies(std::span<const ScanTask> added) {
    RowGroups by_value(table_.runtime, whole_row_keys(columns_));
    const auto add = [&](const Batch& rows, ChangeType type) {
      by_value.add(label_changes(with_final_ids(rows, *edits_.committed), type, 0, 0));
    };
    read_with_positions(table_, columns_, tasks_of(edits_.files), [&](size_t i, const Batch& rows) {
      add(pick(table_.runtime, rows, edits_.files[i], false), ChangeType::Delete);
    });
    read_with_positions(table_, columns_, added,
                        [&](size_t, const Batch& rows) { add(rows, ChangeType::Insert); });

    std::vector<int> stored(columns_.fields.size());
    std::ranges::iota(stored, 0);
    DataWriter writer(table_, {.keep_row_lineage = true});
    cancel_opposites(table_.runtime, by_value, [&](const Batch& rows) {
      writer.write(value_or_throw(rows->SelectColumns(stored)));
    });
    for (DataFile& file : writer.finish()) {
      target_.written.add(file.path);
      change_.added.push_back(std::move(file));
    }
  }

  const SnapshotChange& first_;
  const StagedEdits& edits_;
  TableContext table_;
  EditTarget target_;
  Schema columns_;  // The table's, then the row id if `has_ids_`.
  bool has_ids_;
  bool rivals_updated_;
  SnapshotChange change_;
};

SnapshotChange replay(Attempt& attempt, const SnapshotChange& first, const StagedEdits& edits,
                      const Error& conflict) {
  check_same_shape(attempt, *first.written_for);
  const std::vector<SnapshotPtr> rivals = rivals_of(attempt, first.branch);
  if (first.row_checks) check_rows(attempt.table, rivals, *first.row_checks);
  try {
    if (auto change = Replay(attempt, first, edits, rivals).run()) return std::move(*change);
  } catch (const Error& error) {
    // Expiry has taken the files that held the rows.
    if (error.kind() == ErrorKind::NotFound) throw conflict;
    throw;
  }
  throw Error(ErrorKind::Conflict,
              conflict.message() + "; a row that this changes was changed or deleted",
              conflict.context());
}

}  // namespace

Action replaying_action(SnapshotProducer producer, SnapshotChange change, StagedEdits edits) {
  return [producer = std::move(producer), change = std::move(change),
          edits = std::move(edits)](Attempt& attempt) mutable {
    try {
      return producer.produce(attempt, change);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Conflict || attempt.start == attempt.latest) throw;
      return producer.produce(attempt, replay(attempt, change, edits, error));
    }
  };
}

}  // namespace bergy
