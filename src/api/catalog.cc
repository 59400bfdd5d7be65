#include "bergy/catalog.h"
#include "io/storage_access.h"

#include <algorithm>

#include "api/handle_state.h"
#include "base/uuid.h"
#include "data/arrow_types.h"
#include "io/location.h"
#include "maintain/clean/neighbours.h"
#include "table/reachable_files.h"
#include "table/write.h"

namespace bergy {
namespace {

bool is_default(const Namespace& name) { return name.size() == 1 && name[0] == kDefaultNamespace; }

// The default namespace is spoken of before anything has made it.
bool is_unmade_default(CatalogBackend& backend, const Namespace& name) {
  return is_default(name) && !backend.namespace_exists(name);
}

void make_if_default(CatalogBackend& backend, const Namespace& name) {
  if (!is_unmade_default(backend, name)) return;
  try {
    backend.create_namespace(name, {});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::AlreadyExists) throw;
  }
}

void require_namespace(const Catalog& catalog, const Namespace& name) {
  if (name.empty() || catalog.namespace_exists(name)) return;
  const Namespace parent(name.begin(), name.end() - 1);
  std::vector<std::string> siblings;
  if (parent.empty() || catalog.namespace_exists(parent)) {
    for (const Namespace& sibling : catalog.list_namespaces(parent)) {
      siblings.push_back(to_dotted_name(sibling));
    }
  }
  const std::string nearest = suggest_nearest(to_dotted_name(name), siblings);
  throw Error(ErrorKind::NotFound,
              format_text("namespace '{}' does not exist", to_dotted_name(name)),
              {.hint = nearest.empty() ? "Create it first." : nearest});
}

[[noreturn]] void fail_missing(const Catalog& catalog, std::string_view kind,
                               const Identifier& name) {
  std::string hint;
  if (catalog.namespace_exists(name.levels)) {
    std::vector<std::string> names;
    for (const auto& known :
         kind == "view" ? catalog.list_views(name.levels) : catalog.list_tables(name.levels)) {
      names.push_back(known.name);
    }
    hint = suggest_nearest(name.name, names);
  } else {
    hint = format_text("Nor does its namespace '{}'.", to_dotted_name(name.levels));
  }
  throw Error(ErrorKind::NotFound, format_text("{} '{}' does not exist", kind, to_string(name)),
              {.hint = hint});
}

void stage_creation(PendingTable& table, CatalogBackend& backend, TableDefinition definition,
                    const BatchReader& rows) {
  const std::string uuid = random_uuid(*table.context().runtime.random);
  if (definition.location.empty())
    definition.location = backend.default_location(table.name(), uuid);
  table.stage([definition, uuid](Attempt&) { return updates_to_create(definition, uuid); });
  if (rows) append_rows(table, rows, {});
  make_if_default(backend, table.name().levels);
}

// What to ask of a catalog that places tables.
TableMetadata draft_of(TableDefinition definition, const Runtime& runtime) {
  const std::string location = std::exchange(definition.location, "to be chosen");
  TableMetadata draft =
      apply_updates(nullptr, updates_to_create(definition, random_uuid(*runtime.random)),
                    runtime.clock->now_ms());
  draft.location = location;
  return draft;
}

// The updates that create the table which a catalog has staged.
TableUpdates updates_to_publish(const TableMetadata& table) {
  return {update::AssignUuid{table.uuid},
          update::UpgradeFormatVersion{table.format_version},
          update::AddSchema{table.schema()},
          update::SetCurrentSchema{},
          update::AddSpec{table.spec()},
          update::SetDefaultSpec{},
          update::AddSortOrder{table.sort_order()},
          update::SetDefaultSortOrder{},
          update::SetLocation{table.location},
          update::SetProperties{table.properties}};
}

void stage_replacement(PendingTable& table, const TableDefinition& definition,
                       const BatchReader& rows) {
  table.stage([definition](Attempt& attempt) {
    return updates_to_replace(*attempt.table.metadata, definition);
  });
  if (rows) append_rows(table, rows, {});
}

}  // namespace

std::shared_ptr<Table::State> Catalog::State::create_new(const Identifier& name,
                                                         const TableDefinition& definition,
                                                         const BatchReader& rows) {
  if (!backend->abilities().places_tables) {
    return create(name, backend->file_io(),
                  [&](PendingTable& table) { stage_creation(table, *backend, definition, rows); });
  }
  const TableMetadata draft = draft_of(definition, runtime);
  make_if_default(*backend, name.levels);
  // Some catalogs cannot stage a table, so it is asked of them only where it is needed.
  const bool staged = rows || is_transaction;
  const LoadedTable placed = backend->create_table(name, draft, staged);
  if (!staged) return new_handle(name, placed);
  return create(name, placed.io, [&](PendingTable& table) {
    table.stage([metadata = placed.metadata](Attempt&) { return updates_to_publish(*metadata); });
    if (rows) append_rows(table, rows, {});
  });
}

