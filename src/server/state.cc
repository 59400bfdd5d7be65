#include "server/state.h"

#include <sys/stat.h>

#include <exception>

#include "base/error.h"
#include "catalog/sql/open_database.h"
#include "catalog/sql/sqlite.h"
#include "io/location.h"
#include "net/crypto.h"

namespace bergy::server {
namespace {

using Access = Database::Access;

constexpr std::string_view kFileName = "server.db";

std::string default_uri(const Properties& catalog) {
  std::string uri = text_property(catalog, "uri");
  if (is_database_server_uri(uri)) return uri;
  if (is_sqlite_uri(uri)) {
    const std::string path = sqlite_path(uri);
    if (!path.contains('/')) return "sqlite:" + path;
    return format_text("sqlite:{}{}", path.substr(0, path.rfind('/') + 1), kFileName);
  }
  const std::string warehouse = text_property(catalog, "warehouse");
  const std::optional<std::string> folder = local_path(warehouse);
  if (warehouse.empty() || !folder) {
    throw Error(ErrorKind::Usage, "the server has no place for its own state",
                {.hint = "Name a database with --state, such as sqlite:server.db."});
  }
  return "sqlite:" + join_location(*folder, kFileName);
}

// No other program shares this file, so it can be private, and keep a log that needs one sync for
// a commit.
std::unique_ptr<Database> open_own_sqlite(const std::string& uri, const BackendOptions& catalog) {
  std::unique_ptr<Database> database = open_sqlite(uri, catalog.properties, catalog.runtime);
  database->begin(Access::Create);
  const bool is_new = database->columns_of("bergy_versions").empty();
  database->commit();
  if (is_new) ::chmod(sqlite_path(uri).c_str(), S_IRUSR | S_IWUSR);
  try {
    database->execute("PRAGMA journal_mode = WAL", {});
  } catch (const Error&) {
    return database;  // This does not wait for a server that starts beside it, and does the same.
  }
  return database;
}

std::unique_ptr<Database> open_state(const std::string& uri, const BackendOptions& catalog) {
  if (is_database_server_uri(uri)) {
    // The catalog's password is for the catalog's database alone.
    const bool is_shared = uri == text_property(catalog.properties, "uri");
    return open_database(uri, is_shared ? catalog.properties : Properties(), catalog.runtime,
                         "bergy_versions");
  }
  if (!is_sqlite_uri(uri)) {
    fail(ErrorKind::Usage, "--state must be a sqlite:, postgresql: or mysql: URI");
  }
  return open_own_sqlite(uri, catalog);
}

}  // namespace

struct State::Write {
  const Work& work;
  bool is_done = false;
  std::exception_ptr error;
};

State::State(const std::string& uri, const BackendOptions& catalog) {
  const std::string chosen = uri.empty() ? default_uri(catalog.properties) : uri;
  writer_.database = open_state(chosen, catalog);
  if (!is_sqlite_uri(chosen) || sqlite_path(chosen) != ":memory:")
    reader_.database = open_state(chosen, catalog);
  migrate("secrets", {"CREATE TABLE bergy_secrets (name VARCHAR(64) NOT NULL PRIMARY KEY, "
                      "secret VARCHAR(64) NOT NULL)"});
}

std::optional<std::string> State::file_of(const std::string& uri, const BackendOptions& catalog) {
  const std::string chosen = uri.empty() ? default_uri(catalog.properties) : uri;
  if (!is_sqlite_uri(chosen) || sqlite_path(chosen) == ":memory:") return std::nullopt;
  return sqlite_path(chosen);
}

void State::migrate(std::string_view part, std::initializer_list<std::string_view> steps) {
  transact(Access::Create, [&](Database& database) {
    database.execute(
        "CREATE TABLE IF NOT EXISTS bergy_versions (part VARCHAR(64) NOT NULL PRIMARY KEY, "
        "version INTEGER NOT NULL)",
        {});
    const auto rows = database.execute("SELECT version FROM bergy_versions WHERE part = ?", {part});
    const int64_t version = rows.empty() ? 0 : parse_integer(rows[0][0]).value_or(-1);
    if (version == std::ssize(steps)) return;
    if (version < 0 || version > std::ssize(steps)) {
      throw Error(ErrorKind::Unsupported,
                  format_text("the server's state has version {} of '{}', and this Bergy knows {}",
                              rows[0][0], part, steps.size()),
                  {.hint = "Run the newer Bergy that wrote it."});
    }
    for (const std::string_view step : std::span(steps).subspan(version)) {
      database.execute(step, {});
    }
    database.execute("DELETE FROM bergy_versions WHERE part = ?", {part});
    database.execute("INSERT INTO bergy_versions (part, version) VALUES (?, ?)",
                     {part, std::to_string(steps.size())});
  });
}

void State::read(const Work& work) { transact(Access::Read, work); }

void State::write(const Work& work) {
  Write own{work};
  std::unique_lock lock(queue_mutex_);
  waiting_.push_back(&own);
  turn_ended_.wait(lock, [&] { return own.is_done || !is_writing_; });
  if (!own.is_done) {
    const std::vector<Write*> writes = std::exchange(waiting_, {});
    is_writing_ = true;
    lock.unlock();
    write_together(writes);
    lock.lock();
    for (Write* write : writes) write->is_done = true;
    is_writing_ = false;
    turn_ended_.notify_all();
  }
  if (own.error) std::rethrow_exception(own.error);
}

void State::write_together(const std::vector<Write*>& writes) noexcept {
  const auto attempt = [&](std::span<Write* const> some) {
    bool has_run = false;
    try {
      transact(Access::Write, [&](Database& database) {
        for (const Write* write : some) write->work(database);
        has_run = true;
      });
      return true;
    } catch (...) {
      if (!has_run && some.size() > 1) return false;
      for (Write* write : some) write->error = std::current_exception();
      return true;
    }
  };
  if (attempt(writes)) return;
  for (Write* const& write : writes) attempt({&write, 1});
}

std::optional<int64_t> State::change_mark() {
  auto& [mutex, database] = connection_for(Access::Read);
  const std::scoped_lock lock(mutex);
  return database->change_mark();
}

std::string State::secret(std::string_view name) {
  constexpr size_t kBytes = 32;
  const std::string fresh = to_hex(random_bytes(kBytes));
  std::string stored;
  write([&](Database& database) {
    const auto rows = database.execute("SELECT secret FROM bergy_secrets WHERE name = ?", {name});
    stored = rows.empty() ? fresh : rows[0][0];
    if (!rows.empty()) return;
    database.execute("INSERT INTO bergy_secrets (name, secret) VALUES (?, ?)", {name, fresh});
  });
  const std::optional<std::string> secret = from_hex(stored);
  if (!secret || secret->size() != kBytes) {
    fail(ErrorKind::Io, "the secret '{}' in the server's state is damaged", name);
  }
  return *secret;
}

State::Connection& State::connection_for(Access access) {
  return access == Access::Read && reader_.database ? reader_ : writer_;
}

void State::transact(Access access, const Work& work) {
  auto& [mutex, database] = connection_for(access);
  const std::scoped_lock lock(mutex);
  if (!database->begin(access)) {
    throw Error(ErrorKind::Io, "the database of the server's own state has been deleted",
                {.hint = "Restart the server."});
  }
  try {
    work(*database);
    database->commit();
  } catch (...) {
    database->rollback();
    throw;
  }
}

}  // namespace bergy::server
