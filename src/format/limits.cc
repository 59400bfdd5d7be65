#include "format/limits.h"

#include <span>

namespace bergy {
namespace {

void check_fields(ErrorKind kind, std::span<const Field> fields, size_t prefix_bytes,
                  size_t& columns) {
  columns += fields.size();
  if (columns > kMaxColumns) fail(kind, "a schema may have at most {} columns", kMaxColumns);
  for (const Field& field : fields) {
    const size_t name_bytes = prefix_bytes + field.name.size();
    if (name_bytes > kMaxDottedNameBytes) {
      fail(kind, "a column's name, with those around it, may have at most {} bytes",
           kMaxDottedNameBytes);
    }
    if (field.type.kind == TypeKind::Fixed && field.type.length > kMaxFixedBytes) {
      fail(kind, "the column '{}' may be fixed at {} bytes at most; binary has no such limit",
           field.name, kMaxFixedBytes);
    }
    check_fields(kind, field.type.fields, name_bytes + 1, columns);
  }
}

}  // namespace

void check_limits(ErrorKind kind, const Schema& schema) {
  size_t columns = 0;
  check_fields(kind, schema.fields, 0, columns);
  check_key_fields(kind, "a schema's identifier", schema.identifier_field_ids.size());
}

void check_key_fields(ErrorKind kind, std::string_view what, size_t count) {
  if (count > kMaxKeyFields) fail(kind, "{} may have at most {} fields", what, kMaxKeyFields);
}

}  // namespace bergy
