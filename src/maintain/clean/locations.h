#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace bergy {

// A location in the form in which two spellings of one file agree.
struct Address {
  std::string scheme;     // "file" for a bare path, "s3" for s3a and s3n.
  std::string authority;  // Empty for this machine.
  std::string path;       // Without repeated slashes.
};

// Safe to use from any thread.
class Addresses {
 public:
  // Links in the folders of a local file are followed.
  Address of_file(std::string_view location);
  // The path ends in a slash.
  Address of_folder(std::string_view location);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::string> real_folders_;
};

// The location up to and after its last slash.
std::string_view folder_of(std::string_view location);
std::string_view file_name_of(std::string_view location);

}  // namespace bergy
