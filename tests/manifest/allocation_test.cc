#include <cstdlib>
#include <new>

#include "manifest/manifest_reader.h"
#include "support/manifest_tables.h"

namespace {

thread_local int64_t allocations = 0;

}  // namespace

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size + (size == 0 ? 1 : 0));
}
void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace bergy::test {
namespace {

int64_t allocations_to_skip(int count, const std::string& where) {
  ManifestTable table;
  std::vector<ManifestEntry> entries;
  for (int i = 0; i < count; ++i) {
    const std::string text = "long enough to need the heap " + std::to_string(10'000 + i);
    entries.push_back(added(
        data_file(text, text, {long_metrics(1, i, i + 1), {.field_id = 2, .lower_bound = text}})));
  }
  const ManifestFile manifest = table.write(entries);
  const EntrySelection selection{.filter = table.filter(where)};
  read_manifest(table.context(), manifest, selection);  // Fills the caches.
  const int64_t before = allocations;
  EXPECT_EQ(read_manifest(table.context(), manifest, selection, [](ManifestEntry&&) {}), count);
  return allocations - before;
}

TEST(ManifestPruning, PrunedEntriesAllocateNothing) {
  for (const char* where : {"id = -1", "region = 'eu'", "id IN (-1, -2) OR region < 'a'"}) {
    EXPECT_EQ(allocations_to_skip(3000, where), allocations_to_skip(3, where)) << where;
  }
}

}  // namespace
}  // namespace bergy::test
