#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "expr/filter.h"
#include "manifest/table_context.h"
#include "server/call.h"

// What several of the console's routes read from a request. Each throws for what is malformed.
namespace bergy::server::console {

// The part of a list that is asked for.
struct Window {
  int64_t offset = 0;
  int64_t limit = 0;

  bool holds(int64_t place) const { return place >= offset && place - offset < limit; }

  template <typename Item>
  std::span<const Item> of(const std::vector<Item>& all) const {
    const auto rest = std::span(all).subspan(std::min(offset, std::ssize(all)));
    return rest.first(std::min(limit, std::ssize(rest)));
  }
};
Window window_of(const Call& call);

// The query's `only`, which is one of `choices` or empty.
std::string_view chosen_only(const Call& call, std::initializer_list<std::string_view> choices);
Namespace browsed_namespace(const Call& call);
int64_t parse_snapshot_id(std::string_view text);

// The path's table, with the query's `snapshot` and `filter`.
struct Question {
  TableContext table;
  std::string metadata_location;
  SnapshotPtr snapshot;  // Null for a table without rows.
  // The current one for the current snapshot, else the snapshot's own.
  const Schema* schema = nullptr;
  std::optional<Filter> filter;
};
Question question_of(const Call& call);

// Throws `Conflict` unless `uuid` is that of the table.
void check_is_same_table(const TableMetadata& table, const Json& uuid);

}  // namespace bergy::server::console
