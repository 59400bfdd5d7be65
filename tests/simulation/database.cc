#include "simulation/database.h"

#include "base/error.h"
#include "catalog/sql/open_database.h"
#include "catalog/sql/sqlite.h"
#include "simulation/checker.h"
#include "simulation/world.h"

namespace bergy::simulation {
namespace {

using Store = DatabaseServer::Store;

// What it takes to run a statement again.
struct Change {
  std::string sql;
  std::vector<std::string> values;

  void run(Database& engine) const {
    const auto& v = values;
    switch (v.size()) {
      case 0: engine.execute(sql, {}); return;
      case 1: engine.execute(sql, {v[0]}); return;
      case 2: engine.execute(sql, {v[0], v[1]}); return;
      case 3: engine.execute(sql, {v[0], v[1], v[2]}); return;
      case 4: engine.execute(sql, {v[0], v[1], v[2], v[3]}); return;
      case 5: engine.execute(sql, {v[0], v[1], v[2], v[3], v[4]}); return;
      default: violation("the simulator cannot delay '{}': too many parameters", sql);
    }
  }
};

// Called with the engine's mutex held, so that nobody sees the change before the checker does.
void land(Store& store) {
  Checker::Pointers pointers;
  if (store.is_catalog) {
    for (const Database::Row& row :
         store.engine->execute("SELECT table_name, metadata_location FROM iceberg_tables", {})) {
      pointers[row[0]] = row[1];
    }
  }
  store.engine->commit();
  if (store.is_catalog) world().checker->observe(pointers);
}

class Connection final : public Database {
 public:
  explicit Connection(Store& store) : store_(store) {}

  bool begin(Access access) override {
    const bool writes = access != Access::Read;
    if (!step(writes ? "begin to write" : "read", name()) || strikes(Fault::Database)) {
      if (is_alive()) trace("! cannot reach {}", name());
      fail(ErrorKind::Io, "cannot reach the database");
    }
    if (writes) writing_ = std::unique_lock(store_.writer_mutex);
    using_ = std::unique_lock(store_.engine_mutex);
    changes_.clear();
    return store_.engine->begin(access);
  }

  std::vector<Row> execute(std::string_view sql, Parameters parameters) override {
    if (!sql.starts_with("SELECT")) {
      changes_.push_back({std::string(sql), {parameters.begin(), parameters.end()}});
    }
    return store_.engine->execute(sql, parameters);
  }

  std::vector<std::string> columns_of(std::string_view table) override {
    return store_.engine->columns_of(table);
  }

  void commit() override {
    if (!is_alive()) fail(ErrorKind::Io, "the process is dead");
    if (!writing_) return rollback();
    // Commits are few among the steps, and are where faults matter most.
    for (int chance = 0; chance < 3; ++chance) {
      if (strikes(Fault::Database)) fail_to_commit();
    }
    land(store_);
    release();
    if (!step("hear of the commit in", name())) fail(ErrorKind::CommitUnknown, "no reply");
  }

  void rollback() noexcept override {
    if (!using_) return;
    store_.engine->rollback();
    release();
  }

  bool is_file() const override { return false; }

 private:
  std::string_view name() const { return store_.is_catalog ? "the catalog" : "the server's state"; }

  void release() {
    using_ = {};
    writing_ = {};
  }

  [[noreturn]] void fail_to_commit() {
    switch (chance().below(4)) {
      case 0:
        trace("! {} refuses a commit", name());
        fail(ErrorKind::Io, "the database refused the commit");
      case 1: trace("! a commit is lost on its way to {}", name()); break;
      case 2:
        trace("! the reply to a commit in {} is lost", name());
        land(store_);
        release();
        step("time out on", name());
        break;
      default: land_later();
    }
    fail(ErrorKind::CommitUnknown, "the connection to the database was lost");
  }

  // Meanwhile readers see what was there before, and writers wait.
  void land_later() {
    const int64_t delay = chance().below(chance().among({5 * kMillisecond, kSecond}));
    trace("! a commit to {} will land {} ms after its sender gave up", name(),
          delay / kMillisecond);
    writing_.release();
    rollback();
    spawn(nullptr, delay, [&store = store_, changes = changes_] {
      const std::scoped_lock writing(std::adopt_lock, store.writer_mutex);
      const std::scoped_lock in_use(store.engine_mutex);
      store.engine->begin(Access::Write);
      for (const Change& change : changes) change.run(*store.engine);
      land(store);
    });
  }

  Store& store_;
  std::unique_lock<std::mutex> writing_;
  std::unique_lock<std::mutex> using_;
  std::vector<Change> changes_;
};

}  // namespace

DatabaseServer::Store& DatabaseServer::store(std::string_view lock_name) {
  Store& store = stores_[std::string(lock_name)];
  if (!store.engine) store.engine = open_sqlite("sqlite::memory:", {}, {});
  store.is_catalog = lock_name == "iceberg_tables";
  return store;
}

}  // namespace bergy::simulation

// In place of the product's driver.
std::unique_ptr<bergy::Database> bergy::open_postgres(DatabaseAddress /*address*/,
                                                      std::string_view lock_name) {
  return std::make_unique<simulation::Connection>(simulation::world().database->store(lock_name));
}
