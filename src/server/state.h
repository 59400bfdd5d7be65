#pragma once

#include <condition_variable>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog_backend.h"
#include "catalog/sql/database.h"

namespace bergy::server {

// What the server itself must remember, in tables named `bergy_*`. Servers of one catalog share it.
// Safe to call from any thread.
class State {
 public:
  using Work = std::function<void(Database&)>;

  // At `uri`; or if that is empty, in the catalog's database server, else in `server.db` beside a
  // SQLite catalog or in a local warehouse. Creates it if need be.
  State(const std::string& uri, const BackendOptions& catalog);

  // The file that it would be in, unless that is in memory or in a database server.
  static std::optional<std::string> file_of(const std::string& uri, const BackendOptions& catalog);

  // Runs those of a part's `steps`, each one statement, that this database has not had. Steps are
  // only ever added at the end. Refuses a database that has had more.
  void migrate(std::string_view part, std::initializer_list<std::string_view> steps);

  void read(const Work& work);
  // Durable on return. Writes that wait share a transaction, so `work` may run on another thread,
  // and run again after a rollback.
  void write(const Work& work);
  // Differs once anyone has written; see `Database::change_mark`.
  std::optional<int64_t> change_mark();

  // 32 random bytes, made on first use and the same on every server.
  std::string secret(std::string_view name);

 private:
  struct Write;

  struct Connection {
    std::mutex mutex;
    std::unique_ptr<Database> database;
  };

  Connection& connection_for(Database::Access access);
  void transact(Database::Access access, const Work& work);
  void write_together(const std::vector<Write*>& writes) noexcept;

  Connection writer_;
  // So that a read does not wait for a write's sync. A database in memory has none.
  Connection reader_;

  std::mutex queue_mutex_;
  std::condition_variable turn_ended_;
  bool is_writing_ = false;
  std::vector<Write*> waiting_;
};

}  // namespace bergy::server
