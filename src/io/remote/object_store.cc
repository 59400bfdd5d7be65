#include "io/remote/object_store.h"

#include <set>

#include "net/page_tokens.h"

namespace bergy {

std::optional<std::vector<std::string>> ObjectStore::folders_in(const std::string& prefix,
                                                                bool is_probe,
                                                                const Runtime& runtime) {
  std::set<std::string> names;
  bool has_files = false;
  PageTokens tokens(prefix);
  for (std::vector<std::string> pending{""}; !pending.empty() && !(is_probe && has_files);) {
    tokens.follow(pending.back());
    const ListedPage page = list(prefix, pending.back(), runtime);
    pending.pop_back();
    pending.append_range(page.continuations);
    for (const FileInfo& file : page.files) {
      has_files = true;
      const std::string below = file.location.substr(prefix.size());
      if (below.contains('/')) names.insert(below.substr(0, below.find('/')));
    }
  }
  if (!has_files) return std::nullopt;
  return std::vector(names.begin(), names.end());
}

}  // namespace bergy
