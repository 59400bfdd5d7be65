#include "bergy/table.h"

#include <algorithm>

#include "api/handle_state.h"
#include "catalog/rest/extensions.h"
#include "format/table_definition.h"
#include "io/location.h"
#include "table/cherry_pick.h"
#include "table/file_changes.h"
#include "table/inspect/metadata_tables.h"
#include "table/overwrite.h"
#include "table/partition_statistics.h"
#include "table/refs.h"

namespace bergy {
namespace {

// For a change that is a function of the table's metadata alone.
void change_metadata(Table::State& state,
                     std::function<TableUpdates(const TableMetadata&)> updates_for) {
  state.change(Since::Latest, [&](PendingTable& table) {
    table.stage([updates_for](Attempt& attempt) { return updates_for(*attempt.table.metadata); });
  });
}

RefMove move_ref(Table::State& state, const std::function<RefMove(PendingTable&)>& work) {
  RefMove move;
  state.change(Since::Latest, [&](PendingTable& table) { move = work(table); });
  return move;
}

// A retry can turn a fast-forward into a new snapshot, so the head is looked up afterwards.
RefMove pick(Table::State& state, const std::function<RefMove(PendingTable&)>& work) {
  RefMove move = move_ref(state, work);
  if (const SnapshotPtr head = state.version().metadata->head()) move.current = head->id;
  return move;
}

const BatchReader& require_rows(const BatchReader& rows) {
  if (!rows) fail(ErrorKind::InvalidArgument, "the stream of rows is null");
  return rows;
}

// Lets a server rebase an append that depends on nothing.
WriteOptions marked_if_blind(const Table::State& state, WriteOptions options) {
  const std::string mark(rest::kBlindAppendMark);
  options.summary.erase(mark);
  if (state.pending == nullptr && !options.read_tables &&
      state.backend->abilities().rebases_appends) {
    options.summary[mark] = "true";
  }
  return options;
}

// Whether a rival has expired a snapshot that the handle knows, and so may have deleted its files.
bool is_overtaken_by_expiry(const Table::State& state) {
  if (!state.backend) return false;
  const TableMetadataPtr known = state.version().metadata;
  const TableMetadataPtr latest =
      same_table(state.name, *known, state.backend->load_table(state.name)).metadata;
  return std::ranges::any_of(known->snapshots, [&](const SnapshotPtr& snapshot) {
    return latest->find_snapshot(snapshot->id) == nullptr;
  });
}

}  // namespace

Table::Table(std::shared_ptr<State> state) : state_(std::move(state)) {}

const Identifier& Table::name() const { return state_->name; }
TableMetadataPtr Table::metadata() const { return state_->version().metadata; }
std::string Table::metadata_location() const { return state_->version().metadata_location; }
Schema Table::schema() const { return metadata()->schema(); }

void Table::refresh() {
  if (!state_->backend || state_->open_transaction()) return;
  state_->set_version(same_table(name(), *metadata(), state_->backend->load_table(name())));
}

void Table::retry_on_conflict(const std::function<void()>& change) {
  Backoff backoff(metadata()->properties, state_->runtime);
  while (true) {
    try {
      return change();
    } catch (const Error& error) {
      if (state_->pending != nullptr) throw;
      const bool lost_race =
          error.kind() == ErrorKind::Conflict ||
          (error.kind() == ErrorKind::NotFound && is_overtaken_by_expiry(*state_));
      if (!lost_race) throw;
      if (!backoff.wait()) {
        state_->runtime.cancellation->check();
        throw;
      }
    }
    refresh();
  }
}

Scan Table::scan(const ScanOptions& options) const {
  return with_context({.table = state_->backend ? to_string(name()) : ""}, [&] {
    const LoadedTable version = state_->version();
    BoundScan bound = bind_scan({version.metadata, version.io, state_->runtime}, options);
    bound.service = version.service;
    return Scan(std::make_shared<const Scan::State>(state_, std::move(bound)));
  });
}

AsOf Table::parse_as_of(std::string_view text) const {
  return bergy::parse_as_of(*metadata(), text);
}

BatchReader Table::inspect(std::string_view metadata_table, const AsOf& as_of) const {
  const LoadedTable version = state_->version();
  const TableView view = view_as_of(*version.metadata, as_of);
  if (view.branch) state_->record_read(*view.branch, {});
  return inspect::read({.table = {version.metadata, version.io, state_->runtime},
                        .metadata_location = version.metadata_location,
                        .snapshot = view.snapshot},
                       metadata_table);
}

WriteResult Table::append(const BatchReader& rows, const WriteOptions& options) {
  return state_->write(Since::Latest, [&](PendingTable& table) {
    return append_rows(table, require_rows(rows), marked_if_blind(*state_, options));
  });
}

WriteResult Table::overwrite(const BatchReader& rows, const Predicate& where,
                             const WriteOptions& options) {
  return state_->write(Since::Handle, [&](PendingTable& table) {
    return overwrite_rows(table, require_rows(rows), where, options);
  });
}

WriteResult Table::append_files(std::vector<DataFile> files, const WriteOptions& options) {
  for (const DataFile& file : files) {
    if (file.content == FileContent::Data) continue;
    fail(ErrorKind::InvalidArgument, "'{}' is a delete file: use change_files", file.path);
  }
  return state_->write(Since::Latest, [&](PendingTable& table) {
    return bergy::change_files(table, {.added = std::move(files)},
                               marked_if_blind(*state_, options));
  });
}

WriteResult Table::change_files(FileChange change, const WriteOptions& options) {
  return state_->write(Since::Handle, [&](PendingTable& table) {
    return bergy::change_files(table, std::move(change), options);
  });
}

WriteResult Table::rewrite_files(std::vector<DataFile> removed, std::vector<DataFile> added,
                                 const WriteOptions& options) {
  return state_->write(Since::Handle, [&](PendingTable& table) {
    return bergy::rewrite_files(table, std::move(removed), std::move(added), options);
  });
}

WriteResult Table::add_files(const AddFilesOptions& options) {
  return state_->write(Since::Latest,
                       [&](PendingTable& table) { return bergy::add_files(table, options); });
}

void Table::update_schema(const std::vector<SchemaChange>& changes) {
  change_metadata(*state_,
                  [changes](const TableMetadata& table) { return evolve_schema(table, changes); });
}

void Table::update_spec(const std::vector<SpecChange>& changes) {
  change_metadata(*state_,
                  [changes](const TableMetadata& table) { return evolve_spec(table, changes); });
}

void Table::set_sort_order(const std::vector<std::string>& order_by) {
  std::vector<SortTerm> terms;
  terms.reserve(order_by.size());
  for (const std::string& text : order_by) terms.push_back(parse_sort_term(text));
  change_metadata(*state_, [terms](const TableMetadata& table) -> TableUpdates {
    SortOrder order = bind_sort_order(terms, table.schema());
    if (order.fields == table.sort_order().fields) return {};
    return {update::AddSortOrder{std::move(order)}, update::SetDefaultSortOrder{}};
  });
}

void Table::update_properties(const Properties& set, const std::vector<std::string>& remove) {
  change_metadata(*state_, [=](const TableMetadata& table) {
    return updates_to_properties(table, set, remove);
  });
}

void Table::set_location(const std::string& location) {
  change_metadata(*state_, [location = absolute_location(location)](const TableMetadata&) {
    return TableUpdates{update::SetLocation{location}};
  });
}

void Table::create_branch(const std::string& name, const RefOptions& options) {
  state_->change(Since::Latest,
                 [&](PendingTable& table) { create_ref(table, name, RefKind::Branch, options); });
}

void Table::create_tag(const std::string& name, const RefOptions& options) {
  state_->change(Since::Latest,
                 [&](PendingTable& table) { create_ref(table, name, RefKind::Tag, options); });
}

void Table::drop_branch(const std::string& name) {
  state_->change(Since::Latest,
                 [&](PendingTable& table) { drop_ref(table, name, RefKind::Branch); });
}

void Table::drop_tag(const std::string& name) {
  state_->change(Since::Latest, [&](PendingTable& table) { drop_ref(table, name, RefKind::Tag); });
}

RefMove Table::rollback_to_snapshot(int64_t snapshot_id) {
  return move_ref(*state_, std::bind_back(bergy::rollback_to_snapshot, snapshot_id));
}

RefMove Table::rollback_to_timestamp(int64_t timestamp_ms) {
  return move_ref(*state_, std::bind_back(bergy::rollback_to_timestamp, timestamp_ms));
}

RefMove Table::set_current_snapshot(int64_t snapshot_id) {
  return move_ref(*state_, std::bind_back(bergy::set_current_snapshot, snapshot_id));
}

RefMove Table::fast_forward(const std::string& branch, const std::string& to) {
  return move_ref(*state_, std::bind_back(bergy::fast_forward, branch, to));
}

RefMove Table::cherry_pick(int64_t snapshot_id) {
  return pick(*state_, std::bind_back(bergy::cherry_pick, snapshot_id));
}

RefMove Table::publish_changes(const std::string& wap_id) {
  return pick(*state_, std::bind_back(bergy::publish_changes, wap_id));
}

std::optional<PartitionStatisticsFile> Table::compute_partition_stats(
    std::optional<int64_t> snapshot_id) {
  std::optional<PartitionStatisticsFile> file;
  state_->change(Since::Latest, [&](PendingTable& table) {
    file = bergy::compute_partition_stats(table, snapshot_id);
  });
  return file;
}

const std::vector<std::string>& metadata_table_names() { return inspect::names(); }

}  // namespace bergy
