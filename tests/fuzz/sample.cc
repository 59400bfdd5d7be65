#include "fuzz/sample.h"

#include "bergy/sql.h"
#include "format/metadata_json.h"
#include "fuzz/target.h"

namespace bergy::fuzz {
namespace {

class TickingClock final : public Clock {
 public:
  explicit TickingClock(int64_t start_ms) : now_ms_(start_ms) {}

  int64_t now_ms() override { return ++now_ms_; }
  void sleep(std::chrono::milliseconds duration) override { now_ms_ += duration.count(); }

 private:
  std::atomic<int64_t> now_ms_;
};

const MemoryFileIO::Files& files() {
  static const MemoryFileIO::Files made = [] {
    const auto io = std::make_shared<MemoryFileIO>();
    const BackendOptions options = catalog_in_memory(io, 1);
    must_accept("the sample is made", [&] {
      SqlConnection(Catalog("default", open_backend(options), options.runtime))
          .run(read_file("tests/fuzz/seeds/sample.sql"));
    });
    return io->files;
  }();
  return made;
}

}  // namespace

std::string sample_location(std::string_view name) {
  const std::string folder = format_text("/db/{}", name);
  std::string latest;
  for (const auto& [location, bytes] : files()) {
    if (location.contains(folder) && location.ends_with(".metadata.json")) latest = location;
  }
  require(!latest.empty(), "the sample has such a table", name);
  return latest;
}

std::shared_ptr<MemoryFileIO> sample_storage() { return std::make_shared<MemoryFileIO>(files()); }

TableContext sample_table(std::string_view name) {
  static std::map<std::string, TableMetadataPtr> parsed;
  TableMetadataPtr& metadata = parsed[std::string(name)];
  if (!metadata) {
    metadata =
        std::make_shared<TableMetadata>(parse_table_metadata(*files().at(sample_location(name))));
  }
  return {metadata, sample_storage(), catalog_in_memory(nullptr, 2).runtime};
}

std::vector<std::string> sample_files(std::string_view part, std::string_view suffix) {
  std::vector<std::string> found;
  for (const auto& [location, bytes] : files()) {
    if (location.contains(part) && location.ends_with(suffix)) found.push_back(*bytes);
  }
  return found;
}

BackendOptions catalog_in_memory(std::shared_ptr<FileIO> io, uint64_t seed) {
  static const std::shared_ptr<Executor> one_thread = make_thread_pool(1);
  const auto start_ms = static_cast<int64_t>(1'700'000'000'000 + (seed * 1'000'000));
  return {.properties = {{"uri", "sqlite::memory:"}, {"warehouse", "mem://lake"}},
          .runtime = {.clock = std::make_shared<TickingClock>(start_ms),
                      .random = seeded_random(seed),
                      .executor = one_thread},
          .io = std::move(io)};
}

}  // namespace bergy::fuzz
