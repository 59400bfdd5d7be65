#include "sql/type_names.h"

#include <array>

#include "sql/sql_text.h"

namespace bergy::sql {
namespace {

constexpr int kDeepestType = 100;

struct Spelling {
  TypeKind kind;
  std::string_view names;  // The first is the one that Bergy writes.
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {TypeKind::Unknown, "unknown void"},
    {TypeKind::Boolean, "boolean bool"},
    {TypeKind::Int, "int integer int4 smallint short int2 tinyint byte"},
    {TypeKind::Long, "bigint long int8"},
    {TypeKind::Float, "float real float4"},
    {TypeKind::Double, "double float8"},
    {TypeKind::Decimal, "decimal numeric dec"},
    {TypeKind::Date, "date"},
    {TypeKind::Time, "time"},
    {TypeKind::Timestamp, "timestamp timestamp_ntz datetime"},
    {TypeKind::TimestampTz, "timestamptz timestamp_ltz"},
    {TypeKind::TimestampNs, "timestamp_ns"},
    {TypeKind::TimestampTzNs, "timestamptz_ns"},
    {TypeKind::String, "string varchar text char character"},
    {TypeKind::Uuid, "uuid"},
    {TypeKind::Fixed, "fixed"},
    {TypeKind::Binary, "binary blob bytea varbinary"},
    {TypeKind::Variant, "variant"},
    {TypeKind::Geometry, "geometry"},
    {TypeKind::Geography, "geography"},
    {TypeKind::Struct, "struct row"},
    {TypeKind::List, "array list"},
    {TypeKind::Map, "map"},
});

std::string kind_name(TypeKind kind) {
  return split(std::ranges::find(kSpellings, kind, &Spelling::kind)->names, ' ').front();
}

TypeKind parse_kind(Cursor& in) {
  if (in.peek().kind != TokenKind::Word) in.fail_expected("a type");
  const Token& word = in.take();
  std::vector<std::string> known;
  for (const Spelling& spelling : kSpellings) {
    if (word.is_any(spelling.names)) return spelling.kind;
    known.append_range(split(spelling.names, ' '));
  }
  fail_at(word, format_text("Iceberg has no type '{}'", word.text),
          suggest_nearest(to_lower(word.text), known));
}

std::optional<int32_t> parse_size(Cursor& in) {
  if (!in.accept("(")) return std::nullopt;
  const int32_t size = in.small_integer();
  in.expect(")");
  return size;
}

Type parse_decimal(Cursor& in) {
  if (!in.accept("(")) return decimal_type(10, 0);
  const int32_t precision = in.small_integer();
  const int32_t scale = in.accept(",") ? in.small_integer() : 0;
  in.expect(")");
  return decimal_type(precision, scale);
}

Type parse_timestamp(Cursor& in) {
  const bool nanoseconds = parse_size(in).value_or(6) > 6;
  if (in.accept("WITH TIME ZONE") || in.accept("WITH LOCAL TIME ZONE")) {
    return {.kind = nanoseconds ? TypeKind::TimestampTzNs : TypeKind::TimestampTz};
  }
  in.accept("WITHOUT TIME ZONE");
  return {.kind = nanoseconds ? TypeKind::TimestampNs : TypeKind::Timestamp};
}

Type parse_fixed(Cursor& in) {
  const bool square = in.accept("[");
  if (!square) in.expect("(");
  const int32_t length = in.small_integer();
  in.expect(square ? "]" : ")");
  return fixed_type(length);
}

Type parse_geospatial(Cursor& in, TypeKind kind) {
  if (!in.accept("(")) return {.kind = kind};
  std::vector<std::string> parameters;
  do {
    const Tokens parameter = in.expression();
    parameters.push_back(parameter.size() == 1 ? parameter[0].value() : text_of(parameter));
  } while (in.accept(","));
  in.expect(")");
  return parse_primitive_type(format_text("{}({})", kind_name(kind), join(parameters, ", ")));
}

Type parse_type_at_depth(Cursor& in, int depth);

Type parse_nested(Cursor& in, TypeKind kind, int depth) {
  const bool round = in.accept("(");
  if (!round) in.expect("<");
  const auto member = [&](std::string name) {
    Field field{.name = std::move(name), .type = parse_type_at_depth(in, depth + 1)};
    field.required = in.accept("NOT NULL");
    if (in.accept("COMMENT")) field.doc = in.string();
    return field;
  };
  Type type{.kind = kind};
  if (kind == TypeKind::List) {
    type.fields.push_back(member("element"));
  } else if (kind == TypeKind::Map) {
    type.fields.push_back(member("key"));
    type.fields[0].required = true;
    in.expect(",");
    type.fields.push_back(member("value"));
  } else {
    do {
      std::string name = in.identifier();
      in.accept(":");
      type.fields.push_back(member(std::move(name)));
    } while (in.accept(","));
  }
  in.expect(round ? ")" : ">");
  return type;
}

Type parse_parameters(Cursor& in, TypeKind kind, int depth) {
  using enum TypeKind;
  if (kind >= Struct) return parse_nested(in, kind, depth);
  if (kind == Decimal) return parse_decimal(in);
  if (kind == Timestamp) return parse_timestamp(in);
  if (kind == Fixed) return parse_fixed(in);
  if (kind == Geometry || kind == Geography) return parse_geospatial(in, kind);
  if (kind == Double) in.accept("PRECISION");
  if (kind == String) {
    in.accept("VARYING");
    parse_size(in);
  }
  return {.kind = kind};
}

Type parse_type_at_depth(Cursor& in, int depth) {
  const Token place = in.peek();
  Type type = with_place(place, [&] {
    if (depth > kDeepestType) fail(ErrorKind::InvalidArgument, "this type is nested too deeply");
    return parse_parameters(in, parse_kind(in), depth);
  });
  while (++depth <= kDeepestType && in.accept("[ ]")) type = list_type(std::move(type));
  return type;
}

std::string member_name(const Type& parent, const Field& field) {
  const bool is_key = parent.kind == TypeKind::Map && &field == parent.fields.data();
  std::string text = parent.kind == TypeKind::Struct ? readable_name(field.name) + ": " : "";
  text += type_name(field.type);
  if (field.required && !is_key) text += " NOT NULL";
  if (!field.doc.empty()) text += " COMMENT " + quote_string(field.doc);
  return text;
}

}  // namespace

Type parse_type(Cursor& in) { return parse_type_at_depth(in, 0); }

std::string type_name(const Type& type) {
  const std::string name = kind_name(type.kind);
  if (type.is_nested()) {
    std::vector<std::string> members;
    for (const Field& field : type.fields) members.push_back(member_name(type, field));
    return format_text("{}<{}>", name, join(members, ", "));
  }
  if (type.kind == TypeKind::Decimal) {
    return format_text("{}({}, {})", name, type.precision, type.scale);
  }
  if (type.kind == TypeKind::Fixed) return format_text("{}({})", name, type.length);
  if (type.crs.empty() && type.algorithm.empty()) return name;
  return format_text("{}({}{})", name, quote_string(type.crs.empty() ? kDefaultCrs : type.crs),
                     type.algorithm.empty() ? "" : ", " + quote_string(type.algorithm));
}

}  // namespace bergy::sql
