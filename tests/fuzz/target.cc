#include "fuzz/target.h"

#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <ranges>
#include <stdexcept>

namespace bergy::fuzz {

std::span<const Target> all_targets() {
  static const std::array targets = {avro_target(),   manifest_target(), metadata_target(),
                                     puffin_target(), variant_target(),  predicate_target(),
                                     sql_target(),    rest_target()};
  return targets;
}

void require(bool holds, std::string_view promise, std::string_view detail) {
  if (!holds) throw std::logic_error(format_text("broken promise: {}\n{}", promise, detail));
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "the fuzzer runs in the checkout", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> pieces_of(std::string_view text, std::string_view separator) {
  std::vector<std::string> pieces;
  for (const auto piece : std::views::split(text, separator)) {
    if (!piece.empty()) pieces.emplace_back(std::string_view(piece));
  }
  return pieces;
}

}  // namespace bergy::fuzz

// What libFuzzer calls.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace bergy::fuzz;
  static const Target target = [] {
    const char* name = std::getenv("BERGY_FUZZ_TARGET");
    const auto found = std::ranges::find(all_targets(), name ? name : "", &Target::name);
    require(found != all_targets().end(), "BERGY_FUZZ_TARGET names a target");
    return *found;
  }();
  accepts([&] { target.run({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
