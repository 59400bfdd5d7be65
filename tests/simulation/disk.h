#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace bergy::simulation {

// Paths under the first are simulated. All others reach the real system.
inline constexpr std::string_view kMountPoint = "/bergy-simulated-disk";
inline constexpr std::string_view kWarehouse = "/bergy-simulated-disk/warehouse/";

// A file system that promises no more than POSIX does: bytes last once their file is synced, and a
// name once its folder is.
class Disk {
 public:
  struct Node;
  using NodePtr = std::shared_ptr<Node>;
  using Entries = std::map<std::string, NodePtr, std::less<>>;

  struct Node {
    bool is_folder = false;
    int64_t modified_ms = 0;
    std::string bytes;
    size_t synced_bytes = 0;
    // A sync that fails drops its pages, and the next one succeeds without them.
    bool has_lost_pages = false;
    Entries entries;
    Entries synced_entries;

    void sync();
  };

  // Null when there is none.
  NodePtr find(std::string_view path) const;
  // These return 0 or an error number.
  int make(std::string_view path, bool is_folder);
  int unlink(std::string_view path);

  // Whether the file would be there, and whole, after any power cut.
  bool is_durable(std::string_view path) const;
  // Keeps, tears or drops each change that was not synced.
  void cut_power();

  // Open files, by descriptor. Null for one that was closed.
  std::vector<NodePtr> descriptors;

 private:
  NodePtr follow(std::string_view path, Entries Node::* entries) const;

  NodePtr root_ = std::make_shared<Node>(true);
};

}  // namespace bergy::simulation
