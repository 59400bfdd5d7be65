#include "catalog/metastore/metastore_catalog.h"

#include <algorithm>

#include "io/location.h"

namespace bergy {
namespace {

constexpr std::string_view kTableType = "ICEBERG";
constexpr std::string_view kViewType = "ICEBERG-VIEW";

bool is_word(std::string_view name) {
  return !name.empty() && name.size() <= 255 && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
  });
}

// Others' tools can make names beyond `is_word`, and those must be found.
bool could_exist(std::string_view name) {
  return !name.empty() && name.size() <= 255 && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '/';
  });
}

bool is_database(const Namespace& name) { return name.size() == 1 && could_exist(name[0]); }

void check_is_word(const std::string& name) {
  if (is_word(name)) return;
  fail(ErrorKind::InvalidArgument,
       "in this catalog a name is 1 to 255 ASCII letters, digits and '_', unlike '{}'", name);
}

}  // namespace

std::optional<Pointer> pointer_in(const Properties& parameters) {
  const std::string type = to_upper(text_property(parameters, kTableTypeParameter));
  std::string location = text_property(parameters, kLocationParameter);
  if ((type != kTableType && type != kViewType) || location.empty()) return std::nullopt;
  return Pointer{type == kViewType ? EntryKind::View : EntryKind::Table, std::move(location)};
}

void move_pointer(Properties& parameters, const PointerSwap& swap) {
  parameters[std::string(kTableTypeParameter)] =
      swap.kind == EntryKind::View ? kViewType : kTableType;
  parameters[std::string(kLocationParameter)] = swap.to;
  if (!swap.from.empty()) parameters[std::string(kPreviousLocationParameter)] = swap.from;
}

MetastoreCatalog::MetastoreCatalog(const BackendOptions& options)
    : PointerCatalog(options), warehouse_(text_property(options.properties, "warehouse")) {}

bool MetastoreCatalog::is_valid(const Identifier& name) {
  return is_database(name.levels) && could_exist(name.name);
}

void MetastoreCatalog::create_namespace(const Namespace& name, const Properties& properties) {
  if (name.size() != 1) {
    fail(ErrorKind::InvalidArgument, "in this catalog a namespace has one level, unlike '{}'",
         to_dotted_name(name));
  }
  check_is_word(name[0]);
  Properties stored = changed({}, properties, {});
  if (namespace_exists(name)) throw namespace_taken(name);
  if (stored.contains("location")) stored["location"] = absolute_location(stored["location"]);
  create_database(name[0], stored);
}

void MetastoreCatalog::drop_namespace(const Namespace& name) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "the catalog's root cannot be dropped");
  namespace_properties(name);
  if (!parameters_in(name[0]).empty()) {
    fail(ErrorKind::NotEmpty, "the namespace '{}' is not empty", to_dotted_name(name));
  }
  drop_database(name[0]);
}

bool MetastoreCatalog::namespace_exists(const Namespace& name) {
  return name.empty() || (is_database(name) && read_database(name[0]));
}

std::vector<Namespace> MetastoreCatalog::list_namespaces(const Namespace& parent) {
  namespace_properties(parent);
  if (!parent.empty()) return {};
  std::vector<Namespace> names;
  for (std::string& name : database_names()) names.push_back({std::move(name)});
  std::ranges::sort(names);
  return names;
}

Properties MetastoreCatalog::namespace_properties(const Namespace& name) {
  if (name.empty()) return {};
  std::optional<Properties> properties = is_database(name) ? read_database(name[0]) : std::nullopt;
  if (!properties) throw no_such_namespace_in_catalog(name);
  return *std::move(properties);
}

void MetastoreCatalog::update_namespace_properties(const Namespace& name, const Properties& set,
                                                   const std::vector<std::string>& remove) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "the catalog's root has no properties");
  const Properties next = changed(namespace_properties(name), set, remove);
  alter_database(name[0], next);
}

std::vector<Identifier> MetastoreCatalog::list_tables(const Namespace& name) {
  return list(EntryKind::Table, name);
}

std::vector<Identifier> MetastoreCatalog::list_views(const Namespace& name) {
  return list(EntryKind::View, name);
}

std::vector<Identifier> MetastoreCatalog::list(EntryKind kind, const Namespace& name) {
  namespace_properties(name);
  std::vector<Identifier> names;
  if (name.empty()) return names;
  for (const auto& [table, parameters] : parameters_in(name[0])) {
    const std::optional<Pointer> pointer = pointer_in(parameters);
    if (pointer && pointer->kind == kind) names.emplace_back(name, table);
  }
  return names;
}

void MetastoreCatalog::rename_table(const Identifier& from, const Identifier& to) {
  require_entry(EntryKind::Table, from);
  if (from == to) return;
  check_creatable(to, EntryKind::Table);
  rename_entry(from, to);
}

void MetastoreCatalog::rename_view(const Identifier& from, const Identifier& to) {
  require_entry(EntryKind::View, from);
  if (from == to) return;
  check_creatable(to, EntryKind::View);
  rename_entry(from, to);
}

void MetastoreCatalog::drop_table(const Identifier& table) {
  require_entry(EntryKind::Table, table);
  drop_entry(table);
}

void MetastoreCatalog::drop_view(const Identifier& view) {
  require_entry(EntryKind::View, view);
  drop_entry(view);
}

std::string MetastoreCatalog::default_location(const Identifier& name, const std::string& uuid) {
  const std::optional<Properties> database =
      is_database(name.levels) ? read_database(name.levels[0]) : std::nullopt;
  return unique_location(text_property(database.value_or(Properties()), "location"), warehouse_,
                         name, uuid);
}

std::optional<Pointer> MetastoreCatalog::find_pointer(const Identifier& name) {
  return is_valid(name) ? read_parameters(name).and_then(pointer_in) : std::nullopt;
}

void MetastoreCatalog::check_creatable(const Identifier& name, EntryKind kind) {
  if (name.levels.empty()) {
    fail(ErrorKind::InvalidArgument, "the {} '{}' needs a namespace", to_string(kind), name.name);
  }
  check_is_word(name.name);
  namespace_properties(name.levels);
  const std::optional<Properties> taken = read_parameters(name);
  if (!taken) return;
  if (const std::optional<Pointer> pointer = pointer_in(*taken))
    throw name_taken(pointer->kind, name);
  fail(ErrorKind::AlreadyExists, "'{}' already exists, and is not an Iceberg table",
       to_string(name));
}

void MetastoreCatalog::swap_pointers(std::span<const PointerSwap> swaps) {
  const PointerSwap& swap = swaps.front();
  if (swap.from != swap.to) return swap_pointer(swap);
  if (find_pointer(swap.name).value_or(Pointer()).metadata_location != swap.from) {
    throw lost_swap(swap.name);
  }
}

void MetastoreCatalog::require_entry(EntryKind kind, const Identifier& name) {
  const std::optional<Pointer> pointer = find_pointer(name);
  if (!pointer || pointer->kind != kind) throw no_such_entry(kind, name);
}

}  // namespace bergy
