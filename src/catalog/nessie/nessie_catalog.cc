#include "catalog/nessie/nessie_catalog.h"

#include "catalog/metadata_files.h"

namespace bergy {
namespace {

using namespace nessie;

std::string_view type_of(EntryKind kind) { return kind == EntryKind::View ? kView : kTable; }

std::optional<Pointer> pointer_in(const Content* content) {
  if (content == nullptr || (content->type != kTable && content->type != kView))
    return std::nullopt;
  return Pointer{content->type == kView ? EntryKind::View : EntryKind::Table,
                 content->metadata_location};
}

bool has_namespace(const Tree& tree, const Namespace& name) {
  const Content* content = tree.find(name);
  return name.empty() || (content != nullptr && content->type == kNamespace);
}

Identifier name_of(Key key) {
  std::string last = std::move(key.back());
  key.pop_back();
  return {std::move(key), std::move(last)};
}

std::string content_json(std::string_view type, const Content* old,
                         const std::function<void(JsonWriter&)>& members) {
  JsonWriter out;
  out.object([&] {
    out.member("type", type);
    if (old != nullptr) out.member("id", old->id);
    members(out);
  });
  return out.finish();
}

Change put_namespace(const Namespace& name, const Content* old, const Properties& properties) {
  return {"PUT", name, content_json(kNamespace, old, [&](JsonWriter& out) {
            out.member("elements", name);
            out.member("properties", properties);
          })};
}

std::string ref_in(const Properties& properties) {
  const std::string hash = text_property(properties, "ref.hash");
  return text_property(properties, "ref") + (hash.empty() ? "" : '@' + hash);
}

}  // namespace

NessieCatalog::NessieCatalog(const BackendOptions& options)
    : PointerCatalog(options),
      client_(options.properties, options.runtime),
      ref_(ref_in(options.properties)),
      warehouse_(text_property(options.properties, "warehouse")) {}

// A table's files are shared with other branches, which only Nessie's own collector knows.
Properties NessieCatalog::fixed_properties() const {
  return {{"gc.enabled", "false"}, {"write.metadata.delete-after-commit.enabled", "false"}};
}

NessieCatalog::Place NessieCatalog::place_of(const Identifier& name) const {
  const size_t hash = name.name.find('#');
  const std::string front = name.name.substr(0, hash);
  const size_t at = front.find('@');
  Place place{at == std::string::npos ? ref_ : front.substr(at + 1), name.levels};
  if (hash != std::string::npos) {
    place.ref = place.ref.substr(0, place.ref.find('@')) + '@' + name.name.substr(hash + 1);
  }
  place.key.push_back(front.substr(0, at));
  return place;
}

Tree NessieCatalog::read(std::span<const Identifier> names) {
  const std::string ref = place_of(names.front()).ref;
  std::set<Key> keys;
  for (const Identifier& name : names) {
    const Place place = place_of(name);
    if (place.ref != ref) {
      throw Error(ErrorKind::Unsupported, "one commit cannot span two of Nessie's branches or tags",
                  {.hint = "Nothing was committed. A transaction under snapshot isolation may read "
                           "another, but change only one."});
    }
    keys.insert(place.key);
    if (!name.levels.empty()) keys.insert(name.levels);
  }
  return client_.read(ref.starts_with('@') ? client_.find_ref("").name + ref : ref,
                      {keys.begin(), keys.end()});
}

void NessieCatalog::commit_to(const std::string& ref, const Tree& base, const std::string& message,
                              const std::vector<Change>& operations) {
  if (ref.contains('@')) {
    fail(ErrorKind::InvalidArgument, "'{}' is one commit, and only a branch can be written to",
         ref);
  }
  client_.commit(base.ref, message, operations);
}

void NessieCatalog::create_namespace(const Namespace& name, const Properties& properties) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "a namespace needs a name");
  std::ranges::for_each(name, check_name);
  check_properties(properties);
  std::vector<Key> line;
  for (auto end = name.begin(); end != name.end();) line.emplace_back(name.begin(), ++end);
  const Tree tree = client_.read(ref_, line);
  if (tree.find(name) != nullptr) throw namespace_taken(name);
  std::vector<Change> operations;
  for (const Key& key : line) {
    if (tree.find(key) != nullptr) continue;
    operations.push_back(put_namespace(key, nullptr, key == name ? properties : Properties()));
  }
  try {
    commit_to(ref_, tree, "Create namespace " + to_dotted_name(name), operations);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Conflict && namespace_exists(name)) throw namespace_taken(name);
    throw;
  }
}

