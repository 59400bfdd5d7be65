#include "ingest/inference.h"

#include "data/arrow_types.h"
#include "format/decimal.h"
#include "format/table_metadata.h"
#include "ingest/names.h"
#include "ingest/values/number.h"

namespace bergy::ingest {
namespace {

// Objects with more keys than this are keyed by data.
constexpr size_t kMostStructFields = 200;

bool are_codes(const NumberProfile& numbers) {
  if ((numbers.traits & Number::LeadingZero) != 0 || numbers.id_like == numbers.count) return true;
  return (numbers.traits & Number::CodeLike) != 0 &&
         (numbers.traits & (Number::Fraction | Number::Minus)) == 0;
}

std::optional<Type> number_type(const Profile& profile) {
  const NumberProfile& numbers = profile.numbers.front();
  if (numbers.count + profile.infinities < profile.values || profile.json_strings > 0) return {};
  if (numbers.count == 0) {
    return profile.json_numbers > 0 ? std::optional(Type{TypeKind::Double}) : std::nullopt;
  }
  if (are_codes(numbers)) return {};
  const bool is_whole = (numbers.traits & Number::Fraction) == 0;
  const bool has_specials = profile.has_nan || profile.infinities > 0;
  if (is_whole && numbers.fits_long && !has_specials) return Type{TypeKind::Long};
  // A long run of digits in CSV is an identifier.
  if (is_whole && !numbers.fits_long && profile.json_numbers == 0) return {};
  if (numbers.fits_double && (!is_whole || has_specials)) return Type{TypeKind::Double};
  if (has_specials || numbers.whole_digits + numbers.scale > kMaxDecimalPrecision) return {};
  return decimal_type(kMaxDecimalPrecision, numbers.scale);
}

// The value that keeps a column from being numbers or dates, if most of it is.
std::string obstacle_of(const Profile& profile) {
  const int64_t numbers = profile.values - profile.not_numbers.count - profile.infinities;
  if (2 * profile.moments.count >= profile.values) return profile.not_moments.first;
  if (2 * numbers < profile.values || profile.json_strings == profile.values) return "";
  if (profile.not_numbers) return profile.not_numbers.first;
  if (profile.numbers.front().count == numbers) return profile.code_like.first;
  const auto& [point, comma] = profile.only_with;
  return (!comma || (point && point.count < comma.count) ? point : comma).first;
}

Type infer_object_type(const Profile& profile, const std::string& name,
                       const Inference& inference) {
  if (!profile.members.empty() || profile.fields.size() > kMostStructFields ||
      profile.find_field("") != nullptr) {
    return map_type({TypeKind::String}, infer_type(profile.all_members(), name, inference));
  }
  // A struct without fields cannot be stored.
  if (profile.fields.empty()) return {TypeKind::String};
  std::vector<Field> fields;
  for (const Profile& field : profile.fields) {
    fields.push_back(
        {.name = field.name, .type = infer_type(field, name + "." + field.name, inference)});
  }
  return struct_type(std::move(fields));
}

// Later files may have nulls where this one cannot.
Type for_version(Type type, int format_version) {
  if (type.kind == TypeKind::Unknown) return {TypeKind::String};
  if (format_version < 3 && type.kind == TypeKind::TimestampNs) return {TypeKind::Timestamp};
  if (format_version < 3 && type.kind == TypeKind::TimestampTzNs) return {TypeKind::TimestampTz};
  for (Field& field : type.fields) {
    field.id = 0;
    field.required = type.kind == TypeKind::Map && &field == &type.fields.front();
    field.type = for_version(std::move(field.type), format_version);
  }
  return type;
}

}  // namespace

Type infer_moment_type(const MomentProfile& moments, const Inference& inference) {
  if (!moments.has_time) return {TypeKind::Date};
  const bool is_instant = moments.has_offset || inference.has_timezone;
  if (moments.has_nanos && inference.format_version >= 3) {
    return {is_instant ? TypeKind::TimestampTzNs : TypeKind::TimestampNs};
  }
  return {is_instant ? TypeKind::TimestampTz : TypeKind::Timestamp};
}

Type infer_type(const Profile& profile, const std::string& name, const Inference& inference) {
  if (auto type = number_type(profile)) return std::move(*type);
  if (profile.values == 0) return {TypeKind::String};
  if (profile.booleans == profile.values) return {TypeKind::Boolean};
  if (profile.moments.count == profile.values) return infer_moment_type(profile.moments, inference);
  if (profile.objects == profile.values) return infer_object_type(profile, name, inference);
  if (profile.arrays == profile.values && !profile.elements.empty()) {
    return list_type(infer_type(profile.elements.front(), name + ".element", inference));
  }
  if (const std::string obstacle = obstacle_of(profile); !obstacle.empty()) {
    inference.notes.push_back(format_text(
        "Column {} is text, to keep {}. --type sets another type.", shown(name), obstacle));
  } else if (profile.json_strings < profile.values &&
             profile.json_strings + profile.json_numbers + profile.objects + profile.arrays > 0) {
    inference.notes.push_back(
        format_text("Column {} is text, because its values are of several types.", shown(name)));
  }
  return {TypeKind::String};
}

Type type_of_column(const arrow::Field& column, int format_version) {
  const Schema schema =
      from_arrow(arrow::Schema(arrow::FieldVector{column.Copy()}), kLatestFormatVersion);
  return for_version(schema.fields.front().type, format_version);
}

Type unite(Type type, const Type& other, bool widens) {
  if (!type.is_nested() || type.kind != other.kind) {
    const bool gives_way = widens && !type.is_nested() && !other.is_nested() &&
                           can_promote(type, other, kDefaultFormatVersion);
    return gives_way ? other : type;
  }
  const auto matches = match_names(names_of(other.fields), names_of(type.fields));
  for (size_t i = 0; i < matches.size(); ++i) {
    if (matches[i]) {
      Type& known = type.fields[*matches[i]].type;
      known = unite(std::move(known), other.fields[i].type, widens);
    } else {
      type.fields.push_back(other.fields[i]);
    }
  }
  return type;
}

}  // namespace bergy::ingest
