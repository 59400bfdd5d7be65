#include "sql/casts.h"

#include "format/schema.h"
#include "format/value_codec.h"
#include "sql/sql_text.h"

namespace bergy::sql {
namespace {

// One value on its way into a column or a field of one.
struct Operand {
  std::string sql;
  const EngineType& type;
  std::string path;
  int depth = 0;
};

std::string convert(const Operand& value, const Type& to);

std::string plain_cast(const std::string& sql, const Type& to) {
  return format_text("CAST({} AS {})", sql, engine_type_name(to));
}

std::string to_microseconds(const Operand& value, const Type& to) {
  const std::string refusal = format_text(
      "the column '{}' cannot hold nanoseconds; cast the value to TIMESTAMP", value.path);
  const std::string exact = format_text(
      "CASE WHEN epoch_ns({0}) % 1000 <> 0 THEN error({1}) ELSE CAST({0} AS TIMESTAMP) END",
      value.sql, quote_string(refusal));
  return to.kind == TypeKind::TimestampTz ? format_text("timezone('UTC', {})", exact) : exact;
}

// DuckDB fails to encode a decimal of four digits or fewer in a variant. Gives whether any was.
bool widen_short_decimals(EngineType& type) {
  constexpr int32_t kLeastPrecision = 5;
  bool widened = type.id == duckdb_type::Decimal && type.precision < kLeastPrecision;
  if (widened) type.precision = kLeastPrecision;
  for (EngineField& field : type.fields) widened = widen_short_decimals(field.type) || widened;
  return widened;
}

std::string to_variant(const Operand& value) {
  if (value.type.is_json) return format_text("parse_json({})", value.sql);
  EngineField wider{.name = value.path, .type = value.type};
  return format_text(
      "to_variant({})",
      widen_short_decimals(wider.type)
          ? plain_cast(value.sql, to_iceberg(wider, first_format_version(TypeKind::Variant)).type)
          : value.sql);
}

std::string to_nanosecond_instant(const Operand& value) {
  if (value.type.id == duckdb_type::TimestampNs) return value.sql;
  // A query shows such a column as a time in UTC, so that is what arithmetic on it gives.
  const bool is_utc = value.type.id == duckdb_type::Timestamp || value.type.id == duckdb_type::Date;
  std::string nanoseconds = format_text("epoch_us(CAST({} AS {})) * 1000", value.sql,
                                        is_utc ? "TIMESTAMP" : "TIMESTAMPTZ");
  if (value.type.id == duckdb_type::Varchar) {
    // The cast stops at microseconds, so the last three digits come from the text.
    nanoseconds += format_text(
        R"( + CAST(rpad(regexp_extract({}, '\.\d{{6}}(\d{{1,3}})', 1), 3, '0') AS INT))",
        value.sql);
  }
  return format_text("make_timestamp_ns({})", nanoseconds);
}

// For each field of `to`, the index of the source's field: by name, or by position if it has none.
std::vector<std::optional<size_t>> match_fields(const Operand& value, const Type& to) {
  const std::vector<EngineField>& given = value.type.fields;
  std::vector<std::optional<size_t>> sources(to.fields.size());
  const bool by_position = given[0].name.empty();
  if (by_position && given.size() != to.fields.size()) {
    fail(ErrorKind::InvalidArgument, "the column '{}' has {} fields, but its value has {}",
         value.path, to.fields.size(), given.size());
  }
  const Schema target{.fields = to.fields};
  for (size_t i = 0; i < given.size(); ++i) {
    const auto named = [&] { return &target.field({given[i].name}); };
    const Field* field =
        by_position ? &target.fields[i] : with_context({.field = value.path}, named);
    sources[static_cast<size_t>(field - target.fields.data())] = i;
  }
  return sources;
}

std::string convert_struct(const Operand& value, const Type& to) {
  std::vector<std::string> members;
  for (const std::optional<size_t> source : match_fields(value, to)) {
    const Field& field = to.fields[members.size()];
    const std::string member =
        source
            ? convert({format_text("struct_extract_at({}, {})", value.sql, *source + 1),
                       value.type.fields[*source].type, value.path + "." + field.name, value.depth},
                      field.type)
            : literal_sql(field.type, field.write_default);
    members.push_back(quote_name(field.name) + " := " + member);
  }
  return format_text("CASE WHEN {} IS NOT NULL THEN struct_pack({}) END", value.sql,
                     join(members, ", "));
}

std::string convert_collection(const Operand& value, const Type& to) {
  const std::string item = format_text("item{}", value.depth);
  const auto child = [&](size_t index, const std::string& sql) {
    return convert({sql, value.type.fields[index].type, value.path + "." + to.fields[index].name,
                    value.depth + 1},
                   to.fields[index].type);
  };
  if (to.kind == TypeKind::List) {
    return format_text("list_transform({}, lambda {}: {})", value.sql, item, child(0, item));
  }
  return format_text("map_from_entries(list_transform(map_entries({}), lambda {}: row({}, {})))",
                     value.sql, item, child(0, format_text("struct_extract_at({}, 1)", item)),
                     child(1, format_text("struct_extract_at({}, 2)", item)));
}

std::string convert(const Operand& value, const Type& to) {
  using enum TypeKind;
  if (is_plain_cast(value.type, to)) return plain_cast(value.sql, to);
  if (to.kind == Unknown) return format_text("CASE WHEN {} IS NOT NULL THEN 1 END", value.sql);
  if (to.kind == Timestamp || to.kind == TimestampTz) return to_microseconds(value, to);
  if (to.kind == TimestampTzNs) return to_nanosecond_instant(value);
  if (to.kind == Variant) return to_variant(value);
  if (to.kind == Struct) return convert_struct(value, to);
  if (to.is_nested()) return convert_collection(value, to);
  return format_text("ST_AsWKB(CAST({} AS GEOMETRY))", value.sql);
}

std::string nested_literal(const Type& type, const std::vector<Value>& values) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string part = literal_sql(type.fields[i % type.fields.size()].type, values[i]);
    if (type.kind == TypeKind::Map && i % 2 == 1) {
      parts.back() += ": " + part;
    } else {
      parts.push_back(part);
    }
  }
  const std::string all = join(parts, ", ");
  if (type.kind == TypeKind::Struct) return "row(" + all + ")";
  return type.kind == TypeKind::List ? "[" + all + "]" : "MAP {" + all + "}";
}

}  // namespace

