#include "commit/manifest_merge.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "io/prefetch.h"
#include "manifest/manifest_reader.h"

namespace bergy {
namespace {

using Tier = std::tuple<int, ManifestContent, int32_t>;

Tier tier_of(const ManifestFile& manifest, int64_t fan_in) {
  int level = 0;
  int64_t files = int64_t{manifest.added_files.value_or(0)} + manifest.existing_files.value_or(0);
  for (const int64_t base = std::max<int64_t>(fan_in, 10); files >= base; files /= base) ++level;
  return {level, manifest.content, manifest.spec_id};
}

// The positions, in order, of the manifests to merge next; fewer than two when there are none.
std::vector<size_t> choose(const ManifestFactory& factory,
                           const std::vector<ManifestFile>& manifests, int64_t fan_in,
                           std::optional<Tier>& last_merged) {
  std::map<Tier, std::vector<size_t>> tiers;
  for (size_t i = 0; i < manifests.size(); ++i) {
    if (manifests[i].length <= factory.target_bytes() / 2) {
      tiers[tier_of(manifests[i], fan_in)].push_back(i);
    }
  }
  for (const auto& [tier, members] : tiers) {
    const bool grew = std::ranges::any_of(
        members, [&](size_t i) { return manifests[i].added_snapshot_id == factory.snapshot_id(); });
    if (!grew || std::ssize(members) < fan_in || tier <= last_merged) continue;
    last_merged = tier;

    std::vector<size_t> chosen;
    int64_t bytes = 0;
    for (const size_t i : members) {
      bytes += manifests[i].length;
      if (bytes > factory.target_bytes() || std::ssize(chosen) == fan_in) break;
      chosen.push_back(i);
    }
    return chosen;
  }
  return {};
}

}  // namespace

std::vector<ManifestFile> merge_manifests(const ManifestFactory& factory,
                                          std::vector<ManifestFile> manifests) {
  const Properties& properties = factory.table().metadata->properties;
  if (!boolean_property(properties, "commit.manifest-merge.enabled", true)) return manifests;
  const int64_t fan_in =
      std::max<int64_t>(2, integer_property(properties, "commit.manifest.min-count-to-merge", 100));

  std::optional<Tier> last_merged;
  while (true) {
    const std::vector<size_t> chosen = choose(factory, manifests, fan_in, last_merged);
    if (chosen.size() < 2) return manifests;

    const ManifestFile& first = manifests[chosen.front()];
    Lookahead lookahead(chosen.size(), [&](size_t n) {
      factory.table().io->prefetch(manifests[chosen[n]].path, manifests[chosen[n]].length);
    });
    const auto merged = factory.write(first.spec_id, first.content, [&](const EntrySink& sink) {
      for (size_t n = 0; const size_t i : chosen) {
        lookahead.reach(n++);
        factory.table().runtime.cancellation->check();
        read_manifest(factory.table(), manifests[i], {.include_deleted = true},
                      [&](ManifestEntry&& entry) { factory.carry(std::move(entry), sink); });
      }
    });
    const auto at = [&](size_t i) { return manifests.begin() + static_cast<ptrdiff_t>(i); };
    for (size_t i = chosen.size(); i-- > 0;) manifests.erase(at(chosen[i]));
    manifests.insert(at(chosen.front()), merged.begin(), merged.end());
  }
}

}  // namespace bergy
