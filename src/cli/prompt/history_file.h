#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace bergy::cli {

inline constexpr size_t kHistoryEntries = 2000;

// The statements of earlier sessions, in a file that only its owner can read. Sessions that run at
// once share it. If it cannot be written, there is one warning and no more history.
class HistoryFile {
 public:
  // `BERGY_HISTORY`, where empty means none, else `bergy/history` in the user's state folder.
  HistoryFile();

  // The latest, oldest first.
  std::vector<std::string> load() const;
  // Leaves out what begins with a space, and what looks as if it held a secret.
  void append(std::string_view statements);

 private:
  std::filesystem::path path_;
};

}  // namespace bergy::cli
