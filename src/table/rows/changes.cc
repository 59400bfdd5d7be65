#include "table/rows/changes.h"

#include "data/arrow_types.h"
#include "format/metadata_columns.h"
#include "table/bound_scan.h"
#include "table/rows/changelog.h"
#include "table/rows/row_keys.h"
#include "table/rows/snapshot_diff.h"
#include "table/rows/spool.h"

namespace bergy {
namespace {

// Nothing for the time before the table's history.
std::optional<int64_t> start_of(const TableMetadata& table, const AsOf& from) {
  if (std::holds_alternative<std::monostate>(from)) return std::nullopt;
  // It may have expired, and still be known as the parent of one that is kept.
  if (const auto* at = std::get_if<AtSnapshot>(&from)) return at->id;
  if (const auto* at = std::get_if<AtTime>(&from)) {
    const std::vector<SnapshotPtr> history = table.ancestors(table.head());
    if (history.empty() ||
        (!history.back()->parent_id && at->timestamp_ms < history.back()->timestamp_ms)) {
      return std::nullopt;
    }
  }
  const SnapshotPtr start = view_as_of(table, from).snapshot;
  return start ? std::optional(start->id) : std::nullopt;
}

// One snapshot's part in the feed.
struct Step {
  SnapshotPtr before;
  SnapshotPtr after;
  bool is_append = false;
};

std::vector<Step> steps_between(const TableMetadata& table, const ChangeOptions& options) {
  const std::optional<int64_t> start = start_of(table, options.from);
  const SnapshotPtr end = view_as_of(table, options.to).snapshot;
  std::vector<SnapshotPtr> range = table.ancestors(end);
  const auto found =
      std::ranges::find_if(range, [&](const auto& each) { return each->id == start; });
  if (start && found == range.end() && (range.empty() || range.back()->parent_id != start)) {
    table.snapshot(*start);
    throw Error(ErrorKind::InvalidArgument,
                format_text("snapshot {} is not an ancestor of where the changes end", *start),
                {.hint = "It is later, on another branch, or was rolled back."});
  }
  range.erase(found, range.end());

  std::vector<Step> steps;
  for (const SnapshotPtr& snapshot : std::views::reverse(range)) {
    Step step{.before = snapshot->parent_id ? table.find_snapshot(*snapshot->parent_id) : nullptr,
              .after = snapshot,
              .is_append = snapshot->operation == Operation::Append};
    const bool lost_parent = snapshot->parent_id && !step.before;
    if (options.feed == ChangeFeed::Appends) {
      if (step.is_append) steps.push_back(step);
    } else if (lost_parent && !start) {
      // What has expired shows as the inserts of the oldest snapshot that is left.
      steps.push_back({.after = snapshot});
    } else if (snapshot->operation != Operation::Replace) {
      if (lost_parent && !step.is_append) {
        fail(ErrorKind::NotFound,
             "snapshot {} has expired, so what followed cannot be compared with it", *start);
      }
      steps.push_back(step);
    }
  }
  return steps;
}

class Feed {
 public:
  Feed(const TableContext& table, const ChangeOptions& options)
      : table_{table.metadata, table.io, share_of(table.runtime, 4)},
        feed_(options.feed),
        steps_(steps_between(*table.metadata, options)),
        columns_(table.metadata->schema()),
        read_(columns_) {
    if (feed_ != ChangeFeed::UpdatePairs) {
      if (options.on.empty()) return;
      fail(ErrorKind::InvalidArgument, "a key is used only to find update pairs");
    }
    const auto row_id = find_metadata_column(*table.metadata, "_row_id");
    by_row_id_ = row_id && options.on.empty() && columns_.identifier_field_ids.empty();
    if (by_row_id_) read_.fields.push_back(*row_id);
    pair_keys_ = ascending_by(
        by_row_id_ ? std::vector{row_id->id} : RowKey(columns_, options.on).ids(), read_);
  }

