// Opens up the filters that DuckDB and pyarrow push down, whose parts pyarrow keeps to itself.

#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/compute/api_scalar.h>
#include <arrow/compute/expression.h>

#include "binding.h"
#include "data/arrow_status.h"
#include "data/arrow_types.h"

namespace bergy::python {
namespace {

nb::object show_values(const std::shared_ptr<arrow::Array>& values) {
  const auto schema = arrow::schema({arrow::field("value", values->type())});
  return show(Rows::of(arrow::RecordBatch::Make(schema, values->length(), {values})));
}

void add_names(const arrow::FieldRef& field, std::vector<std::optional<std::string>>& names) {
  if (const auto* steps = field.nested_refs()) {
    for (const arrow::FieldRef& step : *steps) add_names(step, names);
  } else {
    names.push_back(field.IsName() ? std::optional(*field.name()) : std::nullopt);
  }
}

// What a call's options hold that bears on which rows pass, or their text if they are of no use.
nb::object show_options(const arrow::compute::Expression::Call& call) {
  using namespace arrow::compute;
  if (!call.options) return nb::none();
  if (call.function_name == "is_null") {
    return show(static_cast<const NullOptions&>(*call.options).nan_is_null);
  }
  if (call.function_name == "is_in") {
    const arrow::Datum& set = static_cast<const SetLookupOptions&>(*call.options).value_set;
    if (set.is_array()) return show_values(set.make_array());
  }
  return show(call.options->ToString());
}

// A name, its operands and a detail. "field" has its path as the detail, and "literal" its value.
nb::object show_expression(const arrow::compute::Expression& expression) {
  nb::list operands;
  if (const arrow::FieldRef* field = expression.field_ref()) {
    std::vector<std::optional<std::string>> names;
    add_names(*field, names);
    return nb::make_tuple("field", operands, show(names));
  }
  if (const arrow::Datum* literal = expression.literal()) {
    return nb::make_tuple(
        "literal", operands,
        show_values(value_or_throw(arrow::MakeArrayFromScalar(*literal->scalar(), 1))));
  }
  const auto& call = *expression.call();
  for (const auto& operand : call.arguments) operands.append(show_expression(operand));
  return nb::make_tuple(show(call.function_name), operands, show_options(call));
}

}  // namespace

void bind_arrow_filters(nb::module_& module) {
  module.def("open_arrow_filter", [](const nb::bytes& serialised) {
    initialise_arrow();
    const auto buffer = arrow::Buffer::FromString({serialised.c_str(), serialised.size()});
    return show_expression(
        value_or_throw(arrow::compute::Deserialize(buffer), ErrorKind::Unsupported));
  });
}

}  // namespace bergy::python
