#include "expr/one_of.h"

namespace bergy {

Filter one_of(int32_t field_id, const Type& type, const std::set<Value>& values) {
  std::vector<Filter> tests;
  Filter::Test in{.field_id = field_id, .type = type, .op = Op::In};
  for (const Value& value : values) {
    // A filter tells neither NaNs nor the two zeros apart as a partition does.
    if (std::holds_alternative<double>(value) || type.kind == TypeKind::Unknown) return {};
    if (value.is_null()) {
      tests.push_back({Filter::Test{.field_id = field_id, .type = type, .op = Op::IsNull}});
    } else {
      in.values.push_back(value);
    }
  }
  if (!in.values.empty()) tests.push_back({std::move(in)});
  return any_of(std::move(tests));
}

}  // namespace bergy
