#pragma once

#include <map>
#include <string>

#include "server/guard.h"

namespace bergy::server {

// What one principal's roles add up to. A grant reaches everything in its object. Tables and views
// share one set of names, and engines try a name as both, so a grant on either covers the other.
class Rights {
 public:
  void add(const Object& object, Privilege privilege);
  bool allow(const Need& need) const;

 private:
  Privilege highest_on(const Object& object) const;
  bool has_grant_in(const Namespace& levels) const;

  // The catalog is the namespace without levels.
  std::map<Namespace, Privilege> namespaces_;
  std::map<Identifier, Privilege> entries_;
};

}  // namespace bergy::server