void NessieCatalog::drop_namespace(const Namespace& name) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "the catalog's root cannot be dropped");
  const Tree tree = client_.read_under(ref_, name);
  if (!has_namespace(tree, name)) throw no_such_namespace_in_catalog(name);
  if (tree.contents.size() > 1) {
    fail(ErrorKind::NotEmpty, "the namespace '{}' is not empty", to_dotted_name(name));
  }
  commit_to(ref_, tree, "Drop namespace " + to_dotted_name(name), {{"DELETE", name}});
}

bool NessieCatalog::namespace_exists(const Namespace& name) {
  return name.empty() || has_namespace(client_.read(ref_, {name}), name);
}

Tree NessieCatalog::read_namespace(const Namespace& name) {
  Tree tree = client_.read(ref_, {name});
  if (!has_namespace(tree, name)) throw no_such_namespace_in_catalog(name);
  return tree;
}

Properties NessieCatalog::namespace_properties(const Namespace& name) {
  return name.empty() ? Properties() : read_namespace(name).contents.at(name).properties;
}

void NessieCatalog::update_namespace_properties(const Namespace& name, const Properties& set,
                                                const std::vector<std::string>& remove) {
  if (name.empty()) fail(ErrorKind::InvalidArgument, "the catalog's root has no properties");
  const Tree tree = read_namespace(name);
  const Content& old = tree.contents.at(name);
  commit_to(ref_, tree, "Update namespace " + to_dotted_name(name),
            {put_namespace(name, &old, changed(old.properties, set, remove))});
}

std::vector<Key> NessieCatalog::children(const Namespace& parent, std::string_view type) {
  const Tree tree = client_.read_under(ref_, parent);
  // Old repositories have tables in namespaces that nothing stands for.
  if (!parent.empty() && tree.contents.empty()) throw no_such_namespace_in_catalog(parent);
  std::vector<Key> keys;
  for (const auto& [key, content] : tree.contents) {
    if (key.size() == parent.size() + 1 && content.type == type) keys.push_back(key);
  }
  return keys;
}

std::vector<Namespace> NessieCatalog::list_namespaces(const Namespace& parent) {
  return children(parent, kNamespace);
}

std::vector<Identifier> NessieCatalog::list_tables(const Namespace& name) {
  return children(name, kTable) | std::views::transform(name_of) | std::ranges::to<std::vector>();
}

std::vector<Identifier> NessieCatalog::list_views(const Namespace& name) {
  return children(name, kView) | std::views::transform(name_of) | std::ranges::to<std::vector>();
}

std::map<Identifier, std::string> NessieCatalog::table_pointers() {
  std::map<Identifier, std::string> pointers;
  for (const auto& [key, content] : client_.read_under(ref_, {}).contents) {
    if (content.type == kTable) pointers[name_of(key)] = content.metadata_location;
  }
  return pointers;
}

std::optional<Pointer> NessieCatalog::find_pointer(const Identifier& name) {
  return pointer_in(read({&name, 1}).find(place_of(name).key));
}

std::string NessieCatalog::default_location(const Identifier& name, const std::string& uuid) {
  const Tree tree = read({&name, 1});
  const Content* parent = tree.find(name.levels);
  return unique_location(parent != nullptr ? text_property(parent->properties, "location") : "",
                         warehouse_, name_of(place_of(name).key), uuid);
}

void NessieCatalog::require_free(const Tree& tree, const Identifier& name) const {
  const Key key = place_of(name).key;
  check_name(key.back());
  if (const auto taken = pointer_in(tree.find(key))) throw name_taken(taken->kind, name);
  if (tree.find(key) != nullptr) throw namespace_taken(key);
  if (!has_namespace(tree, name.levels)) throw no_such_namespace_in_catalog(name.levels);
}

const Content& NessieCatalog::require_entry(const Tree& tree, EntryKind kind,
                                            const Identifier& name) const {
  const Content* content = tree.find(place_of(name).key);
  if (content == nullptr || content->type != type_of(kind)) throw no_such_entry(kind, name);
  return *content;
}

