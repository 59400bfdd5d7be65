#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// What statements mean, on tables that are only sets of rows.
namespace bergy::simulation {

struct Row {
  int64_t id = 0;
  // Each statement writes values of its own, so that a row tells where it came from.
  int64_t value = 0;

  auto operator<=>(const Row&) const = default;
};
using Rows = std::multiset<Row>;
using Tables = std::map<std::string, Rows>;

struct Statement {
  enum class Kind : uint8_t {
    Read,
    Delete,
    // Adds `value` to each row's.
    Increment,
    // These write a row with `value` for each id.
    Append,
    Overwrite,
    Upsert,
    // An upsert by equality deletes.
    Stream,
  };

  Kind kind = Kind::Read;
  std::string table;
  // The ids that it is about, both included.
  int64_t first_id = 0;
  int64_t last_id = 0;
  int64_t value = 0;
  // What the product gave for a read, once it has.
  std::optional<Rows> seen;

  Rows new_rows() const;
};

// Runs the statements in turn. Returns how a read's rows differ from the model's, if any do.
std::optional<std::string> run(const std::vector<Statement>& statements, Tables& tables);

// Snapshot isolation: makes in `now` the change that turned `before` into `after`. Returns a row
// that it removed and `now` no longer has, if there is one.
std::optional<Row> merge_change(const Rows& before, const Rows& after, Rows& now);

std::string describe(const Rows& rows);
std::string describe(const Statement& statement);

}  // namespace bergy::simulation
