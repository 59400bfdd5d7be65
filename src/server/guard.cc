#include "server/guard.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace bergy::server {
namespace {

constexpr std::array<std::string_view, 6> kPrivileges = {"use",  "use",   "see",
                                                         "read", "write", "manage"};
constexpr std::array<std::string_view, 4> kKinds = {"catalog", "namespace", "table", "view"};

}  // namespace

std::string_view to_string(Privilege privilege) {
  return kPrivileges.at(static_cast<size_t>(privilege));
}

Privilege parse_privilege(std::string_view name) {
  for (const Privilege privilege : {Privilege::Read, Privilege::Write, Privilege::Manage}) {
    if (equals_ignoring_case(name, to_string(privilege))) return privilege;
  }
  fail(ErrorKind::Usage, "a privilege is read, write or manage, not '{}'", name);
}

std::string_view to_string(Object::Kind kind) { return kKinds.at(static_cast<size_t>(kind)); }

std::string name_of(const Object& object) {
  return object.is_entry() ? to_string(object.name) : to_dotted_name(object.name.levels);
}

std::string to_string(const Object& object) {
  return std::string(trim(format_text("{} {}", to_string(object.kind), name_of(object))));
}

Object parse_object(std::string_view kind, std::string_view name) {
  const auto* known = std::ranges::find(kKinds, to_lower(kind));
  if (known == kKinds.end()) {
    fail(ErrorKind::Usage, "a grant is on a catalog, namespace, table or view, not a '{}'", kind);
  }
  Object object{static_cast<Object::Kind>(known - kKinds.begin())};
  if (name.empty() != (object.kind == Object::Kind::Catalog)) {
    fail(ErrorKind::Usage, "a {} takes {} name", *known, name.empty() ? "a" : "no");
  }
  if (object.kind == Object::Kind::Namespace) object.name.levels = parse_dotted_name(name);
  if (object.is_entry()) object.name = name;
  return object;
}

}  // namespace bergy::server