void NessieCatalog::check_creatable(const Identifier& name, EntryKind /*kind*/) {
  require_free(read({&name, 1}), name);
}

std::string NessieCatalog::content_of(const PointerSwap& swap, const Content* old) {
  return content_json(type_of(swap.kind), old, [&](JsonWriter& out) {
    out.member("metadataLocation", swap.to);
    if (swap.kind == EntryKind::View) {
      const ViewMetadataPtr view = read_view_metadata(*file_io(), swap.to);
      out.member("versionId", view->current_version_id);
      out.member("schemaId", view->version().schema_id);
      return;
    }
    // Java takes these over what the metadata file says.
    const TableMetadataPtr table = table_in(swap);
    out.member("snapshotId", table->head() ? table->head()->id : -1);
    out.member("schemaId", table->current_schema_id);
    out.member("specId", table->default_spec_id);
    out.member("sortOrderId", table->sort_order().id);
  });
}

void NessieCatalog::swap_pointers(std::span<const PointerSwap> swaps) {
  const auto names =
      swaps | std::views::transform(&PointerSwap::name) | std::ranges::to<std::vector>();
  const Tree tree = read(names);
  std::vector<Change> operations;
  std::vector<std::string> changed_names;
  for (const PointerSwap& swap : swaps) {
    const Key key = place_of(swap.name).key;
    const Content* old = tree.find(key);
    if (swap.from.empty() && !swap.to.empty()) require_free(tree, swap.name);
    if (pointer_in(old).value_or(Pointer()).metadata_location != swap.from)
      throw lost_swap(swap.name);
    if (swap.to == swap.from) {
      operations.push_back({"UNCHANGED", key});
      continue;
    }
    operations.push_back(swap.to.empty() ? Change{"DELETE", key}
                                         : Change{"PUT", key, content_of(swap, old)});
    changed_names.push_back(to_dotted_name(key));
  }
  if (changed_names.empty()) return;
  commit_to(place_of(names.front()).ref, tree, "Update " + join(changed_names, ", "), operations);
}

void NessieCatalog::rename(EntryKind kind, const Identifier& from, const Identifier& to) {
  const Tree tree = read(std::vector{from, to});
  const Content& content = require_entry(tree, kind, from);
  if (from == to) return;
  require_free(tree, to);
  commit_to(place_of(from).ref, tree,
            format_text("Rename {} to {}", to_string(from), to_string(to)),
            {{"DELETE", place_of(from).key}, {"PUT", place_of(to).key, content.json}});
}

void NessieCatalog::drop(EntryKind kind, const Identifier& name) {
  const Tree tree = read({&name, 1});
  require_entry(tree, kind, name);
  const Place place = place_of(name);
  commit_to(place.ref, tree, "Drop " + to_dotted_name(place.key), {{"DELETE", place.key}});
}

void NessieCatalog::rename_table(const Identifier& from, const Identifier& to) {
  rename(EntryKind::Table, from, to);
}

void NessieCatalog::rename_view(const Identifier& from, const Identifier& to) {
  rename(EntryKind::View, from, to);
}

void NessieCatalog::drop_table(const Identifier& table) { drop(EntryKind::Table, table); }
void NessieCatalog::drop_view(const Identifier& view) { drop(EntryKind::View, view); }

bool NessieCatalog::purge_table(const Identifier& table) {
  drop_table(table);
  return true;
}

CatalogRef NessieCatalog::create_ref(const std::string& name, RefKind kind,
                                     const std::string& from) {
  const CatalogRef source = client_.find_ref(from.empty() ? ref_ : from);
  client_.create_ref(name, kind, source);
  return {name, kind, source.hash};
}

void NessieCatalog::drop_ref(const std::string& name, RefKind kind) {
  check_name(name);
  CatalogRef ref = client_.find_ref(name);
  ref.kind = kind;
  client_.drop_ref(ref);
}

CatalogRef NessieCatalog::merge(const std::string& from, const std::string& into) {
  const CatalogRef target = client_.find_ref(into.empty() ? ref_ : into);
  client_.merge(client_.find_ref(from.empty() ? ref_ : from), target);
  return client_.find_ref(target.name);
}

}  // namespace bergy
