#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bergy::test {

// A new folder, removed with all it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

// Tables and files that other engines wrote: `BERGY_CORPUS`, else `../shared/corpus`.
std::optional<std::string> corpus_folder();
inline constexpr std::string_view kNoCorpus = "no corpus: set BERGY_CORPUS to its folder";

std::string read_file(const std::string& path);
// Makes missing folders, and replaces the file.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace bergy::test
