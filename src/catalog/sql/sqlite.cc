#include "catalog/sql/sqlite.h"

#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <thread>

#include "base/error.h"
#include "catalog/sql/database_address.h"
#include "io/local_file_io.h"
#include "io/location.h"

namespace bergy {
namespace {

constexpr std::string_view kInMemory = ":memory:";
constexpr int64_t kWritesOfOneCommand = 16;

class Sqlite final : public Database {
 public:
  Sqlite(std::string path, std::chrono::milliseconds patience,
         std::shared_ptr<Cancellation> cancellation)
      : path_(std::move(path)), patience_(patience), cancellation_(std::move(cancellation)) {}

  ~Sqlite() override {
    if (writes_ < kWritesOfOneCommand || has_moved()) return;
    sqlite3_busy_handler(connection_.get(), nullptr, nullptr);
    change_journal_mode("persist", "delete");
  }

  bool begin(Access access) override {
    if (connection_ && has_moved()) disconnect();
    if (!connection_ && !connect(access == Access::Create)) return false;
    writing_ = access != Access::Read;
    if (writing_) ++changes_seen_;
    // Making and deleting the journal is a third of a commit, so a steady writer keeps the file.
    if (writing_ && ++writes_ == kWritesOfOneCommand) change_journal_mode("delete", "persist");
    // A reader that tried to become a writer could not wait for the lock.
    execute(writing_ ? "BEGIN IMMEDIATE" : "BEGIN", {});
    return true;
  }

  void commit() override {
    const int code = sqlite3_exec(connection_.get(), "COMMIT", nullptr, nullptr, nullptr);
    if (code == SQLITE_OK) return;
    // These two arise only before the point of no return.
    const bool undone = !writing_ || code == SQLITE_BUSY || code == SQLITE_FULL;
    refuse(code, undone ? ErrorKind::Io : ErrorKind::CommitUnknown);
  }

  void rollback() noexcept override {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    if (sqlite3_get_autocommit(connection_.get()) == 0) disconnect();
  }

  std::vector<Row> execute(std::string_view sql, Parameters parameters) override {
    sqlite3_stmt* prepared = prepare(sql);
    const Statement in_use(prepared, [](sqlite3_stmt* used) {
      sqlite3_reset(used);
      return sqlite3_clear_bindings(used);
    });
    int place = 0;
    for (const std::string_view text : parameters) {
      check(sqlite3_bind_text64(prepared, ++place, text.empty() ? "" : text.data(), text.size(),
                                SQLITE_STATIC, SQLITE_UTF8));
    }
    std::vector<Row> rows;
    int code = SQLITE_OK;
    while ((code = sqlite3_step(prepared)) == SQLITE_ROW) rows.push_back(read_row(prepared));
    if (code != SQLITE_DONE) refuse(code);
    return rows;
  }

  std::vector<std::string> columns_of(std::string_view table) override {
    std::vector<std::string> names;
    for (const Row& row : execute("SELECT name FROM pragma_table_info(?)", {table})) {
      names.push_back(to_lower(row[0]));
    }
    return names;
  }

  std::optional<int64_t> change_mark() override {
    if (!connection_ || has_moved()) return std::nullopt;
    if (!header_.empty() && read_header() == header_) return changes_seen_;
    // It counts only what other connections commit.
    sqlite3_stmt* query = prepare("PRAGMA data_version");
    const int code = sqlite3_step(query);
    const int64_t version = sqlite3_column_int64(query, 0);
    // Until the reset this holds a lock, so the header is not that of a commit yet to be undone.
    header_ = code == SQLITE_ROW ? read_header() : "";
    sqlite3_reset(query);
    if (code != SQLITE_ROW) refuse(code);
    if (std::exchange(data_version_, version) != version) ++changes_seen_;
    return changes_seen_;
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  // Values travel as parameters, so there are few texts. SQLite prepares one again by itself when
  // the schema has changed.
  sqlite3_stmt* prepare(std::string_view sql) {
    constexpr size_t kMostKept = 128;
    if (const auto found = statements_.find(sql); found != statements_.end()) {
      return found->second.get();
    }
    if (statements_.size() >= kMostKept) statements_.clear();
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &prepared,
                             nullptr));
    statements_.emplace(sql, Statement(prepared, sqlite3_finalize));
    return prepared;
  }

  // The part of the file's header that every commit changes, and by which SQLite checks its own
  // cache. Reading it takes one system call and no lock. Empty with a write-ahead log, whose
  // commits leave it alone.
  std::string read_header() const {
    constexpr int kOffset = 18;
    constexpr int kLength = 22;
    constexpr char kRollbackJournal = 1;
    // Through SQLite's descriptor: closing another would drop the process's locks on the file.
    sqlite3_file* file = nullptr;
    sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_FILE_POINTER,
                         static_cast<void*>(&file));
    std::string header(kLength, '\0');
    const bool is_read = file != nullptr && file->pMethods != nullptr &&
                         file->pMethods->xRead(file, header.data(), kLength, kOffset) == SQLITE_OK;
    return is_read && header.front() == kRollbackJournal ? header : "";
  }

