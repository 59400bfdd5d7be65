#include "catalog/transaction_view.h"

#include <map>

#include "base/error.h"

namespace bergy {
namespace {

class TablesSeenSoFar {
 public:
  explicit TablesSeenSoFar(CatalogBackend& backend) : backend_(&backend) {}

  std::optional<LoadedTable> operator()(const Identifier& name) {
    std::optional<LoadedTable> table = backend_->load_table(name);
    if (!table) return table;
    for (const auto& [earlier, location] : locations_) {
      const std::optional<LoadedTable> now = backend_->load_table(earlier);
      if (now && now->metadata_location == location) continue;
      throw Error(ErrorKind::Conflict,
                  format_text("this catalog cannot give several tables as of one instant, and '{}' "
                              "changed before the transaction first used '{}'",
                              to_string(earlier), to_string(name)),
                  {.hint = "Begin again."});
    }
    locations_[name] = table->metadata_location;
    return table;
  }

 private:
  CatalogBackend* backend_;
  std::map<Identifier, std::string> locations_;
};

}  // namespace

PinnedTables view_for_transaction(CatalogBackend& backend) {
  if (backend.abilities().pins_tables) return backend.pin_tables();
  return {.load = TablesSeenSoFar(backend)};
}

}  // namespace bergy
