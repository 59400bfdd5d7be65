#include "avro/schema.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "format/json_writer.h"

namespace bergy::avro {
namespace {

// The ordered kind finds a member by a linear search, and recurses while it is parsed.
using Json = nlohmann::json;

constexpr std::array<std::string_view, 14> kKindNames = {
    "null",   "boolean", "int",  "long",   "float", "double", "bytes",
    "string", "fixed",   "enum", "record", "array", "map",    "union"};

// Everything that walks a schema recurses, and references can multiply its size.
constexpr int kMaxDepth = 200;
constexpr int kMaxNodes = 1'000'000;
constexpr size_t kMaxTextBytes = size_t{64} << 20;
// Fields that take no bytes still take time, in every record.
constexpr int kMaxEmptyFields = 10'000;

bool is_named(Kind kind) { return kind >= Kind::Fixed && kind <= Kind::Record; }

const Json& member_of(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end()) fail(ErrorKind::Corrupt, "the Avro schema lacks a '{}'", key);
  return *found;
}

const Json& list_of(const Json& object, const char* key) {
  const Json& list = member_of(object, key);
  if (!list.is_array()) fail(ErrorKind::Corrupt, "the Avro schema's '{}' is not a list", key);
  return list;
}

[[noreturn]] void refuse_size() {
  fail(ErrorKind::Corrupt, "the Avro schema is too deep or too large");
}

bool takes_no_bytes(const Node& node) {
  if (node.kind == Kind::Fixed) return node.size == 0;
  if (node.kind != Kind::Record) return node.kind == Kind::Null;
  return std::ranges::all_of(node.members, takes_no_bytes, &Member::type);
}

class Parser {
 public:
  Node parse(const Json& json, const std::string& space, int depth) {
    if (depth > kMaxDepth || ++nodes_ > kMaxNodes) refuse_size();
    if (json.is_array()) {
      Node node{.kind = Kind::Union};
      for (const Json& branch : json)
        node.members.push_back({.type = parse(branch, space, depth + 1)});
      return node;
    }
    const Json& type = json.is_object() ? member_of(json, "type") : json;
    if (!type.is_string()) {
      if (!json.is_object()) fail(ErrorKind::Corrupt, "the Avro schema has a type without a name");
      return parse(type, space, depth + 1);
    }
    const std::string name = counted(type.get<std::string>());
    const auto kind = static_cast<Kind>(std::ranges::find(kKindNames, name) - kKindNames.begin());
    if (kind >= Kind::Union || (kind >= Kind::Fixed && !json.is_object())) {
      return resolve(name, space, depth);
    }
    return json.is_object() ? parse_object(kind, json, space, depth) : Node{.kind = kind};
  }

 private:
  struct Definition {
    const Json* json = nullptr;
    std::string space;
    bool open = false;
  };

  std::string counted(std::string text) {
    if ((text_bytes_ += text.size()) > kMaxTextBytes) refuse_size();
    return text;
  }

  std::string text_of(const Json& object, const char* key) {
    const auto found = object.find(key);
    return found != object.end() && found->is_string() ? counted(found->get<std::string>()) : "";
  }

  // Early writers stored numbers as text.
  std::optional<int32_t> integer_of(const Json& object, const char* key) {
    const auto found = object.find(key);
    if (found == object.end() || found->is_null()) return std::nullopt;
    std::optional<int64_t> number;
    if (found->is_number_integer()) number = found->get<int64_t>();
    if (found->is_string()) number = parse_integer(text_of(object, key));
    if (!number || !std::in_range<int32_t>(*number)) {
      fail(ErrorKind::Corrupt, "the Avro schema's '{}' is not an integer", key);
    }
    return static_cast<int32_t>(*number);
  }

  Node resolve(const std::string& name, const std::string& space, int depth) {
    auto found = definitions_.find(counted(space + "." + name));
    if (found == definitions_.end()) found = definitions_.find(name);
    if (found == definitions_.end()) {
      fail(ErrorKind::Corrupt, "the Avro schema uses the undefined type '{}'", name);
    }
    const Definition definition = found->second;
    if (definition.open) {
      fail(ErrorKind::Unsupported, "the Avro type '{}' contains itself, which no table can hold",
           name);
    }
    return parse(*definition.json, definition.space, depth + 1);
  }

  Node parse_object(Kind kind, const Json& json, const std::string& space, int depth) {
    Node node{.kind = kind, .logical_type = text_of(json, "logicalType")};
    if (node.logical_type == "decimal") {
      node.precision = integer_of(json, "precision").value_or(0);
      node.scale = integer_of(json, "scale").value_or(0);
    }
    if (const auto utc = json.find("adjust-to-utc"); utc != json.end()) {
      node.adjust_to_utc =
          utc->is_boolean() ? utc->get<bool>() : text_of(json, "adjust-to-utc") == "true";
    }
    if (kind == Kind::Array) {
      node.members.push_back({.name = "element",
                              .id = integer_of(json, "element-id"),
                              .type = parse(member_of(json, "items"), space, depth + 1)});
    } else if (kind == Kind::Map) {
      node.members.push_back(
          {.name = "key", .id = integer_of(json, "key-id"), .type = {.kind = Kind::String}});
      node.members.push_back({.name = "value",
                              .id = integer_of(json, "value-id"),
                              .type = parse(member_of(json, "values"), space, depth + 1)});
    } else if (is_named(kind)) {
      define(node, json, space, depth);
    }
    return node;
  }

