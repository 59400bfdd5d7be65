#include "format/partition_spec.h"

#include <algorithm>

#include "base/error.h"
#include "format/identifier.h"
#include "format/limits.h"
#include "format/quoting.h"
#include "format/transform_source.h"

namespace bergy {
namespace {

[[noreturn]] void refuse_term(std::string_view text) {
  throw Error(
      ErrorKind::InvalidArgument,
      format_text("'{}' is neither a column nor a transform of one", text),
      {.hint = "Use c, year(c), month(c), day(c), hour(c), bucket(16, c) or truncate(4, c)."});
}

// Spark takes the number on either side of the column.
Term parse_sized_term(std::string_view function, std::string_view arguments,
                      std::string_view text) {
  const size_t first = arguments.find(',');
  const size_t last = arguments.rfind(',');
  if (first == arguments.npos) refuse_term(text);
  std::optional<int64_t> size = parse_integer(trim(arguments.substr(0, first)));
  const std::string_view column = size ? arguments.substr(first + 1) : arguments.substr(0, last);
  if (!size) size = parse_integer(trim(arguments.substr(last + 1)));
  if (!size) refuse_term(text);
  return {parse_dotted_name(column), parse_transform(format_text("{}[{}]", function, *size))};
}

void validate_distinct(const PartitionField& a, const PartitionField& b) {
  if (a.name == b.name)
    fail(ErrorKind::InvalidArgument, "Two partition fields are named '{}'", a.name);
  if (a.field_id == b.field_id) {
    fail(ErrorKind::InvalidArgument, "Partition fields '{}' and '{}' share the id {}", a.name,
         b.name, a.field_id);
  }
  if (a.transform.kind != TransformKind::Void && a.transform == b.transform &&
      a.source_id == b.source_id && a.further_source_ids == b.further_source_ids) {
    fail(ErrorKind::InvalidArgument,
         "Partition fields '{}' and '{}' are the same transform of the same column", a.name,
         b.name);
  }
}

}  // namespace

bool PartitionSpec::is_partitioned() const {
  return std::ranges::any_of(fields, [](const PartitionField& field) {
    return field.transform.kind != TransformKind::Void;
  });
}

Term parse_term(std::string_view text) {
  text = trim(text);
  const size_t open = text.find('(');
  if (open == text.npos || !is_word(trim(text.substr(0, open))))
    return {.column = parse_dotted_name(text)};
  if (!text.ends_with(')')) refuse_term(text);
  std::string function = to_lower(trim(text.substr(0, open)));
  const std::string_view arguments = text.substr(open + 1, text.size() - open - 2);
  if (function == "bucket" || function == "truncate")
    return parse_sized_term(function, arguments, text);
  if (function == "date") function = "day";
  if (function == "date_hour") function = "hour";
  if (function.ends_with('s')) function.pop_back();
  Transform transform = parse_transform(function);
  if (transform.kind == TransformKind::Unknown) refuse_term(text);
  return {parse_dotted_name(arguments), std::move(transform)};
}

std::string to_string(const Term& term) {
  std::vector<std::string> parts;
  for (const std::string& part : term.column)
    parts.push_back(is_word(part) ? part : quote(part, '"'));
  const std::string column = join(parts, ".");
  const Transform& transform = term.transform;
  if (transform.kind == TransformKind::Identity) return column;
  if (transform.kind == TransformKind::Bucket)
    return format_text("bucket({}, {})", transform.parameter, column);
  if (transform.kind == TransformKind::Truncate)
    return format_text("truncate({}, {})", transform.parameter, column);
  return format_text("{}({})", to_string(transform), column);
}

void validate(const PartitionSpec& spec, const Schema& schema) {
  check_key_fields(ErrorKind::InvalidArgument, "a partition spec", spec.fields.size());
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    const PartitionField& field = spec.fields[i];
    if (field.name.empty()) fail(ErrorKind::InvalidArgument, "A partition field needs a name");
    for (size_t j = 0; j < i; ++j) validate_distinct(spec.fields[j], field);
    // In version 1 a dropped field stays as void, and may outlive its column.
    if (field.transform.kind == TransformKind::Void) continue;
    validate_source(schema, field.source_id, field.transform, "partition");
    for (const int32_t id : field.further_source_ids)
      validate_source(schema, id, field.transform, "partition");
  }
}

std::string partition_path(const PartitionSpec& spec, const Schema& schema,
                           const Partition& partition) {
  if (partition.size() != spec.fields.size()) {
    fail(ErrorKind::InvalidArgument, "Partition spec {} has {} fields, but the partition has {}",
         spec.id, spec.fields.size(), partition.size());
  }
  std::vector<std::string> folders;
  for (size_t i = 0; i < partition.size(); ++i) {
    const PartitionField& field = spec.fields[i];
    const Field* source = schema.find(field.source_id);
    const std::string value =
        field.transform.describe(source != nullptr ? source->type : Type(), partition[i]);
    folders.push_back(percent_encode(field.name) + '=' + percent_encode(value));
  }
  return join(folders, "/");
}

}  // namespace bergy
