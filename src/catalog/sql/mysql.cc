#include <mariadb/mysql.h>
#include <mariadb/mysqld_error.h>

#include "catalog/sql/open_database.h"
#include "catalog/sql/shared_library.h"
#include "net/crypto.h"
#include "net/message.h"

namespace bergy {
namespace {

struct Connector {
  SharedLibrary library{"libmariadb.so.3", BERGY_MARIADB_FOLDER};
  BERGY_IMPORT(mysql_close);
  BERGY_IMPORT(mysql_errno);
  BERGY_IMPORT(mysql_error);
  BERGY_IMPORT(mysql_fetch_lengths);
  BERGY_IMPORT(mysql_fetch_row);
  BERGY_IMPORT(mysql_free_result);
  BERGY_IMPORT(mysql_init);
  BERGY_IMPORT(mysql_num_fields);
  BERGY_IMPORT(mysql_options);
  BERGY_IMPORT(mysql_real_connect);
  BERGY_IMPORT(mysql_real_query);
  BERGY_IMPORT(mysql_store_result);
};

const Connector& my() {
  static const Connector kFunctions;
  return kFunctions;
}

ErrorKind kind_of_code(unsigned code) {
  if (code == ER_DUP_ENTRY || code == ER_LOCK_DEADLOCK) return ErrorKind::Conflict;
  if (code == ER_DATA_TOO_LONG || code == ER_INVALID_CHARACTER_STRING) {
    return ErrorKind::InvalidArgument;
  }
  if (code == ER_ACCESS_DENIED_ERROR) return ErrorKind::Unauthenticated;
  const bool is_denied = code == ER_DBACCESS_DENIED_ERROR || code == ER_TABLEACCESS_DENIED_ERROR;
  return is_denied ? ErrorKind::Forbidden : ErrorKind::Io;
}

class Mysql final : public Database {
 public:
  Mysql(DatabaseAddress address, std::string_view lock_name)
      : address_(std::move(address)),
        lock_name_(to_hex(sha256(address_.database + std::string(lock_name)))) {}

  bool begin(Access access) override {
    writing_ = access != Access::Read;
    if (!connection_ || !run("START TRANSACTION")) connect();
    if (access <= Access::Swap) return true;
    holds_lock_ =
        execute(format_text("SELECT GET_LOCK(?, {})", kLockSeconds), {lock_name_})[0][0] == "1";
    if (holds_lock_) return true;
    rollback();
    fail(ErrorKind::Io, "MySQL at {}: another writer holds the catalog's lock", address_.hosts);
  }

  void commit() override {
    if (run("COMMIT")) return release_lock();
    refuse(writing_ ? std::optional(ErrorKind::CommitUnknown) : std::nullopt);
  }

  void rollback() noexcept override {
    if (connection_ && !run("ROLLBACK")) connection_.reset();
    release_lock();
  }

  std::vector<Row> execute(std::string_view sql, Parameters parameters) override {
    // In hexadecimal, text is text in every SQL mode. It is cast when it meets a number.
    std::string text = with_parameters(sql, [&](size_t place) {
      return format_text("_utf8mb4 X'{}'", to_hex(parameters.begin()[place]));
    });
    // By default names would ignore letter case.
    if (sql.starts_with("CREATE TABLE")) text += " ENGINE InnoDB COLLATE utf8mb4_bin";
    if (!run(text)) refuse();
    const std::unique_ptr<MYSQL_RES, Release> result(my().mysql_store_result(connection_.get()));
    if (!result && my().mysql_errno(connection_.get()) != 0) refuse();
    std::vector<Row> rows;
    while (const auto* cells = result ? my().mysql_fetch_row(result.get()) : nullptr) {
      const unsigned long* lengths = my().mysql_fetch_lengths(result.get());
      Row& row = rows.emplace_back(my().mysql_num_fields(result.get()));
      for (size_t i = 0; i < row.size(); ++i) {
        if (cells[i] != nullptr) row[i].assign(cells[i], lengths[i]);
      }
    }
    return rows;
  }

  std::vector<std::string> columns_of(std::string_view table) override {
    std::vector<std::string> names;
    for (const Row& row : execute("SELECT column_name FROM information_schema.columns "
                                  "WHERE table_schema = DATABASE() AND table_name = ?",
                                  {table})) {
      names.push_back(to_lower(row[0]));
    }
    return names;
  }

