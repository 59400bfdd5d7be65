#include "simulation/disk.h"

#include <cerrno>

#include "simulation/world.h"

namespace bergy::simulation {
namespace {

std::string_view folder_in(std::string_view path) { return path.substr(0, path.rfind('/')); }
std::string name_in(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

void lose_unsynced(Disk::Node& node) {
  if (const int64_t unsynced = std::ssize(node.bytes) - node.synced_bytes; unsynced > 0) {
    const size_t length = node.bytes.size();
    node.bytes.resize(node.synced_bytes + chance().between(0, unsynced));
    // The length may have reached the disk before the pages.
    if (chance().one_in(2)) node.bytes.resize(length, '\0');
  }
  std::erase_if(node.entries, [&](const auto& entry) {
    return !node.synced_entries.contains(entry.first) && chance().one_in(2);
  });
  for (const auto& removed : node.synced_entries) {
    if (!node.entries.contains(removed.first) && chance().one_in(2)) node.entries.insert(removed);
  }
  node.has_lost_pages = false;
  node.sync();
  for (const auto& [name, child] : node.entries) lose_unsynced(*child);
}

}  // namespace

void Disk::Node::sync() {
  if (!has_lost_pages) synced_bytes = bytes.size();
  synced_entries = entries;
}

Disk::NodePtr Disk::follow(std::string_view path, Entries Node::* entries) const {
  const NodePtr* node = &root_;
  for (path.remove_prefix(kMountPoint.size()); path.size() > 1;) {
    const std::string_view name = path.substr(1, path.find('/', 1) - 1);
    const Entries& children = (**node).*entries;
    const auto child = children.find(name);
    if (child == children.end()) return nullptr;
    node = &child->second;
    path.remove_prefix(name.size() + 1);
  }
  return *node;
}

Disk::NodePtr Disk::find(std::string_view path) const { return follow(path, &Node::entries); }

int Disk::make(std::string_view path, bool is_folder) {
  const NodePtr folder = find(folder_in(path));
  if (!folder) return ENOENT;
  const auto node = std::make_shared<Node>(is_folder, true_time_ms());
  return folder->entries.emplace(name_in(path), node).second ? 0 : EEXIST;
}

int Disk::unlink(std::string_view path) {
  const NodePtr folder = find(folder_in(path));
  return folder && folder->entries.erase(name_in(path)) > 0 ? 0 : ENOENT;
}

bool Disk::is_durable(std::string_view path) const {
  const NodePtr file = find(path);
  return file && file == follow(path, &Node::synced_entries) &&
         file->synced_bytes == file->bytes.size();
}

void Disk::cut_power() { lose_unsynced(*root_); }

}  // namespace bergy::simulation
