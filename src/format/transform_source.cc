#include "format/transform_source.h"

#include "base/error.h"
#include "format/field_tree.h"

namespace bergy {

void validate_source(const Schema& schema, int32_t source_id, const Transform& transform,
                     std::string_view action) {
  const std::vector<const Field*> chain = schema.ancestry(source_id);
  if (chain.empty()) {
    fail(ErrorKind::InvalidArgument, "Cannot {} by field {}: the schema has no such column", action,
         source_id);
  }
  if (is_repeated(chain)) {
    fail(ErrorKind::InvalidArgument, "Cannot {} by '{}': it is inside a list or a map", action,
         schema.name_of(source_id));
  }
  const Type& type = chain.back()->type;
  if (type.is_nested() || !transform.accepts(type)) {
    fail(ErrorKind::InvalidArgument, "Cannot {} by '{}': {} does not apply to type {}", action,
         schema.name_of(source_id), to_string(transform), to_string(type));
  }
}

}  // namespace bergy
