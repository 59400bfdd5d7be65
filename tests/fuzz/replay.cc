// Runs every target on its seeds and on the cases that once broke it, without a fuzzer. Given a
// folder, it writes those inputs there instead, for the fuzzer to start from.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "fuzz/target.h"

namespace bergy::fuzz {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> kept_cases(const Target& target) {
  std::vector<std::string> cases;
  std::error_code there_are_none;
  for (const auto& file :
       fs::directory_iterator(fs::path("tests/fuzz/cases") / target.name, there_are_none)) {
    cases.push_back(read_file(file.path()));
  }
  return cases;
}

void replay(const Target& target) {
  const std::vector<std::string> seeds = target.seeds();
  const std::vector<std::string> cases = kept_cases(target);
  std::cout << target.name << ": " << seeds.size() << " seeds, " << cases.size() << " cases\n";
  require(!seeds.empty(), "a target has seeds");
  for (const std::string& seed : seeds) {
    must_accept("a seed is valid", [&] { target.run(seed); });
    accepts([&] { target.run(seed.substr(0, seed.size() / 2)); });
  }
  for (const std::string& input : cases) accepts([&] { target.run(input); });
}

void write_inputs(const Target& target, const fs::path& folder) {
  fs::create_directories(folder);
  std::vector<std::string> inputs = target.seeds();
  inputs.append_range(kept_cases(target));
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::ofstream(folder / std::to_string(i), std::ios::binary) << inputs[i];
  }
}

}  // namespace
}  // namespace bergy::fuzz

int main(int count, char** arguments) {
  using namespace bergy::fuzz;
  std::cout << std::unitbuf;
  for (const Target& target : all_targets()) {
    if (count > 1) {
      write_inputs(target, std::filesystem::path(arguments[1]) / target.name);
    } else {
      replay(target);
    }
  }
}
