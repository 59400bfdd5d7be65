#include "format/view_update.h"

#include <algorithm>
#include <limits>
#include <set>

#include "base/error.h"
#include "format/fresh_id.h"

namespace bergy {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::InvalidArgument;
constexpr std::string_view kHistorySize = "version.history.num-entries";
constexpr std::string_view kMayDropDialect = "replace.drop-dialect.allowed";

std::multiset<std::string> dialects_of(const ViewVersion& version) {
  std::multiset<std::string> dialects;
  for (const ViewRepresentation& representation : version.representations) {
    if (representation.type == "sql") dialects.insert(to_lower(representation.dialect));
  }
  return dialects;
}

// The id of `item`'s equal among `items`, else the one that it gets as it joins them: its own, or
// the next free one above that.
template <typename Item>
int32_t add_or_reuse(std::vector<Item>& items, Item item, bool (*same)(Item, const Item&)) {
  for (const Item& existing : items) {
    if (same(item, existing)) return existing.id;
  }
  item.id = fresh_id(items, item.id);
  return items.emplace_back(std::move(item)).id;
}

bool same_schema(Schema schema, const Schema& other) {
  schema.id = other.id;
  return schema == other;
}

bool same_version(ViewVersion version, const ViewVersion& other) {
  version.id = other.id;
  version.timestamp_ms = other.timestamp_ms;
  return version == other;
}

class Draft {
 public:
  Draft(const ViewMetadata* base, int64_t now_ms)
      : base_(base), view_(base != nullptr ? *base : ViewMetadata()), now_ms_(now_ms) {}

  void operator()(const update::AssignUuid& update) {
    if (!view_.uuid.empty() && !equals_ignoring_case(view_.uuid, update.uuid)) {
      fail(kInvalid, "a view's UUID cannot change");
    }
    view_.uuid = update.uuid;
  }

  void operator()(const update::UpgradeFormatVersion& update) const {
    if (update.format_version == 1) return;
    fail(kInvalid, "views have only format version 1, not {}", update.format_version);
  }

  void operator()(const update::AddSchema& update) {
    validate(update.schema, kLatestFormatVersion);
    Schema schema = update.schema;
    schema.id = 0;
    last_schema_ = add_or_reuse(view_.schemas, std::move(schema), same_schema);
  }

  void operator()(const update::SetLocation& update) { view_.location = update.location; }

  void operator()(const update::SetProperties& update) {
    for (const auto& [key, value] : update.properties) view_.properties[key] = value;
  }

  void operator()(const update::RemoveProperties& update) {
    for (const std::string& key : update.keys) view_.properties.erase(key);
  }

  void operator()(const update::AddViewVersion& update) {
    ViewVersion version = update.version;
    if (version.schema_id == update::kLastAdded) version.schema_id = last_schema_;
    if (!std::ranges::contains(view_.schemas, version.schema_id, &Schema::id)) {
      fail(kInvalid, "the view has no schema {}", version.schema_id);
    }
    if (version.representations.empty()) fail(kInvalid, "a view needs a query");
    const std::multiset<std::string> dialects = dialects_of(version);
    if (const auto twice = std::ranges::adjacent_find(dialects); twice != dialects.end()) {
      // Iceberg's compatibility kit expects these words.
      fail(kInvalid, "Invalid view version: Cannot add multiple queries for dialect {}", *twice);
    }
    version.id = std::max(version.id, 0);
    const size_t known = view_.versions.size();
    last_version_ = add_or_reuse(view_.versions, std::move(version), same_version);
    if (view_.versions.size() > known) added_.insert(last_version_);
  }

  void operator()(const update::SetCurrentViewVersion& update) {
    const int32_t id = update.version_id == update::kLastAdded ? last_version_ : update.version_id;
    if (!std::ranges::contains(view_.versions, id, &ViewVersion::id)) {
      fail(kInvalid, "the view has no version {}", id);
    }
    view_.current_version_id = id;
  }

  ViewMetadata finish() && {
    const int32_t current = view_.current_version_id;
    if (view_.uuid.empty() || view_.location.empty() ||
        !std::ranges::contains(view_.versions, current, &ViewVersion::id)) {
      fail(kInvalid, "a view needs a UUID, a location and a current version");
    }
    if (base_ == nullptr || base_->current_version_id != current) {
      // A new version became current when it was made; an older one does so now.
      view_.version_log.push_back(
          {.timestamp_ms = added_.contains(current) ? view_.version().timestamp_ms : now_ms_,
           .version_id = current});
    }
    if (base_ != nullptr) check_no_dialect_is_lost();
    added_.insert(current);
    expire_versions(view_, std::ssize(added_));
    return std::move(view_);
  }

 private:
  void check_no_dialect_is_lost() const {
    if (boolean_property(view_.properties, kMayDropDialect, false)) return;
    const std::multiset<std::string> kept = dialects_of(view_.version());
    for (const std::string& dialect : dialects_of(base_->version())) {
      if (kept.contains(dialect)) continue;
      fail(kInvalid, "the view would lose its query in the dialect '{}': set {}=true to allow that",
           dialect, kMayDropDialect);
    }
  }

  const ViewMetadata* base_;
  ViewMetadata view_;
  int64_t now_ms_;
  int32_t last_schema_ = update::kLastAdded;
  int32_t last_version_ = update::kLastAdded;
  std::set<int32_t> added_;
};

}  // namespace

ViewMetadata apply_view_updates(const ViewMetadata* base, std::span<const ViewUpdate> updates,
                                int64_t now_ms) {
  Draft draft(base, now_ms);
  for (const ViewUpdate& update : updates) std::visit(draft, update);
  return std::move(draft).finish();
}

void expire_versions(ViewMetadata& view, int64_t least) {
  const int64_t limit = integer_property(view.properties, kHistorySize, 10);
  if (limit < 1) fail(ErrorKind::InvalidArgument, "'{}' must be at least 1", kHistorySize);
  std::ranges::sort(view.versions, {}, &ViewVersion::id);
  while (std::ssize(view.versions) > std::max(limit, least)) {
    const bool oldest_is_current = view.versions.front().id == view.current_version_id;
    view.versions.erase(view.versions.begin() + (oldest_is_current ? 1 : 0));
  }
  // The log may have no gaps.
  std::vector<ViewLogEntry> log;
  for (const ViewLogEntry& entry : view.version_log) {
    log.push_back(entry);
    if (!std::ranges::contains(view.versions, entry.version_id, &ViewVersion::id)) log.clear();
  }
  view.version_log = std::move(log);
}

}  // namespace bergy
