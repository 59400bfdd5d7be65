#pragma once

#include "base/properties.h"
#include "base/text.h"

namespace bergy {

// By its `type`, or without one by the scheme of its `uri`.
inline bool is_rest_catalog(const Properties& properties) {
  const std::string type = to_lower(text_property(properties, "type"));
  const std::string uri = to_lower(text_property(properties, "uri"));
  return type.empty() ? uri.starts_with("http:") || uri.starts_with("https:") : type == "rest";
}

}  // namespace bergy
