#pragma once

#include <cstddef>
#include <vector>

#include "format/identifier.h"

namespace bergy::sql {

// The views that a statement is in the middle of expanding.
class ViewTrail {
 public:
  // The view is on the trail while this lives.
  class Step {
   public:
    // Throws for a view that depends on itself, or on too many others.
    Step(ViewTrail& trail, const Identifier& view);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { trail_.outermost_first_.pop_back(); }

   private:
    ViewTrail& trail_;
  };

  bool empty() const { return outermost_first_.empty(); }

 private:
  std::vector<Identifier> outermost_first_;
  size_t uses_ = 0;  // Within the outermost.
};

}  // namespace bergy::sql
