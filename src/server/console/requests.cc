#include "server/console/requests.h"

#include <algorithm>

#include "server/routes/lookup.h"
#include "server/routes/messages.h"

namespace bergy::server::console {
namespace {

constexpr int64_t kDefaultLimit = 100;
constexpr int64_t kMaxLimit = 1000;
// Each file of a page may get a reason for every test in it.
constexpr size_t kMaxFilterBytes = 4000;

}  // namespace

Window window_of(const Call& call) {
  const Window window{integer_property(call.query, "offset", 0),
                      integer_property(call.query, "limit", kDefaultLimit)};
  if (window.offset < 0) fail(ErrorKind::InvalidArgument, "offset must be 0 or more");
  if (window.limit < 1 || window.limit > kMaxLimit) {
    fail(ErrorKind::InvalidArgument, "limit must be from 1 to {}", kMaxLimit);
  }
  return window;
}

std::string_view chosen_only(const Call& call, std::initializer_list<std::string_view> choices) {
  const std::string only = text_property(call.query, "only");
  if (only.empty()) return {};
  const auto* choice = std::ranges::find(choices, only);
  if (choice != choices.end()) return *choice;
  fail(ErrorKind::InvalidArgument, "'only' must be {}, not '{}'",
       join(std::vector<std::string>(choices.begin(), choices.end()), " or "), only);
}

Namespace browsed_namespace(const Call& call) {
  return split_namespace(text_property(call.query, "namespace"));
}

int64_t parse_snapshot_id(std::string_view text) {
  if (const std::optional<int64_t> id = parse_integer(text)) return *id;
  fail(ErrorKind::InvalidArgument, "'{}' is not a snapshot's id", text);
}

Question question_of(const Call& call) {
  const LoadedTable loaded = require_table(call, call.name);
  const TableMetadata& table = *loaded.metadata;
  Question question{context_of(call, loaded), loaded.metadata_location, table.head(),
                    &table.schema()};
  if (const std::string id = text_property(call.query, "snapshot"); !id.empty()) {
    const SnapshotPtr asked = table.snapshot(parse_snapshot_id(id));
    if (asked != question.snapshot && asked->schema_id)
      question.schema = &table.schema(*asked->schema_id);
    question.snapshot = asked;
  }
  const std::string filter = text_property(call.query, "filter");
  if (trim(filter).empty()) return question;
  if (filter.size() > kMaxFilterBytes) {
    fail(ErrorKind::InvalidArgument, "a filter may have at most {} bytes here", kMaxFilterBytes);
  }
  try {
    question.filter = bind_predicate(filter, *question.schema);
  } catch (const Error& error) {
    // A column that is not found must not pass for a table that is not.
    throw Error(ErrorKind::InvalidArgument, error.message(), error.context());
  }
  return question;
}

void check_is_same_table(const TableMetadata& table, const Json& uuid) {
  if (uuid.view() == table.uuid) return;
  throw Error(ErrorKind::Conflict, "another table has taken this name since the page was drawn",
              {.hint = "Nothing was changed. Reload the page."});
}

}  // namespace bergy::server::console
