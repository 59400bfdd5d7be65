#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "catalog/sql/database.h"

namespace bergy::simulation {

// What the product opens in place of PostgreSQL. It never loses what it has committed.
inline constexpr std::string_view kDatabaseUri = "postgresql://simulated/catalog";

class DatabaseServer {
 public:
  // The tables behind one lock name: the catalog's, or the server's own.
  struct Store {
    // SQLite, in memory.
    std::unique_ptr<Database> engine;
    std::mutex engine_mutex;
    // Held from a writer's beginning until its commit has landed, which may be after it gave up.
    std::mutex writer_mutex;
    bool is_catalog = false;
  };

  Store& store(std::string_view lock_name);

 private:
  std::map<std::string, Store, std::less<>> stores_;
};

}  // namespace bergy::simulation
