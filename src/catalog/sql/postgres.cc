#include <libpq-fe.h>

#include "catalog/sql/open_database.h"
#include "catalog/sql/shared_library.h"
#include "net/message.h"

namespace bergy {
namespace {

struct Libpq {
  SharedLibrary library{"libpq.so.5"};
  BERGY_IMPORT(PQclear);
  BERGY_IMPORT(PQconnectdbParams);
  BERGY_IMPORT(PQerrorMessage);
  BERGY_IMPORT(PQexec);
  BERGY_IMPORT(PQexecParams);
  BERGY_IMPORT(PQfinish);
  BERGY_IMPORT(PQgetvalue);
  BERGY_IMPORT(PQnfields);
  BERGY_IMPORT(PQntuples);
  BERGY_IMPORT(PQresultErrorField);
  BERGY_IMPORT(PQresultStatus);
  BERGY_IMPORT(PQsetNoticeProcessor);
  BERGY_IMPORT(PQstatus);
};

const Libpq& pq() {
  static const Libpq kFunctions;
  return kFunctions;
}

// Of the settings that JDBC and libpq know, only libpq's may reach it.
Properties libpq_settings(const DatabaseAddress& address) {
  std::vector<std::string> hosts;
  std::vector<std::string> ports;
  for (const std::string& one : split(address.hosts, ',')) {
    std::tie(hosts.emplace_back(), ports.emplace_back()) = split_host(one);
  }
  Properties settings{{"host", join(hosts, ",")},   {"port", join(ports, ",")},
                      {"dbname", address.database}, {"connect_timeout", "10"},
                      {"keepalives_idle", "30"},    {"tcp_user_timeout", "120000"},
                      {"client_encoding", "UTF8"},  {"fallback_application_name", "bergy"}};
  if (boolean_property(address.settings, "ssl", false)) settings["sslmode"] = "verify-full";
  for (const char* key : {"user", "password", "passfile", "host", "port", "options", "sslmode",
                          "sslrootcert", "sslcert", "sslkey", "sslpassword", "channel_binding",
                          "connect_timeout", "target_session_attrs", "application_name"}) {
    if (address.settings.contains(key)) settings[key] = address.settings.at(key);
  }
  return settings;
}

ErrorKind kind_of_state(std::string_view state) {
  // A rival took the key first, or each waited for the other.
  if (state == "23505" || state.starts_with("40")) return ErrorKind::Conflict;
  if (state.starts_with("22")) return ErrorKind::InvalidArgument;
  return state == "42501" ? ErrorKind::Forbidden : ErrorKind::Io;
}

class Postgres final : public Database {
 public:
  Postgres(DatabaseAddress address, std::string_view lock_name)
      : address_(std::move(address)), lock_name_(lock_name) {}

  bool begin(Access access) override {
    writing_ = access != Access::Read;
    // A commit is durable whatever the server's default.
    const std::string start =
        writing_ ? format_text(
                       "BEGIN ISOLATION LEVEL READ COMMITTED; "
                       "SET LOCAL synchronous_commit = on; SET LOCAL lock_timeout = '{0}s'; "
                       "SET LOCAL idle_in_transaction_session_timeout = '{0}s'",
                       kLockSeconds)
                 : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
    if (!connection_ || !succeeded(run(start))) {
      connect();
      check(run(start));
    }
    try {
      const std::string schema = text_property(address_.settings, "currentschema");
      if (!schema.empty()) execute("SELECT set_config('search_path', ?, true)", {schema});
      if (access > Access::Swap) execute("SELECT pg_advisory_xact_lock(hashtext(?))", {lock_name_});
    } catch (const Error&) {
      rollback();
      throw;
    }
    return true;
  }

  void commit() override {
    const Result result = run("COMMIT");
    if (succeeded(result)) return;
    const bool is_lost = pq().PQstatus(connection_.get()) != CONNECTION_OK;
    refuse(result.get(),
           is_lost && writing_ ? std::optional(ErrorKind::CommitUnknown) : std::nullopt);
  }

  void rollback() noexcept override {
    if (connection_ && !succeeded(run("ROLLBACK"))) connection_.reset();
  }

  std::vector<Row> execute(std::string_view sql, Parameters parameters) override {
    const std::vector<std::string> texts(parameters.begin(), parameters.end());
    std::vector<const char*> values;
    for (const std::string& text : texts) {
      if (text.contains('\0')) fail(ErrorKind::InvalidArgument, "PostgreSQL cannot hold a NUL");
      values.push_back(text.c_str());
    }
    const std::string numbered =
        with_parameters(sql, [](size_t place) { return format_text("${}", place + 1); });
    const Result result(pq().PQexecParams(connection_.get(), numbered.c_str(),
                                          static_cast<int>(values.size()), nullptr, values.data(),
                                          nullptr, nullptr, 0));
    check(result);
    std::vector<Row> rows(pq().PQntuples(result.get()));
    for (int row = 0; row < std::ssize(rows); ++row) {
      for (int column = 0; column < pq().PQnfields(result.get()); ++column) {
        rows[row].emplace_back(pq().PQgetvalue(result.get(), row, column));
      }
    }
    return rows;
  }

  std::vector<std::string> columns_of(std::string_view table) override {
    std::vector<std::string> names;
    for (const Row& row :
         execute("SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) "
                 "AND attnum > 0 AND NOT attisdropped",
                 {table})) {
      names.push_back(to_lower(row[0]));
    }
    return names;
  }

  bool is_file() const override { return false; }
  std::string_view row_lock() const override { return writing_ ? " FOR UPDATE" : ""; }

 private:
  struct Release {
    void operator()(PGconn* connection) const { pq().PQfinish(connection); }
    void operator()(PGresult* result) const { pq().PQclear(result); }
  };
  using Result = std::unique_ptr<PGresult, Release>;

  void connect() {
    const Properties settings = libpq_settings(address_);
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, value] : settings) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
    keys.push_back(nullptr);
    connection_.reset(pq().PQconnectdbParams(keys.data(), values.data(), 0));
    if (pq().PQstatus(connection_.get()) == CONNECTION_OK) {
      pq().PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
      return;
    }
    const std::string why = excerpt_of(pq().PQerrorMessage(connection_.get()));
    connection_.reset();
    throw Error(why.contains("password") ? ErrorKind::Unauthenticated : ErrorKind::Io,
                format_text("cannot connect to PostgreSQL at {}: {}", address_.hosts, why),
                {.hint = "Check the catalog's uri, jdbc.user and jdbc.password."});
  }

  Result run(const std::string& statements) const {
    return Result(pq().PQexec(connection_.get(), statements.c_str()));
  }

  static bool succeeded(const Result& result) {
    const ExecStatusType status = pq().PQresultStatus(result.get());
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
  }

  void check(const Result& result) const {
    if (!succeeded(result)) refuse(result.get(), std::nullopt);
  }

  // Only the primary message: the details repeat values.
  [[noreturn]] void refuse(const PGresult* result, std::optional<ErrorKind> kind) const {
    const char* state = pq().PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char* message = pq().PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    fail(kind.value_or(kind_of_state(state != nullptr ? state : "")), "PostgreSQL at {}: {}",
         address_.hosts,
         excerpt_of(message != nullptr ? message : pq().PQerrorMessage(connection_.get())));
  }

  DatabaseAddress address_;
  std::string lock_name_;
  std::unique_ptr<PGconn, Release> connection_;
  bool writing_ = false;
};

}  // namespace

std::unique_ptr<Database> open_postgres(DatabaseAddress address, std::string_view lock_name) {
  return std::make_unique<Postgres>(std::move(address), lock_name);
}

}  // namespace bergy
