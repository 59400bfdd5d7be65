// Usage: bench_inflate THREADS FILE...
//
// The least that any planner must do: reads Avro files and inflates their blocks, without looking
// inside. Prints the totals as JSON. It shares no code with Bergy, so it inherits no slowness.

#include <libdeflate.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr size_t kMagicSize = 4;
constexpr size_t kSyncSize = 16;
// Java's blocks are of about 64 KB.
constexpr size_t kLargestBlock = size_t{1} << 20;

struct Totals {
  std::atomic<int64_t> records = 0;
  std::atomic<size_t> stored_bytes = 0;
  std::atomic<size_t> plain_bytes = 0;
};

void require(bool condition, const char* problem) {
  if (condition) return;
  std::fprintf(stderr, "bench_inflate: %s\n", problem);
  std::_Exit(1);
}

std::string_view take(std::string_view& rest, size_t size) {
  require(size <= rest.size(), "a file is cut short");
  const std::string_view bytes = rest.substr(0, size);
  rest.remove_prefix(size);
  return bytes;
}

// A length or a count, which Java never writes negative.
size_t take_size(std::string_view& rest) {
  size_t zigzag = 0;
  for (int shift = 0;; shift += 7) {
    require(shift < 64, "a number is too long");
    const auto byte = static_cast<uint8_t>(take(rest, 1)[0]);
    zigzag |= size_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return zigzag >> 1;
  }
}

void skip_header(std::string_view& rest) {
  take(rest, kMagicSize);
  while (const size_t pairs = take_size(rest)) {
    for (size_t i = 0; i < 2 * pairs; ++i) take(rest, take_size(rest));
  }
  take(rest, kSyncSize);
}

void read_file(const char* path, std::string& bytes) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  require(file.good(), "a file cannot be opened");
  bytes.resize(file.tellg());
  require(file.seekg(0).read(bytes.data(), std::ssize(bytes)).good(), "a file cannot be read");
}

void inflate_files(std::span<char*> paths, std::atomic<size_t>& next, Totals& totals) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::string stored;
  std::string plain(kLargestBlock, '\0');
  for (size_t i = next++; i < paths.size(); i = next++) {
    read_file(paths[i], stored);
    totals.stored_bytes += stored.size();
    std::string_view rest = stored;
    for (skip_header(rest); !rest.empty(); take(rest, kSyncSize)) {
      totals.records += static_cast<int64_t>(take_size(rest));
      const std::string_view block = take(rest, take_size(rest));
      size_t size = 0;
      require(
          libdeflate_deflate_decompress(inflater.get(), block.data(), block.size(), plain.data(),
                                        plain.size(), &size) == LIBDEFLATE_SUCCESS,
          "a block does not inflate");
      totals.plain_bytes += size;
    }
  }
}

}  // namespace

int main(int count, char** arguments) {
  require(count > 2, "usage: bench_inflate THREADS FILE...");
  const std::span<char*> paths(arguments + 2, count - 2);
  std::atomic<size_t> next = 0;
  Totals totals;
  {
    std::vector<std::jthread> threads(std::stoul(arguments[1]));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] { inflate_files(paths, next, totals); });
    }
  }
  std::printf("{\"records\":%ld,\"stored_bytes\":%zu,\"plain_bytes\":%zu}\n", totals.records.load(),
              totals.stored_bytes.load(), totals.plain_bytes.load());
}
