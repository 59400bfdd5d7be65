#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bergy {

// One connection to a SQL database, used by one thread at a time. Statements run inside a
// transaction and mark parameters with `?`. A failure throws `Conflict` if a rival caused it.
class Database {
 public:
  enum class Access : uint8_t {
    Read,
    // Changes only rows that it has read with `row_lock`.
    Swap,
    // Takes turns with other such writers, so what it reads stays true until it commits.
    Write,
    // As `Write`, making the database if there is none.
    Create,
  };
  using Parameters = std::initializer_list<std::string_view>;
  // NULL is read as empty text.
  using Row = std::vector<std::string>;

  virtual ~Database() = default;

  // False, with nothing begun, when the database does not exist.
  virtual bool begin(Access access) = 0;
  // Durable on return. Throws `CommitUnknown` when it cannot tell whether a write took effect.
  virtual void commit() = 0;
  virtual void rollback() noexcept = 0;

  virtual std::vector<Row> execute(std::string_view sql, Parameters parameters) = 0;
  // In lower case. None when there is no such table.
  virtual std::vector<std::string> columns_of(std::string_view table) = 0;

  // Whether it is a file, which may be deleted and made anew.
  virtual bool is_file() const { return true; }
  // What ends a query whose rows must stay as they are until the transaction does.
  virtual std::string_view row_lock() const { return ""; }

  // A number that differs from the last one if anyone has committed since. Nothing where asking is
  // no cheaper than a query. Called outside a transaction.
  virtual std::optional<int64_t> change_mark() { return std::nullopt; }
};

}  // namespace bergy
