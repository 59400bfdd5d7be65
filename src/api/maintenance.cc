#include "bergy/maintenance.h"

#include "api/handle_state.h"
#include "maintain/check/check.h"
#include "maintain/clean/expire.h"
#include "maintain/clean/orphans.h"
#include "maintain/copy/table_path.h"
#include "maintain/health.h"
#include "maintain/policy.h"
#include "maintain/rewrite/data_files.h"
#include "maintain/rewrite/deletes.h"
#include "maintain/rewrite/manifests.h"
#include "maintain/rewrite/plan.h"
#include "maintain/table_stats.h"

namespace bergy {
namespace {

ErrorContext context_of(const Table::State& state) {
  return {.table = state.backend ? to_string(state.name) : ""};
}

}  // namespace

Maintenance::Maintenance(Table table, MaintenanceObserver observer)
    : table_(std::move(table)), observer_(std::move(observer)) {}

template <typename Work>
auto Maintenance::on_latest(const Work& work) {
  Table::State& state = *table_.state_;
  if (state.pending != nullptr) {
    throw Error(ErrorKind::Unsupported, "a transaction cannot maintain a table",
                {.hint = "Do it before or after the transaction."});
  }
  MaintainedTable table(state.name, state.backend, state.version(), state.runtime, observer_);
  return with_context(context_of(state), [&] {
    table.refresh();
    auto result = work(table);
    state.set_version(table.version());
    return result;
  });
}

MaintenanceReport Maintenance::run(const MaintainOptions& options) {
  return on_latest([&](MaintainedTable& table) { return maintain(table, options); });
}

TableHealth Maintenance::health() {
  const Table::State& state = *table_.state_;
  MaintainedTable table(state.name, state.backend, state.version(), state.runtime, observer_);
  return with_context(context_of(state), [&] { return measure_health(table); });
}

CheckReport Maintenance::check(const CheckOptions& options) {
  return on_latest([&](MaintainedTable& table) { return check_table(table, options); });
}

RewriteResult Maintenance::rewrite_data_files(const RewriteDataOptions& options) {
  return on_latest(
      [&](MaintainedTable& table) { return bergy::rewrite_data_files(table, options); });
}

std::vector<RewriteGroup> Maintenance::plan_rewrite(const RewriteDataOptions& options) {
  return on_latest(
      [&](MaintainedTable& table) { return bergy::plan_rewrite(table.context(), options); });
}

RewriteGroup Maintenance::run_group(RewriteGroup group) {
  return on_latest([&](MaintainedTable& table) {
    Stage stage(table, "rewriting rows", count_stored_rows({&group, 1}));
    bergy::run_group(table.context(), group, stage);
    return std::move(group);
  });
}

RewriteResult Maintenance::commit_groups(const std::vector<RewriteGroup>& groups) {
  return on_latest([&](MaintainedTable& table) { return bergy::commit_groups(table, groups); });
}

RewriteResult Maintenance::rewrite_position_delete_files(const RewriteDeletesOptions& options) {
  return on_latest(
      [&](MaintainedTable& table) { return rewrite_position_deletes(table, options); });
}

RewriteResult Maintenance::convert_equality_deletes() {
  return on_latest([](MaintainedTable& table) { return bergy::convert_equality_deletes(table); });
}

RewriteResult Maintenance::remove_dangling_deletes() {
  return on_latest([](MaintainedTable& table) { return bergy::remove_dangling_deletes(table); });
}

RewriteResult Maintenance::rewrite_manifests(const RewriteManifestsOptions& options) {
  return on_latest(
      [&](MaintainedTable& table) { return bergy::rewrite_manifests(table, options); });
}

ExpireResult Maintenance::expire_snapshots(const ExpireOptions& options) {
  return on_latest([&](MaintainedTable& table) { return bergy::expire_snapshots(table, options); });
}

std::vector<StoredFile> Maintenance::remove_orphan_files(const OrphanOptions& options) {
  return on_latest(
      [&](MaintainedTable& table) { return bergy::remove_orphan_files(table, options); });
}

std::optional<StatisticsFile> Maintenance::compute_table_stats(const TableStatsOptions& options) {
  return on_latest(
      [&](MaintainedTable& table) { return bergy::compute_table_stats(table, options); });
}

RewritePathResult Maintenance::rewrite_table_path(const RewritePathOptions& options) {
  return on_latest(
      [&](MaintainedTable& table) { return bergy::rewrite_table_path(table, options); });
}

}  // namespace bergy