  // Neither mode is stored in the file, so other programs keep theirs, and both are durable.
  void change_journal_mode(std::string_view from, std::string_view to) noexcept {
    try {
      if (execute("PRAGMA journal_mode", {}).at(0).at(0) != from) return;
      execute(format_text("PRAGMA journal_mode = {}", to), {});
    } catch (const std::exception&) {
      return;  // It stays as it was.
    }
  }

  void disconnect() {
    writes_ = 0;
    header_.clear();
    statements_.clear();
    connection_.reset();
    ++changes_seen_;
  }

  static Row read_row(sqlite3_stmt* statement) {
    Row row(sqlite3_column_count(statement));
    for (int i = 0; i < std::ssize(row); ++i) {
      if (const unsigned char* text = sqlite3_column_text(statement, i)) {
        row[i].assign(text, text + sqlite3_column_bytes(statement, i));
      }
    }
    return row;
  }

  bool connect(bool create) {
    if (path_ != kInMemory) {
      if (create) make_folders(path_.substr(0, path_.rfind('/') + 1));
      if (!create && !make_local_file_io()->exists(path_)) return false;
    }
    sqlite3* opened = nullptr;
    const int code = sqlite3_open_v2(
        path_.c_str(), &opened, SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
    connection_.reset(opened);
    try {
      check(code);
      sqlite3_busy_handler(opened, wait_for_lock, this);
      // Removing the journal is what commits, and only EXTRA syncs the folder after it. Whether
      // there is a write-ahead log is left to the database, since other programs share it.
      execute("PRAGMA synchronous = EXTRA", {});
    } catch (...) {
      disconnect();
      throw;
    }
    return true;
  }

  // Whether the file was deleted or replaced, as when a warehouse is made anew.
  bool has_moved() const {
    int moved = 0;
    sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
  }

  // In real time, whatever the runtime's clock: the lock is held by a real process.
  static int wait_for_lock(void* context, int attempts) {
    Sqlite& self = *static_cast<Sqlite*>(context);
    const auto now = std::chrono::steady_clock::now();
    if (attempts == 0) self.waiting_since_ = now;
    if (self.cancellation_->requested() || now - self.waiting_since_ >= self.patience_) return 0;
    std::this_thread::sleep_for(std::chrono::microseconds(250 * std::min(attempts + 1, 20)));
    return 1;
  }

  void check(int code) const {
    if (code != SQLITE_OK) refuse(code);
  }

  [[noreturn]] void refuse(int code, ErrorKind kind = ErrorKind::Io) const {
    if (code == SQLITE_BUSY) cancellation_->check();
    throw Error(
        kind,
        format_text("cannot use the catalog {}: {}", path_, sqlite3_errmsg(connection_.get())),
        {.hint = code == SQLITE_BUSY ? "Another program holds it. To wait longer, raise "
                                       "'jdbc.busy_timeout' (milliseconds)."
                                     : ""});
  }

  std::string path_;
  std::chrono::milliseconds patience_;
  std::shared_ptr<Cancellation> cancellation_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close_v2};
  std::map<std::string, Statement, std::less<>> statements_;
  std::string header_;
  int64_t data_version_ = 0;
  int64_t changes_seen_ = 0;
  int64_t writes_ = 0;  // Of this connection.
  std::chrono::steady_clock::time_point waiting_since_;
  bool writing_ = false;
};

}  // namespace

bool is_sqlite_uri(std::string_view uri) { return kind_of_uri(uri) == "sqlite"; }

std::string sqlite_path(std::string_view uri) {
  const bool is_jdbc = uri.starts_with("jdbc:");
  std::string_view path = uri.substr(uri.find(':', is_jdbc ? 5 : 0) + 1);
  // Only Java's and PyIceberg's spellings take options.
  if (is_jdbc || path.starts_with("//")) path = path.substr(0, path.find('?'));
  if (!is_jdbc && path.starts_with("//")) path.remove_prefix(path.starts_with("///") ? 3 : 2);
  if (path == kInMemory) return std::string(path);
  const std::optional<std::string> local = local_path(absolute_location(path));
  if (path.empty() || path.contains('\0') || !local) {
    fail(ErrorKind::Usage, "a SQLite catalog's URI needs a local path, as in sqlite:catalog.db");
  }
  return *local;
}

std::unique_ptr<Database> open_sqlite(std::string_view uri, const Properties& properties,
                                      const Runtime& runtime) {
  const std::chrono::milliseconds patience(
      std::clamp<int64_t>(integer_property(properties, "jdbc.busy_timeout", 60'000), 0, INT32_MAX));
  return std::make_unique<Sqlite>(sqlite_path(uri), patience, runtime.cancellation);
}

}  // namespace bergy
