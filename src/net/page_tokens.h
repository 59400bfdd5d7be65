#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "base/error.h"

namespace bergy {

// The tokens that one listing has followed. A service that repeats one would be asked for ever.
class PageTokens {
 public:
  explicit PageTokens(std::string_view listed) : listed_(listed) {}

  void follow(const std::string& token) {
    if (!seen_.insert(token).second) {
      fail(ErrorKind::Io, "the listing of {} goes round in a circle", listed_);
    }
  }

 private:
  std::string listed_;
  std::unordered_set<std::string> seen_;
};

}  // namespace bergy
