#pragma once

#include <string>
#include <vector>

#include "format/snapshot.h"

namespace bergy {

// A branch or a tag of a whole catalog, as Nessie has them.
struct CatalogRef {
  std::string name;
  RefKind kind = RefKind::Branch;
  std::string hash;
};

// What such a catalog offers. A ref is named "NAME" or "NAME@HASH"; empty means the one in use.
class CatalogRefs {
 public:
  virtual ~CatalogRefs() = default;

  // Sorted by name.
  virtual std::vector<CatalogRef> list_refs() = 0;
  virtual CatalogRef create_ref(const std::string& name, RefKind kind, const std::string& from) = 0;
  virtual void drop_ref(const std::string& name, RefKind kind) = 0;
  // Gives `into` as it is afterwards. Throws `Conflict` if both have changed one table.
  virtual CatalogRef merge(const std::string& from, const std::string& into) = 0;
};

}  // namespace bergy