Catalog::Catalog(std::string name, std::shared_ptr<CatalogBackend> backend, Runtime runtime)
    : state_(std::make_shared<State>(std::move(name), std::move(backend), std::move(runtime))) {}

Catalog::Catalog(std::shared_ptr<State> state) : state_(std::move(state)) {}

const std::string& Catalog::name() const { return state_->name; }
const Runtime& Catalog::runtime() const { return state_->runtime; }

void Catalog::create_namespace(const Namespace& name, const Properties& properties) {
  state_->outside_transaction("create a namespace").create_namespace(name, properties);
}

void Catalog::drop_namespace(const Namespace& name) {
  CatalogBackend& backend = state_->outside_transaction("drop a namespace");
  require_namespace(*this, name);
  if (!is_unmade_default(backend, name)) backend.drop_namespace(name);
}

bool Catalog::namespace_exists(const Namespace& name) const {
  return is_default(name) || state_->backend->namespace_exists(name);
}

std::vector<Namespace> Catalog::list_namespaces(const Namespace& parent) const {
  require_namespace(*this, parent);
  if (is_unmade_default(*state_->backend, parent)) return {};
  return state_->backend->list_namespaces(parent);
}

Properties Catalog::namespace_properties(const Namespace& name) const {
  require_namespace(*this, name);
  if (is_unmade_default(*state_->backend, name)) return {};
  return state_->backend->namespace_properties(name);
}

void Catalog::update_namespace_properties(const Namespace& name, const Properties& set,
                                          const std::vector<std::string>& remove) {
  CatalogBackend& backend = state_->outside_transaction("change a namespace");
  require_namespace(*this, name);
  make_if_default(backend, name);
  backend.update_namespace_properties(name, set, remove);
}

std::vector<Identifier> Catalog::list_tables(const Namespace& name) const {
  require_namespace(*this, name);
  if (is_unmade_default(*state_->backend, name)) return {};
  const auto open = state_->open_transaction();
  if (!open) return state_->backend->list_tables(name);

  const std::vector<Identifier> names = state_->backend->abilities().pins_tables
                                            ? open->pinned.names
                                            : state_->backend->list_tables(name);
  std::set<Identifier> tables(names.begin(), names.end());
  const std::scoped_lock lock(open->tables_mutex);
  for (const auto& [table, handle] : open->handles) tables.insert(table);
  std::erase_if(tables, [&](const Identifier& table) { return table.levels != name; });
  return {tables.begin(), tables.end()};
}

std::optional<Table> Catalog::find_table(const Identifier& name) const {
  const auto open = state_->open_transaction();
  if (!open) {
    std::optional<LoadedTable> version = state_->backend->load_table(name);
    if (!version) return std::nullopt;
    return Table(state_->new_handle(name, std::move(*version)));
  }
  const std::scoped_lock lock(open->tables_mutex);
  if (const auto known = open->handles.find(name); known != open->handles.end()) {
    return Table(known->second);
  }
  const std::optional<LoadedTable> version = open->pinned.load(name);
  if (!version) return std::nullopt;
  const auto handle = state_->new_handle(name, *version);
  handle->pending = &open->commit.add(name, *version);
  handle->transaction = open;
  return Table(open->handles[name] = handle);
}

Table Catalog::table(const Identifier& name) const {
  std::optional<Table> found = find_table(name);
  if (!found) fail_missing(*this, "table", name);
  return std::move(*found);
}

Table Catalog::create_table(const Identifier& name, const TableDefinition& given,
                            const CreateOptions& options) {
  TableDefinition definition = given;
  if (!definition.location.empty()) definition.location = absolute_location(definition.location);

  if (std::optional<Table> existing = find_table(name)) {
    if (options.if_exists == IfExists::Fail) {
      fail(ErrorKind::AlreadyExists, "table '{}' already exists", to_string(name));
    }
    if (options.if_exists == IfExists::Replace) {
      existing->state_->change(Since::Handle, [&](PendingTable& table) {
        stage_replacement(table, definition, options.rows);
      });
    }
    return std::move(*existing);
  }
  require_namespace(*this, name.levels);
  if (find_view(name)) fail(ErrorKind::AlreadyExists, "'{}' is a view", to_string(name));
  try {
    return Table(state_->create_new(name, definition, options.rows));
  } catch (const Error& error) {
    // A rival made it meanwhile.
    if (error.kind() != ErrorKind::AlreadyExists || options.if_exists != IfExists::Keep) throw;
    return table(name);
  }
}

