#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/storage_access.h"

namespace bergy {

// One store as a tree, for a catalog that is nothing but folders. Safe to call from any thread.
class Folders {
 public:
  virtual ~Folders() = default;

  virtual bool exists(const std::string& folder) = 0;
  // The names of the folders in it, in any order.
  virtual std::vector<std::string> children(const std::string& folder) = 0;
  // With its missing parents.
  virtual void make(const std::string& folder) = 0;
  // With everything in it.
  virtual void remove(const std::string& folder) = 0;

  // The file appears whole or not at all. Of several writers one wins, and the others get
  // `AlreadyExists`. Throws `Unsupported` where the store cannot promise that.
  virtual void publish(const std::string& location, std::string_view bytes) = 0;
};

// The empty file that stands for a folder in a store without any.
inline constexpr std::string_view kFolderMarker = ".folder";

// For the store that `location` is in.
std::unique_ptr<Folders> make_folders_at(const std::string& location, const StorageAccess& access);

}  // namespace bergy
