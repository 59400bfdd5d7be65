// Usage: bench_metadata replan WAREHOUSE TABLE ID...
//        bench_metadata append WAREHOUSE TABLE COMMITS
//        bench_metadata open WAREHOUSE TABLE
//        bench_metadata copy WAREHOUSE TABLE TARGET SUFFIX
//
// Work of the library that reads no rows. Prints, as JSON lines, how long each piece took inside
// the process and what it found.

#include <bergy/bergy.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/uuid.h"
#include "io/location.h"

namespace {

// `work` returns a number by which its result can be checked.
void time_of(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  const auto found = static_cast<int64_t>(work());
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("{\"seconds\":%f,\"found\":%ld}\n", taken.count(), found);
}

void replan(const bergy::Table& table, std::span<const std::string> ids) {
  for (const std::string& id : ids) {
    time_of([&] { return table.scan({.where = "id = " + id}).plan().size(); });
  }
}

// The files are not written, as the peer's are not.
size_t append(bergy::Table table, int commits) {
  for (int i = 0; i < commits; ++i) {
    const std::string id = bergy::random_uuid(*bergy::system_random());
    table.append_files({{.path = table.metadata()->location + "/data/" + id + ".parquet",
                         .record_count = 1,
                         .size_bytes = 1000}});
  }
  return table.metadata()->snapshots.size();
}

// Appends the table's data files to `target` under other names: hard links, for those that exist.
int64_t copy(const bergy::Table& table, bergy::Table target, const std::string& suffix) {
  constexpr size_t kFilesInCommit = 20'000;
  std::vector<bergy::DataFile> files;
  const bergy::PlanSummary summary = table.scan().plan([&](bergy::ScanTask&& task) {
    const std::string path = bergy::local_path(task.file.path).value();
    if (std::filesystem::exists(path)) std::filesystem::create_hard_link(path, path + suffix);
    task.file.path += suffix;
    files.push_back(std::move(task.file));
    if (files.size() == kFilesInCommit) target.append_files(std::exchange(files, {}));
  });
  if (!files.empty()) target.append_files(std::move(files));
  return summary.files;
}

}  // namespace

int main(int count, char** values) try {
  const std::vector<std::string> words(values + 1, values + count);
  const std::string work = words.size() < 3 ? "" : words[0];
  const auto open = [&] { return bergy::connect(words[1]).table(words[2]); };
  if (work == "replan") {
    replan(open(), std::span(words).subspan(3));
  } else if (work == "append" && words.size() == 4) {
    time_of([&] { return append(open(), std::stoi(words[3])); });
  } else if (work == "open") {
    std::optional<bergy::Table> table;
    time_of([&] { return table.emplace(open()).metadata()->snapshots.size(); });
  } else if (work == "copy" && words.size() == 5) {
    time_of([&] { return copy(open(), bergy::connect(words[1]).table(words[3]), words[4]); });
  } else {
    std::fputs("usage: bench_metadata replan|append|open|copy WAREHOUSE TABLE [WORD...]\n", stderr);
    return 2;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_metadata: %s\n", error.what());
  return 1;
}