  bool is_file() const override { return false; }
  std::string_view row_lock() const override { return writing_ ? " FOR UPDATE" : ""; }

 private:
  struct Release {
    void operator()(MYSQL* connection) const { my().mysql_close(connection); }
    void operator()(MYSQL_RES* result) const { my().mysql_free_result(result); }
  };

  // Without autocommit a transaction is always open, even after DDL has ended one.
  void connect() {
    connection_.reset(my().mysql_init(nullptr));
    if (!connection_) throw std::bad_alloc();
    set_options();
    const auto [host, port] = split_host(address_.hosts);
    const std::string user = text_property(address_.settings, "user");
    const std::string password = text_property(address_.settings, "password");
    const bool is_ready =
        my().mysql_real_connect(connection_.get(), host.c_str(), user.c_str(), password.c_str(),
                                address_.database.c_str(), parse_integer(port).value_or(3306),
                                nullptr, 0) != nullptr &&
        run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED") &&
        run(format_text("SET autocommit = 0, sql_mode = 'STRICT_ALL_TABLES', wait_timeout = {0}, "
                        "innodb_lock_wait_timeout = {0}",
                        kLockSeconds));
    if (is_ready) return;
    const std::unique_ptr<MYSQL, Release> failed = std::move(connection_);
    throw Error(kind_of_code(my().mysql_errno(failed.get())),
                format_text("cannot connect to MySQL at {}: {}", address_.hosts,
                            excerpt_of(my().mysql_error(failed.get()))),
                {.hint = "Check the catalog's uri, jdbc.user and jdbc.password."});
  }

  void set_options() {
    const auto set = [&](mysql_option option, const void* value) {
      my().mysql_options(connection_.get(), option, value);
    };
    const unsigned connect_seconds = 10;
    const unsigned reply_seconds = 2 * kLockSeconds;
    const unsigned protocol = MYSQL_PROTOCOL_TCP;
    const unsigned no = 0;
    set(MYSQL_OPT_CONNECT_TIMEOUT, &connect_seconds);
    set(MYSQL_OPT_READ_TIMEOUT, &reply_seconds);
    set(MYSQL_OPT_WRITE_TIMEOUT, &reply_seconds);
    set(MYSQL_OPT_PROTOCOL, &protocol);
    set(MYSQL_OPT_LOCAL_INFILE, &no);
    set(MYSQL_SET_CHARSET_NAME, "utf8mb4");

    // The connector insists on TLS only where it also checks the certificate.
    const std::string mode = to_lower(text_property(address_.settings, "sslmode", "preferred"));
    const std::string roots = text_property(address_.settings, "ssl_ca");
    const auto verifies = static_cast<my_bool>(
        (mode != "preferred" && !mode.starts_with("disable")) || !roots.empty() ||
        boolean_property(address_.settings, "requiressl", false));
    const auto tries = static_cast<my_bool>(!mode.starts_with("disable"));
    set(MYSQL_OPT_SSL_ENFORCE, &tries);
    set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
    if (!roots.empty()) set(MYSQL_OPT_SSL_CA, roots.c_str());
  }

  bool run(std::string_view statement) {
    return my().mysql_real_query(connection_.get(), statement.data(), statement.size()) == 0;
  }

  void release_lock() noexcept {
    if (!std::exchange(holds_lock_, false) || !connection_) return;
    if (!run("DO RELEASE_ALL_LOCKS()")) connection_.reset();
  }

  [[noreturn]] void refuse(std::optional<ErrorKind> kind = std::nullopt) const {
    fail(kind.value_or(kind_of_code(my().mysql_errno(connection_.get()))), "MySQL at {}: {}",
         address_.hosts, excerpt_of(my().mysql_error(connection_.get())));
  }

  DatabaseAddress address_;
  // Such locks are the whole server's, and their names have 64 characters at most.
  std::string lock_name_;
  std::unique_ptr<MYSQL, Release> connection_;
  bool writing_ = false;
  bool holds_lock_ = false;
};

}  // namespace

std::unique_ptr<Database> open_mysql(DatabaseAddress address, std::string_view lock_name) {
  return std::make_unique<Mysql>(std::move(address), lock_name);
}

}  // namespace bergy
