#include "from_python.h"

#include "bergy/distributed.h"
#include "format/metadata_json.h"
#include "format/value_codec.h"
#include "sql/type_names.h"

namespace bergy::python {
namespace {

Value read_nested_value(nb::handle object, const Type& type) {
  std::vector<Value> values;
  if (type.kind == TypeKind::List) {
    if (!nb::isinstance<nb::list>(object)) refuse(object, "a list");
    for (const nb::handle item : object) values.push_back(read_value(item, type.fields[0].type));
    return values;
  }
  if (!nb::isinstance<nb::dict>(object)) refuse(object, "a dict");
  if (type.kind == TypeKind::Struct) values.resize(type.fields.size());
  for (const auto [key, value] : nb::borrow<nb::dict>(object)) {
    if (type.kind == TypeKind::Map) {
      values.push_back(read_value(key, type.fields[0].type));
      values.push_back(read_value(value, type.fields[1].type));
      continue;
    }
    const auto name = read_as<std::string>(key);
    const auto field = std::ranges::find(type.fields, name, &Field::name);
    if (field == type.fields.end()) {
      fail(ErrorKind::InvalidArgument, "{} has no field '{}'", to_string(type), name);
    }
    values[field - type.fields.begin()] = read_value(value, field->type);
  }
  return values;
}

Type parse_type_name(const std::string& text) {
  const sql::Source source{.text = text};
  const sql::Tokens tokens = sql::Tokenizer(source).next_statement();
  if (tokens.empty()) fail(ErrorKind::InvalidArgument, "a type needs a name");
  sql::Cursor in(tokens);
  Type type = sql::parse_type(in);
  in.expect_end();
  return type;
}

}  // namespace

void refuse(nb::handle object, std::string_view expected) {
  const std::string given = nb::type_name(object.type()).c_str();
  throw nb::type_error(format_text("expected {}, not {}", expected, given).c_str());
}

void Members::with(const char* name, const std::function<void(nb::handle)>& use) const {
  const nb::object value = (*this)[name];
  if (value.is_none()) return;
  try {
    use(value);
  } catch (const nb::builtin_exception& error) {
    throw nb::type_error(format_text("{}: {}", name, std::string_view(error.what())).c_str());
  }
}

void read(nb::handle object, bool& out) {
  if (!nb::try_cast(object, out)) refuse(object, "True or False");
}

void read(nb::handle object, int32_t& out) {
  if (!nb::try_cast(object, out)) refuse(object, "an integer of 32 bits");
}

void read(nb::handle object, int64_t& out) {
  if (!nb::try_cast(object, out)) refuse(object, "an integer of 64 bits");
}

void read(nb::handle object, double& out) {
  if (!nb::try_cast(object, out)) refuse(object, "a number");
}

void read(nb::handle object, std::string& out) {
  if (!nb::isinstance<nb::str>(object)) refuse(object, "a str");
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
  if (text == nullptr) throw nb::python_error();
  out.assign(text, size);
}

void read(nb::handle object, std::chrono::milliseconds& out) {
  out = nb::isinstance<nb::str>(object) ? parse_duration(read_as<std::string>(object))
                                        : std::chrono::milliseconds(read_as<int64_t>(object));
}

void read(nb::handle object, Properties& out) {
  if (!nb::isinstance<nb::dict>(object)) refuse(object, "a dict");
  for (const auto [key, value] : nb::borrow<nb::dict>(object)) {
    read(value, out[read_as<std::string>(key)]);
  }
}

void read(nb::handle object, Identifier& out) { out = read_as<std::string>(object); }
void read(nb::handle object, Predicate& out) { out = read_as<std::string>(object); }
void read(nb::handle object, Term& out) { out = parse_term(read_as<std::string>(object)); }

void read(nb::handle object, DataFile& out) {
  if (!nb::hasattr(object, "encoded")) refuse(object, "a bergy.DataFile");
  out = parse_data_file(read_as<std::string>(object.attr("encoded")));
}

void read(nb::handle object, FileFormat& out) {
  out = static_cast<FileFormat>(read_choice(object, {"parquet", "orc", "avro"}));
}

void read(nb::handle object, IfExists& out) {
  out = static_cast<IfExists>(read_choice(object, {"fail", "keep", "replace"}));
}

void read(nb::handle object, Isolation& out) {
  out = static_cast<Isolation>(read_choice(object, {"snapshot", "serializable"}));
}

void read(nb::handle object, RefKind& out) {
  out = static_cast<RefKind>(read_choice(object, {"branch", "tag"}));
}

void read(nb::handle object, AsOf& out) {
  if (object.is_none()) return;
  switch (read_choice(object[0], {"snapshot", "time", "ref"})) {
    case 0: out = AtSnapshot{read_as<int64_t>(object[1])}; break;
    case 1: out = AtTime{read_as<int64_t>(object[1])}; break;
    default: out = AtRef{read_as<std::string>(object[1])};
  }
}

void read(nb::handle object, WriteOptions& out) {
  const Members members(object);
  members("branch", out.branch);
  members("wap_id", out.wap_id);
  members("merge_schema", out.merge_schema);
  members("summary", out.summary);
  members("read_tables", out.read_tables);
}

size_t read_choice(nb::handle object, std::initializer_list<std::string_view> names) {
  const auto name = read_as<std::string>(object);
  const auto* found = std::ranges::find(names, to_lower(name));
  if (found != names.end()) return found - names.begin();
  fail(ErrorKind::InvalidArgument, "'{}' is not one of: {}", name,
       join(std::vector<std::string>(names.begin(), names.end()), ", "));
}

Type read_type(nb::handle object, int format_version) {
  if (!nb::isinstance<nb::str>(object)) return read_arrow_type(object, format_version);
  const auto text = read_as<std::string>(object);
  try {
    return parse_primitive_type(text);
  } catch (const Error&) {
    return parse_type_name(text);
  }
}

Field read_field(nb::handle object, int format_version) {
  const Members members(object);
  Field field;
  members("name", field.name)("required", field.required)("doc", field.doc);
  with_context({.field = field.name}, [&] {
    field.type = read_type(members["type"], format_version);
    field.write_default = read_value(members["default"], field.type);
  });
  field.initial_default = field.write_default;
  return field;
}

Schema read_schema(nb::handle object, int format_version) {
  if (nb::isinstance<nb::str>(object)) return parse_schema(read_as<std::string>(object));
  if (!nb::isinstance<nb::list>(object)) {
    return schema_from_arrow(*read_arrow_schema(object), format_version);
  }
  Schema schema;
  for (const nb::handle field : object) schema.fields.push_back(read_field(field, format_version));
  int32_t last_id = 0;
  return assign_fresh_ids(schema, last_id);
}

Value read_value(nb::handle object, const Type& type) {
  if (object.is_none()) return {};
  if (type.is_nested()) return read_nested_value(object, type);
  const auto from = [&](TypeKind kind, const Value& value) {
    return convert_value(value, {kind}, type);
  };
  if (nb::isinstance<nb::bool_>(object)) return from(TypeKind::Boolean, read_as<bool>(object));
  if (nb::isinstance<nb::int_>(object)) return from(TypeKind::Long, read_as<int64_t>(object));
  if (nb::isinstance<nb::float_>(object)) return from(TypeKind::Double, read_as<double>(object));
  if (nb::isinstance<nb::bytes>(object)) {
    const auto bytes = nb::borrow<nb::bytes>(object);
    return from(TypeKind::Binary, std::string(bytes.c_str(), bytes.size()));
  }
  return from(TypeKind::String, read_as<std::string>(object));
}

}  // namespace bergy::python