  std::shared_ptr<arrow::Schema> schema() const {
    return to_arrow(feed_ == ChangeFeed::Appends ? columns_ : with_change_columns(columns_));
  }

  Batch next() {
    while (true) {
      if (Batch batch = rows_ ? next_batch(*rows_) : nullptr) return batch;
      if (next_step_ == steps_.size()) return nullptr;
      rows_ = nullptr;
      rows_ = feed_ == ChangeFeed::Net ? read_net() : read_step(next_step_++);
    }
  }

 private:
  BatchReader read_appended(size_t ordinal) const {
    const Snapshot& append = *steps_[ordinal].after;
    BatchReader rows = read_tasks(table_, {.projection = columns_}, appended_files(table_, append));
    if (feed_ == ChangeFeed::Appends) return rows;
    return make_reader(schema(), [rows, ordinal, id = append.id] {
      const Batch batch = next_batch(*rows);
      return batch ? label_changes(batch, ChangeType::Insert, static_cast<int64_t>(ordinal), id)
                   : nullptr;
    });
  }

  void read_diff(const SnapshotDiff& diff, size_t ordinal, const ChangeConsumer& consume) const {
    const auto as = [&](ChangeType type) {
      return [&, type](const Batch& rows) {
        consume(
            label_changes(rows, type, static_cast<int64_t>(ordinal), steps_[ordinal].after->id));
      };
    };
    diff.read_gone(read_, as(ChangeType::Delete));
    diff.read_new(read_, as(ChangeType::Insert));
  }

  // Starts the spool afresh, and returns what fills it.
  ChangeConsumer to_spool() {
    spool_.emplace(schema(), table_.runtime.memory_bytes);
    return [this](const Batch& changes) {
      const auto row_id = static_cast<int>(columns_.fields.size());
      spool_->append(by_row_id_ ? value_or_throw(changes->RemoveColumn(row_id)) : changes);
    };
  }

  BatchReader read_step(size_t ordinal) {
    const Step& step = steps_[ordinal];
    if (step.is_append) return read_appended(ordinal);
    const SnapshotDiff diff(table_, step.before, step.after);
    const ChangeConsumer keep = to_spool();
    if (!diff.has_both_sides()) {
      read_diff(diff, ordinal, keep);
      return spool_->read();
    }

    // Rows have no ids until the first commit in version 3.
    const bool pairs = pair_keys_ && (!by_row_id_ || step.before->first_row_id);
    RowGroups by_value(table_.runtime, whole_row_keys(pairs ? read_ : columns_));
    read_diff(diff, ordinal, [&](const Batch& changes) { by_value.add(changes); });
    if (pairs) {
      RowGroups by_key(table_.runtime, pair_keys_);
      cancel_opposites(table_.runtime, by_value,
                       [&](const Batch& changes) { by_key.add(changes); });
      pair_updates(table_.runtime, by_key, keep);
    } else {
      cancel_opposites(table_.runtime, by_value, keep);
    }
    return spool_->read();
  }

  BatchReader read_net() {
    RowGroups by_value(table_.runtime, whole_row_keys(columns_));
    while (next_step_ < steps_.size()) {
      const BatchReader changes = read_step(next_step_++);
      while (const Batch batch = next_batch(*changes)) by_value.add(batch);
    }
    cancel_opposites(table_.runtime, by_value, to_spool());
    return spool_->read();
  }

  TableContext table_;
  ChangeFeed feed_;
  std::vector<Step> steps_;
  Schema columns_;
  Schema read_;  // With the row id, if that pairs updates.
  bool by_row_id_ = false;
  SortKeys pair_keys_;

  size_t next_step_ = 0;
  std::optional<Spool> spool_;
  BatchReader rows_;
};

}  // namespace

BatchReader read_changes(const TableContext& table, const ChangeOptions& options) {
  initialise_arrow();
  const auto feed = std::make_shared<Feed>(table, options);
  return make_reader(feed->schema(), [feed] { return feed->next(); });
}

}  // namespace bergy
