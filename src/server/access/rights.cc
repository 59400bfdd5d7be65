#include "server/access/rights.h"

#include <algorithm>

namespace bergy::server {
namespace {

bool lies_in(const Namespace& inner, const Namespace& outer) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace

void Rights::add(const Object& object, Privilege privilege) {
  Privilege& held = object.is_entry() ? entries_[object.name] : namespaces_[object.name.levels];
  held = std::max(held, privilege);
}

bool Rights::allow(const Need& need) const {
  if (highest_on(need.object) >= need.privilege) return true;
  return need.privilege == Privilege::See && !need.object.is_entry() &&
         has_grant_in(need.object.name.levels);
}

Privilege Rights::highest_on(const Object& object) const {
  Privilege highest = Privilege::SignedIn;
  const auto consider = [&](const auto& grants, const auto& key) {
    const auto grant = grants.find(key);
    if (grant != grants.end()) highest = std::max(highest, grant->second);
  };
  if (object.is_entry()) consider(entries_, object.name);
  for (Namespace levels = object.name.levels;; levels.pop_back()) {
    consider(namespaces_, levels);
    if (levels.empty()) return highest;
  }
}

// What lies in a namespace sorts right after it.
bool Rights::has_grant_in(const Namespace& levels) const {
  const auto inner = namespaces_.lower_bound(levels);
  if (inner != namespaces_.end() && lies_in(inner->first, levels)) return true;
  const auto entry = entries_.lower_bound({levels, ""});
  return entry != entries_.end() && lies_in(entry->first.levels, levels);
}

}  // namespace bergy::server
