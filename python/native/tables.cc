// Tables, scans and upsert writers.

#include "api/handle_state.h"
#include "binding.h"
#include "format/metadata_json.h"
#include "table_options.h"

namespace bergy::python {

template <>
nb::object show_struct(const Scan& scan) {
  return show_handle(scan);
}

template <>
nb::object show_struct(const UpsertWriter& writer) {
  return show_handle(writer);
}

template <>
nb::object show_struct(const RefMove& move) {
  return record("RefMove", move.previous, move.current, move.source);
}

template <>
nb::object show_struct(const PlanSummary& plan) {
  return record("PlanSummary", plan.files, plan.files_skipped, plan.delete_files, plan.records,
                plan.bytes, plan.manifests_read, plan.manifests_skipped);
}

template <>
nb::object show_struct(const PartitionStatisticsFile& file) {
  return record("StatisticsFile", file.snapshot_id, file.path, file.size_bytes);
}

nb::object show(const Table& table) { return show_handle(table); }

namespace {

std::string term_text(const TableMetadata& table, int32_t source_id, const Transform& transform) {
  ColumnPath column;
  for (const Field* field : table.schema().ancestry(source_id)) column.push_back(field->name);
  return to_string(Term{column, transform});
}

std::vector<std::string> partition_by(const Table& handle) {
  const TableMetadataPtr table = handle.metadata();
  std::vector<std::string> terms;
  for (const PartitionField& field : table->spec().fields) {
    if (field.transform.kind == TransformKind::Void) continue;
    terms.push_back(term_text(*table, field.source_id, field.transform));
  }
  return terms;
}

std::vector<std::string> order_by(const Table& handle) {
  const TableMetadataPtr table = handle.metadata();
  std::vector<std::string> terms;
  for (const SortField& field : table->sort_order().fields) {
    std::string term = term_text(*table, field.source_id, field.transform);
    if (field.descending) term += " DESC";
    if (field.nulls_first == field.descending) {
      term += field.nulls_first ? " NULLS FIRST" : " NULLS LAST";
    }
    terms.push_back(std::move(term));
  }
  return terms;
}

nb::object refs(const Table& handle) {
  const TableMetadataPtr table = handle.metadata();
  const nb::dict shown;
  for (const auto& [name, ref] : table->refs) {
    const Retention& kept = ref.retention;
    shown[show(name)] = record("Ref", ref.kind, ref.snapshot_id, kept.max_ref_age_ms,
                               kept.min_snapshots_to_keep, kept.max_snapshot_age_ms);
  }
  return shown;
}

nb::object update(const Handle<Table>& self, const nb::args& given) {
  Table& table = *self;
  const auto assignments = read_assignments(given[0], table.schema());
  Call call(self.connection());
  return invoke<Predicate, WriteOptions>(
      call, nb::borrow<nb::args>(nb::make_tuple(given[1], given[2])),
      [&](const auto&... rest) { return table.update(assignments, rest...); });
}

nb::object update_schema(const Handle<Table>& self, const nb::args& given) {
  Table& table = *self;
  const auto changes = read_schema_changes(given[0], *table.metadata());
  Call(self.connection()).run([&] { table.update_schema(changes); });
  return nb::none();
}

// A conflict that `change` raises goes back to the library, which decides whether to try again.
nb::object retry_on_conflict(const Handle<Table>& self, const nb::args& given) {
  const nb::object conflict = nb::module_::import_("bergy.errors").attr("ConflictError");
  nb::object result;
  Call call(self.connection());
  call.run([&] {
    (*self).retry_on_conflict([&] {
      std::optional<std::string> reason;
      call.ask([&] {
        try {
          result = given[0]();
        } catch (const nb::python_error& error) {
          if (!error.matches(conflict)) throw;
          reason = read_as<std::string>(nb::str(error.value()));
        }
      });
      if (reason) throw Error(ErrorKind::Conflict, *reason);
    });
  });
  return result;
}

void bind_state(Binding<Table>& table) {
  table.get("name", &Table::name)
      .get("schema", &Table::schema)
      .get("metadata_location", &Table::metadata_location)
      .get("uuid", [](const Table& self) { return self.metadata()->uuid; })
      .get("location", [](const Table& self) { return self.metadata()->location; })
      .get("format_version", [](const Table& self) { return self.metadata()->format_version; })
      .get("properties", [](const Table& self) { return self.metadata()->properties; })
      .get("current_snapshot", [](const Table& self) { return self.metadata()->head(); })
      .get("snapshots", [](const Table& self) { return self.metadata()->snapshots; })
      .get("partition_by", partition_by)
      .get("order_by", order_by)
      .get("refs", refs)
      .call(
          "metadata_json", +[](Table& self) { return to_json(*self.metadata()); })
      .call("refresh", &Table::refresh)
      .call("parse_as_of", &Table::parse_as_of)
      .call("scan", &Table::scan)
      .call("inspect", &Table::inspect)
      .call("changes", &Table::changes);
}

void bind_writes(Binding<Table>& table) {
  table.call("append", &Table::append)
      .call("overwrite", &Table::overwrite)
      .call("overwrite_partitions", &Table::overwrite_partitions)
      .call("delete", &Table::delete_rows)
      .define("update", update)
      .call("update_with", &Table::update_with)
      .call("upsert", &Table::upsert)
      .call("upsert_writer", &Table::upsert_writer)
      .call("change_rows", &Table::change_rows)
      .define("retry_on_conflict", retry_on_conflict)
      .call("change_files", &Table::change_files)
      .call("rewrite_files", &Table::rewrite_files)
      .call("add_files", &Table::add_files)
      .call("commit_files", commit_files)
      .call(
          "write_files", +[](Table& self, const BatchReader& rows, const Predicate& where) {
            return Files{self.metadata(), write_files(self, rows, where)};
          });
  table.call("frozen", +[](Table& self) { return at_version(self, *self.metadata()); });
  table.call(
      "at_version", +[](Table& self, const std::string& json) {
        return at_version(self, parse_table_metadata(json));
      });
}

void bind_history(Binding<Table>& table) {
  table.define("update_schema", update_schema)
      .call("update_spec", &Table::update_spec)
      .call("set_sort_order", &Table::set_sort_order)
      .call("update_properties", &Table::update_properties)
      .call("set_location", &Table::set_location)
      .call("create_branch", &Table::create_branch)
      .call("create_tag", &Table::create_tag)
      .call("drop_branch", &Table::drop_branch)
      .call("drop_tag", &Table::drop_tag)
      .call("rollback_to_snapshot", &Table::rollback_to_snapshot)
      .call("rollback_to_timestamp", &Table::rollback_to_timestamp)
      .call("set_current_snapshot", &Table::set_current_snapshot)
      .call("fast_forward", &Table::fast_forward)
      .call("cherry_pick", &Table::cherry_pick)
      .call("publish_changes", &Table::publish_changes)
      .call("compute_partition_stats", &Table::compute_partition_stats);
}

const TableMetadataPtr& version_of(const Scan& scan) {
  return Scan::State::of(scan).bound.table.metadata;
}

// Another question of the version that `scan` was made of.
Scan rescan(const Scan& scan, const ScanOptions& options) {
  auto state = std::make_shared<Scan::State>(Scan::State::of(scan));
  BoundScan bound = bind_scan(state->bound.table, options);
  bound.service = state->bound.service;
  state->bound = std::move(bound);
  return Scan(std::move(state));
}

void bind_scans(nb::module_& module) {
  Binding<Scan>(module, "Scan")
      .get("snapshot", &Scan::snapshot)
      .get("schema", &Scan::schema)
      .call("read", &Scan::read)
      .call("count", &Scan::count)
      .call("summary", &Scan::summary)
      .call(
          "plan", +[](Scan& self) { return Tasks{version_of(self), self.plan()}; })
      .call(
          "metadata_json", +[](Scan& self) { return to_json(*version_of(self)); })
      .call("rescan", rescan)
      .call("split", split_scan)
      .call("read_split", read_split);
}

template <void (UpsertWriter::*give)(const Batch&)>
void give_all(UpsertWriter& writer, const BatchReader& rows) {
  while (const Batch batch = next_batch(*rows)) (writer.*give)(batch);
}

}  // namespace

void bind_tables(nb::module_& module) {
  Binding<Table> table(module, "Table");
  bind_state(table);
  bind_writes(table);
  bind_history(table);
  bind_scans(module);
  Binding<UpsertWriter>(module, "UpsertWriter")
      .call("upsert", give_all<&UpsertWriter::upsert>)
      .call("remove", give_all<&UpsertWriter::remove>)
      .call("commit", &UpsertWriter::commit);
  module.def("metadata_table_names", [] { return show(metadata_table_names()); });
}

}  // namespace bergy::python
