#include "simulation/upkeep.h"

#include "bergy/maintenance.h"
#include "simulation/world.h"

namespace bergy::simulation {
namespace {

int64_t choose_ancestor(const Table& table) {
  const TableMetadataPtr metadata = table.metadata();
  std::vector<SnapshotPtr> line = metadata->ancestors(metadata->head());
  std::erase_if(line, [](const auto& one) { return !world().checker->knows_snapshot(one->id); });
  return line.at(chance().below(std::ssize(line)))->id;
}

}  // namespace

void add_mark(const std::string& name, Catalog& catalog, Job& job) {
  Table table = catalog.table(name);
  job.marked_table = name;
  if (chance().one_in(3)) {
    trace("job {}: set a property of {}", job.number, name);
    return table.update_properties({{job.mark(), "set"}});
  }
  const int64_t target = choose_ancestor(table);
  trace("job {}: tag snapshot {} of {}", job.number, target, name);
  table.create_tag(job.mark(), {.snapshot_id = target});
}

void roll_back(const std::string& name, Catalog& catalog, Job& job) {
  Table table = catalog.table(name);
  job.rolls_back_to = choose_ancestor(table);
  trace("job {}: roll {} back to snapshot {}", job.number, name, *job.rolls_back_to);
  table.rollback_to_snapshot(*job.rolls_back_to);
}

void reshape(const std::string& name, Catalog& catalog, Job& job) {
  Table table = catalog.table(name);
  switch (chance().below(3)) {
    case 0:
      trace("job {}: add a column to {}", job.number, name);
      return table.update_schema({UnionByName{
          {.fields = {
               {.id = 1, .name = format_text("c{}", job.number), .type = {TypeKind::Int}}}}}});
    case 1: {
      const std::string term = format_text("bucket({}, id)", job.number + 2);
      trace("job {}: partition {} by {} too", job.number, name, term);
      return table.update_spec({AddPartitionField{parse_term(term)}});
    }
    default:
      trace("job {}: upgrade {} to version 3", job.number, name);
      return table.update_properties({{"format-version", "3"}});
  }
}

void compact(const std::string& name, Catalog& catalog, Job& job) {
  Maintenance maintenance(catalog.table(name));
  const auto tell = [&](std::string_view what) {
    trace("job {}: {} of {}", job.number, what, name);
  };
  switch (chance().below(8)) {
    case 0:
      tell("rewrite the manifests");
      maintenance.rewrite_manifests();
      break;
    case 1:
      tell("rewrite the position deletes");
      maintenance.rewrite_position_delete_files({.rewrite_all = true});
      break;
    case 2:
      tell("convert the equality deletes");
      maintenance.convert_equality_deletes();
      break;
    case 3:
      tell("remove the dangling deletes");
      maintenance.remove_dangling_deletes();
      break;
    default:
      tell("compact the data files");
      maintenance.rewrite_data_files({.rewrite_all = true,
                                      .partial_progress = chance().one_in(3),
                                      .keep_sequence_number = !chance().one_in(4)});
  }
}

// Far sooner than anyone should, so that it overtakes the jobs that are running.
void expire(const std::string& name, Catalog& catalog, Job& job) {
  const int64_t kept = chance().among({1, 1, 2, 3});
  trace("job {}: expire all but {} of the snapshots of {}", job.number, kept, name);
  Maintenance(catalog.table(name))
      .expire_snapshots({.older_than_ms = catalog.runtime().clock->now_ms(),
                         .retain_last = kept,
                         .clean_metadata = chance().one_in(4)});
}

void remove_orphans(const std::string& name, Catalog& catalog, Job& job) {
  trace("job {}: remove the orphans of {}", job.number, name);
  Maintenance(catalog.table(name)).remove_orphan_files();
}

}  // namespace bergy::simulation
