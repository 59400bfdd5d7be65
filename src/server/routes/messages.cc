#include "server/routes/messages.h"

#include <algorithm>

#include "base/error.h"
#include "io/location.h"
#include "server/refusal.h"

namespace bergy::server {
namespace {

constexpr char kSeparator = '\x1f';
constexpr int64_t kDefaultPageSize = 1000;
// What is made has to fit in a URL, or it could never be loaded or dropped.
constexpr size_t kMaxNameBytes = 4096;
constexpr size_t kMaxLevels = 100;
// Applying one may take a pass over all that came before it.
constexpr int64_t kMaxUpdates = 20'000;

Namespace within_limits(Namespace levels) {
  if (levels.size() > kMaxLevels || join(levels, ".").size() > kMaxNameBytes) {
    fail(ErrorKind::InvalidArgument, "a namespace may have at most {} levels and {} bytes",
         kMaxLevels, kMaxNameBytes);
  }
  return levels;
}

std::string read_name(const Json& json) {
  std::string name = json.text();
  if (name.empty() || name.contains('\0')) json.refuse("a name that is not empty and has no NUL");
  if (name.size() > kMaxNameBytes) json.refuse(format_text("at most {} bytes long", kMaxNameBytes));
  return name;
}

// No URL could name a level that holds the separator.
std::string read_level(const Json& json) {
  if (json.view().contains(kSeparator)) json.refuse("free of the unit separator, 0x1F");
  return read_name(json);
}

}  // namespace

Namespace split_namespace(std::string_view text) {
  return text.empty() ? Namespace() : within_limits(split(text, kSeparator));
}

Namespace read_namespace(const Json& json) { return within_limits(json.map(read_level)); }

Identifier read_identifier(const Json& json) {
  return {read_namespace(json["namespace"]), read_name(json["name"])};
}

Identifier named_in_body(const Call& call) {
  return {call.name.levels, read_name((*call.body)["name"])};
}

const Json& listed_updates(const Json& commit) {
  // Java has sent one removal for each snapshot that expires.
  const auto is_counted = [](const Json& update) {
    return !to_lower(update["action"].view()).starts_with("remove-");
  };
  const Json& updates = commit["updates"];
  if (std::ranges::count_if(updates.items(), is_counted) > kMaxUpdates) {
    fail(ErrorKind::InvalidArgument, "a commit may have at most {} updates beside removals",
         kMaxUpdates);
  }
  return updates;
}

std::string read_metadata_location(const Call& call) {
  const Json& location = (*call.body)["metadata-location"];
  check_location(location.view());
  return absolute_location(location.view());
}

Namespace listed_parent(const Call& call) {
  return split_namespace(text_property(call.query, "parent"));
}

void check_same_identifier(const Call& call) {
  const std::optional<Identifier> given = call.body->optional("identifier", read_identifier);
  if (given && *given != call.name) {
    fail(ErrorKind::InvalidArgument, "the body names '{}', and the path '{}'", to_string(*given),
         to_string(call.name));
  }
}

Response object_response(const std::function<void(JsonWriter&)>& write_members) {
  JsonWriter out;
  out.object([&] { write_members(out); });
  return json_response(out.finish());
}

Response listing(const Call& call, std::string_view member, std::vector<std::string> names,
                 const std::function<void(JsonWriter&, const std::string&)>& write_item) {
  const int64_t size = integer_property(call.query, "pageSize", kDefaultPageSize);
  if (size < 1) fail(ErrorKind::InvalidArgument, "pageSize must be 1 or more");
  bool has_more = false;
  if (call.query.contains("pageToken")) {
    const std::optional<std::string> last = from_hex(text_property(call.query, "pageToken"));
    if (!last) fail(ErrorKind::InvalidArgument, "this server did not give that pageToken");
    names.erase(names.begin(), std::ranges::upper_bound(names, *last));
    has_more = std::ssize(names) > size;
    if (has_more) names.resize(size);
  }
  return object_response([&](JsonWriter& out) {
    out.key(member).array(names, write_item);
    out.key("next-page-token");
    has_more ? out.value(to_hex(names.back())) : out.raw("null");
  });
}

}  // namespace bergy::server
