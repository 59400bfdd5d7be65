#include "fuzz/sample.h"
#include "fuzz/target.h"
#include "manifest/column_bounds.h"
#include "manifest/manifest_list.h"
#include "manifest/manifest_reader.h"

namespace bergy::fuzz {
namespace {

constexpr const char* kLocation = "mem://lake/input.avro";

void read_as_list(const TableContext& table, const EntrySelection& selection) {
  for (const ManifestFile& manifest :
       read_manifest_list(table, {.id = 1, .sequence_number = 9, .manifest_list = kLocation})) {
    might_hold(*table.metadata, manifest, selection);
  }
}

// Skipping entries has a decoder of its own, which must agree with the whole one.
void read_as_manifest(const TableContext& table, const ManifestFile& manifest,
                      const EntrySelection& selection) {
  std::vector<ManifestEntry> selected;
  ColumnBounds bounds[] = {{1, {TypeKind::Long}}, {2, {TypeKind::String}}};
  const int64_t skipped = read_manifest(table, manifest, selection, bounds,
                                        [&](ManifestEntry&& entry) { selected.push_back(entry); });
  const std::vector<ManifestEntry> all = read_manifest(table, manifest);
  require(std::ssize(selected) + skipped == std::ssize(all), "an entry is selected or skipped");
  for (const ManifestEntry& entry : selected) {
    require(std::ranges::contains(all, entry.file.path, [](auto& one) { return one.file.path; }),
            "a selected entry is among all of them");
  }
}

void run(std::string_view input) {
  static const TableContext table = sample_table("v3");
  static const EntrySelection selection{
      .filter = bind_predicate("id > 2 AND name LIKE 'b%'", table.metadata->schema())};
  dynamic_cast<MemoryFileIO&>(*table.io).put(kLocation, input);

  bool is_read = accepts([&] { read_as_list(table, selection); });
  for (const ManifestContent content : {ManifestContent::Data, ManifestContent::Deletes}) {
    const ManifestFile manifest{.path = kLocation,
                                .length = std::ssize(input),
                                .content = content,
                                .sequence_number = 5,
                                .min_sequence_number = 1,
                                .added_snapshot_id = 1,
                                .first_row_id = 100};
    is_read = is_read || accepts([&] { read_as_manifest(table, manifest, selection); });
  }
  if (!is_read) fail(ErrorKind::Corrupt, "it is neither a manifest nor a list");
}

}  // namespace

Target manifest_target() {
  return {"manifest", run, [] { return sample_files("/db/v", ".avro"); }};
}

}  // namespace bergy::fuzz