Table Catalog::register_table(const Identifier& name, const std::string& metadata_location) {
  CatalogBackend& backend = state_->outside_transaction("register a table");
  require_namespace(*this, name.levels);
  make_if_default(backend, name.levels);
  return Table(
      state_->new_handle(name, backend.register_table(name, absolute_location(metadata_location))));
}

std::string Catalog::unregister_table(const Identifier& name) {
  return state_->outside_transaction("unregister a table").unregister_table(name).metadata_location;
}

void Catalog::rename_table(const Identifier& from, const Identifier& to) {
  CatalogBackend& backend = state_->outside_transaction("rename a table");
  // Not all names are listed as they are spelled, and not all tables can be loaded.
  if (!std::ranges::contains(list_tables(from.levels), from) && !find_table(from))
    fail_missing(*this, "table", from);
  require_namespace(*this, to.levels);
  make_if_default(backend, to.levels);
  backend.rename_table(from, to);
}

void Catalog::drop_table(const Identifier& name, bool purge) {
  CatalogBackend& backend = state_->outside_transaction("drop a table");
  if (!purge) {
    // Without loading it, so that a table whose metadata is lost can be dropped.
    try {
      return backend.drop_table(name);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::NotFound) fail_missing(*this, "table", name);
      throw;
    }
  }
  const Table dropped = table(name);
  MaintainedTable doomed(name, state_->backend, dropped.state_->version(), dropped.state_->runtime,
                         {});
  refuse_twin(doomed);
  if (backend.purge_table(name)) return;
  const TableContext context = dropped.state_->context();
  const std::vector<std::string> files = files_to_purge(context, dropped.metadata_location());
  backend.drop_table(name);
  context.io->remove(files);
}

std::vector<Identifier> Catalog::list_views(const Namespace& name) const {
  require_namespace(*this, name);
  if (is_unmade_default(*state_->backend, name)) return {};
  return state_->backend->list_views(name);
}

ViewMetadataPtr Catalog::find_view(const Identifier& name) const {
  return state_->backend->load_view(name);
}

ViewMetadataPtr Catalog::view(const Identifier& name) const {
  ViewMetadataPtr found = find_view(name);
  if (!found) fail_missing(*this, "view", name);
  return found;
}

ViewMetadataPtr Catalog::create_view(const Identifier& name, const ViewDefinition& definition,
                                     IfExists if_exists) {
  CatalogBackend& backend = state_->outside_transaction("create a view");
  require_namespace(*this, name.levels);
  if (if_exists == IfExists::Keep) {
    if (ViewMetadataPtr existing = find_view(name)) return existing;
  }
  make_if_default(backend, name.levels);
  return backend.define_view(name, definition, if_exists == IfExists::Replace);
}

ViewMetadataPtr Catalog::register_view(const Identifier& name,
                                       const std::string& metadata_location) {
  CatalogBackend& backend = state_->outside_transaction("register a view");
  require_namespace(*this, name.levels);
  make_if_default(backend, name.levels);
  return backend.register_view(name, absolute_location(metadata_location));
}

void Catalog::rename_view(const Identifier& from, const Identifier& to) {
  CatalogBackend& backend = state_->outside_transaction("rename a view");
  require_namespace(*this, to.levels);
  make_if_default(backend, to.levels);
  backend.rename_view(from, to);
}

void Catalog::drop_view(const Identifier& name) {
  state_->outside_transaction("drop a view").drop_view(name);
}

CatalogRefs& Catalog::refs() const {
  CatalogBackend& backend = state_->outside_transaction("use the catalog's branches and tags");
  if (auto* refs = dynamic_cast<CatalogRefs*>(&backend)) return *refs;
  throw Error(ErrorKind::Unsupported, "only a Nessie catalog has branches and tags of its own",
              {.hint = "For those of one table, use ALTER TABLE ... CREATE BRANCH."});
}

Transaction Catalog::transaction(Isolation isolation) const {
  state_->outside_transaction("begin another");
  auto state = std::make_shared<State>(state_->name, state_->backend, state_->runtime, true);
  state->transaction = std::make_shared<OpenTransaction>(state->backend, state->runtime, isolation);
  return Transaction(std::move(state));
}

void Transaction::commit() {
  const std::shared_ptr<OpenTransaction> open = state_->end_transaction();
  const std::scoped_lock lock(open->change_mutex, open->tables_mutex);
  open->commit.commit();
}

void Transaction::rollback() { state_->end_transaction(); }

Table open_table(const std::string& location, const OpenOptions& options) {
  const auto handle =
      std::make_shared<Table::State>(Identifier({}, location), nullptr, options.runtime);
  handle->loaded = load_table_at(
      make_file_io_with({.properties = options.properties, .runtime = options.runtime}), location,
      options.moved);
  return Table(handle);
}

Schema schema_from_arrow(const arrow::Schema& schema, int format_version) {
  return from_arrow(schema, format_version);
}

}  // namespace bergy