  void define(Node& node, const Json& json, const std::string& outer_space, int depth) {
    node.name = text_of(json, "name");
    std::string space = json.contains("namespace") ? text_of(json, "namespace") : outer_space;
    if (const size_t dot = node.name.rfind('.'); dot != std::string::npos) {
      space = node.name.substr(0, dot);
    } else if (!space.empty()) {
      node.name = counted(space + "." + node.name);
    }
    definitions_[node.name] = {.json = &json, .space = counted(outer_space), .open = true};
    if (node.kind == Kind::Fixed) {
      node.size = integer_of(json, "size").value_or(-1);
      if (node.size < 0) fail(ErrorKind::Corrupt, "the Avro type '{}' has no size", node.name);
    } else if (node.kind == Kind::Enum) {
      for (const Json& symbol : list_of(json, "symbols")) {
        if (!symbol.is_string() || ++nodes_ > kMaxNodes) {
          fail(ErrorKind::Corrupt, "the Avro type '{}' has invalid symbols", node.name);
        }
        node.symbols.push_back(counted(symbol.get<std::string>()));
      }
    } else {
      for (const Json& field : list_of(json, "fields")) {
        node.members.push_back({.name = text_of(field, "name"),
                                .id = integer_of(field, "field-id"),
                                .type = parse(member_of(field, "type"), space, depth + 1),
                                .iceberg_name = text_of(field, "iceberg-field-name"),
                                .doc = text_of(field, "doc")});
        if (takes_no_bytes(node.members.back().type) && ++empty_fields_ > kMaxEmptyFields) {
          refuse_size();
        }
      }
    }
    definitions_[node.name].open = false;
  }

  std::map<std::string, Definition> definitions_;
  int nodes_ = 0;
  int empty_fields_ = 0;
  size_t text_bytes_ = 0;
};

class Printer {
 public:
  explicit Printer(JsonWriter& out) : out_(out) {}

  void print(const Node& node) {
    if (node.kind == Kind::Union) {
      return out_.array(node.members,
                        [&](JsonWriter&, const Member& branch) { print(branch.type); });
    }
    // A name may be defined only once.
    if (is_named(node.kind) && !defined_.insert(node.name).second) return out_.value(node.name);
    if (node.kind < Kind::Fixed && node.logical_type.empty())
      return out_.value(to_string(node.kind));

    out_.object([&] {
      out_.member("type", to_string(node.kind));
      if (is_named(node.kind)) out_.member("name", node.name);
      if (node.kind == Kind::Fixed) out_.member("size", node.size);
      if (node.kind == Kind::Enum) out_.member("symbols", node.symbols);
      print_members(node);
      if (!node.logical_type.empty()) out_.member("logicalType", node.logical_type);
      if (node.logical_type == "decimal") {
        out_.member("precision", node.precision);
        out_.member("scale", node.scale);
      }
      out_.member("adjust-to-utc", node.adjust_to_utc);
    });
  }

 private:
  void print_members(const Node& node) {
    if (node.kind == Kind::Record) {
      out_.key("fields").array(node.members,
                               [&](JsonWriter&, const Member& member) { print_field(member); });
    } else if (node.kind == Kind::Array) {
      out_.key("items");
      print(node.members[0].type);
      out_.member("element-id", node.members[0].id);
    } else if (node.kind == Kind::Map) {
      out_.key("values");
      print(node.members[1].type);
      out_.member("key-id", node.members[0].id);
      out_.member("value-id", node.members[1].id);
    }
  }

  void print_field(const Member& member) {
    out_.object([&] {
      out_.member("name", member.name);
      out_.key("type");
      print(member.type);
      if (!member.doc.empty()) out_.member("doc", member.doc);
      // A union's default has to be of its first branch.
      const bool is_union = member.type.kind == Kind::Union && !member.type.members.empty();
      if ((is_union ? member.type.members[0].type : member.type).kind == Kind::Null) {
        out_.key("default").raw("null");
      }
      if (!member.iceberg_name.empty()) out_.member("iceberg-field-name", member.iceberg_name);
      out_.member("field-id", member.id);
    });
  }

  JsonWriter& out_;
  std::set<std::string_view> defined_;
};

}  // namespace

std::string_view to_string(Kind kind) { return kKindNames.at(static_cast<size_t>(kind)); }

const Node& Node::non_null() const {
  if (kind != Kind::Union) return *this;
  if (members.size() == 1) return members[0].type;
  if (members.size() != 2 || !is_nullable()) return *this;
  return members[members[0].type.kind == Kind::Null ? 1 : 0].type;
}

bool Node::is_nullable() const {
  const auto is_null = [](const Member& branch) { return branch.type.kind == Kind::Null; };
  return kind == Kind::Null || (kind == Kind::Union && std::ranges::any_of(members, is_null));
}

const Node* Node::map_entry() const {
  if (kind == Kind::Map) return this;
  if (kind != Kind::Array || logical_type != "map") return nullptr;
  const Node& pair = members[0].type;
  return pair.kind == Kind::Record && pair.members.size() == 2 ? &pair : nullptr;
}

bool Node::operator==(const Node& other) const = default;
bool Member::operator==(const Member& other) const = default;

Node parse_schema(std::string_view json) {
  if (json.size() > kMaxTextBytes) refuse_size();
  const Json document = Json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (document.is_discarded()) fail(ErrorKind::Corrupt, "the Avro schema is not valid JSON");
  return Parser().parse(document, "", 0);
}

std::string to_json(const Node& schema) {
  JsonWriter out;
  Printer(out).print(schema);
  return out.finish();
}

}  // namespace bergy::avro
