#include "sql/view_trail.h"

#include <algorithm>

#include "base/error.h"

namespace bergy::sql {
namespace {

constexpr size_t kDeepestView = 100;
// Thirty views that each use the next one twice would expand to a billion.
constexpr size_t kMostUses = 1000;

}  // namespace

ViewTrail::Step::Step(ViewTrail& trail, const Identifier& view) : trail_(trail) {
  constexpr ErrorKind kInvalid = ErrorKind::InvalidArgument;
  std::vector<Identifier>& open = trail.outermost_first_;
  if (std::ranges::contains(open, view)) {
    fail(kInvalid, "the view '{}' would depend on itself", to_string(view));
  }
  if (open.size() >= kDeepestView)
    fail(kInvalid, "views are nested more than {} deep", kDeepestView);
  trail.uses_ = open.empty() ? 0 : trail.uses_ + 1;
  if (trail.uses_ > kMostUses) {
    fail(kInvalid, "the view '{}' uses other views more than {} times", to_string(open.front()),
         kMostUses);
  }
  open.push_back(view);
}

}  // namespace bergy::sql