bool is_plain_cast(const Type& to) {
  using enum TypeKind;
  if (to.kind == List || to.kind == Map) {
    return std::ranges::all_of(to.fields, [](const Field& f) { return is_plain_cast(f.type); });
  }
  return !std::ranges::contains(std::array{Unknown, Timestamp, TimestampTz, TimestampTzNs, Variant,
                                           Geometry, Geography, Struct},
                                to.kind);
}

bool is_plain_cast(const EngineType& from, const Type& to) {
  using enum TypeKind;
  if (is_plain_cast(to) || from.id == duckdb_type::Null) return true;
  if (to.kind == Timestamp || to.kind == TimestampTz) return from.id != duckdb_type::TimestampNs;
  if (to.kind == Geometry || to.kind == Geography) return from.id == duckdb_type::Blob;
  if (to.kind == Variant) return from.is_encoded_variant();
  // DuckDB decides what a value of another shape becomes.
  if (to.kind == Struct) return from.id != duckdb_type::Struct;
  if (to.kind == List) return !from.is_list();
  return to.kind == Map && from.id != duckdb_type::Map;
}

std::string cast_sql(const std::string& value, const EngineType& from, const Field& column) {
  const std::string converted = convert({value, from, column.name}, column.type);
  return is_plain_cast(from, column.type) ? converted : plain_cast(converted, column.type);
}

std::string literal_sql(const Type& type, const Value& value) {
  if (value.is_null()) return plain_cast("NULL", type);
  if (const auto* values = std::get_if<std::vector<Value>>(&value)) {
    return plain_cast(nested_literal(type, *values), type);
  }
  if (type.kind == TypeKind::TimestampNs || type.kind == TypeKind::TimestampTzNs) {
    return format_text("make_timestamp_ns({})", std::get<int64_t>(value));
  }
  const auto* bytes = std::get_if<std::string>(&value);
  if (bytes == nullptr || type.kind == TypeKind::Uuid) {
    return plain_cast(quote_string(format_value(type, value)), type);
  }
  const std::string blob = format_text("from_hex('{}')", to_hex(*bytes));
  return type.kind == TypeKind::String ? "decode(" + blob + ")" : blob;
}

}  // namespace bergy::sql
