#include "data/write/parquet_schema.h"

#include "avro/iceberg_types.h"
#include "base/error.h"

namespace bergy {
namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using parquet::schema::NodeVector;
using parquet::schema::PrimitiveNode;

struct Primitive {
  parquet::Type::type physical;
  std::shared_ptr<const LogicalType> logical = LogicalType::None();
  int length = -1;
};

Primitive decimal(const Type& type) {
  const auto logical = LogicalType::Decimal(type.precision, type.scale);
  if (type.precision <= 9) return {parquet::Type::INT32, logical};
  if (type.precision <= 18) return {parquet::Type::INT64, logical};
  return {parquet::Type::FIXED_LEN_BYTE_ARRAY, logical,
          arrow::DecimalType::DecimalSize(type.precision)};
}

LogicalType::EdgeInterpolationAlgorithm edge_algorithm(const std::string& name) {
  using enum LogicalType::EdgeInterpolationAlgorithm;
  if (name.empty() || equals_ignoring_case(name, "spherical")) return SPHERICAL;
  if (equals_ignoring_case(name, "vincenty")) return VINCENTY;
  if (equals_ignoring_case(name, "thomas")) return THOMAS;
  if (equals_ignoring_case(name, "andoyer")) return ANDOYER;
  if (equals_ignoring_case(name, "karney")) return KARNEY;
  fail(ErrorKind::Unsupported, "Parquet has no edge algorithm '{}'", name);
}

Primitive primitive_for(const Type& type) {
  using enum parquet::Type::type;
  using enum LogicalType::TimeUnit::unit;
  switch (type.kind) {
    case TypeKind::Boolean: return {BOOLEAN};
    case TypeKind::Int: return {INT32};
    case TypeKind::Long: return {INT64};
    case TypeKind::Float: return {FLOAT};
    case TypeKind::Double: return {DOUBLE};
    case TypeKind::Decimal: return decimal(type);
    case TypeKind::Date: return {INT32, LogicalType::Date()};
    case TypeKind::Time: return {INT64, LogicalType::Time(false, MICROS)};
    case TypeKind::Timestamp: return {INT64, LogicalType::Timestamp(false, MICROS)};
    case TypeKind::TimestampTz: return {INT64, LogicalType::Timestamp(true, MICROS)};
    case TypeKind::TimestampNs: return {INT64, LogicalType::Timestamp(false, NANOS)};
    case TypeKind::TimestampTzNs: return {INT64, LogicalType::Timestamp(true, NANOS)};
    case TypeKind::String: return {BYTE_ARRAY, LogicalType::String()};
    case TypeKind::Uuid: return {FIXED_LEN_BYTE_ARRAY, LogicalType::UUID(), 16};
    case TypeKind::Fixed: return {FIXED_LEN_BYTE_ARRAY, LogicalType::None(), type.length};
    case TypeKind::Binary: return {BYTE_ARRAY};
    case TypeKind::Geometry: return {BYTE_ARRAY, LogicalType::Geometry(type.crs)};
    case TypeKind::Geography:
      return {BYTE_ARRAY, LogicalType::Geography(type.crs, edge_algorithm(type.algorithm))};
    case TypeKind::Unknown:
    case TypeKind::Variant:
    case TypeKind::Struct:
    case TypeKind::List:
    case TypeKind::Map: break;
  }
  fail(ErrorKind::Internal, "{} is no primitive type of Parquet", to_string(type));
}

class Converter {
 public:
  explicit Converter(const Schema& schema) : schema_(schema) {}

  ParquetSchema convert() && {
    const NodeVector columns = nodes_for(schema_.fields);
    if (columns.empty()) fail(ErrorKind::Unsupported, "a Parquet file needs a column with a type");
    return {std::static_pointer_cast<GroupNode>(
                GroupNode::Make("table", Repetition::REQUIRED, columns)),
            std::move(leaves_)};
  }

 private:
  NodeVector nodes_for(const std::vector<Field>& fields) {
    NodeVector nodes;
    std::set<std::string> taken;
    for (int i = 0; i < std::ssize(fields); ++i) {
      if (fields[i].type.kind == TypeKind::Unknown) continue;
      std::string name = avro::sanitize_name(fields[i].name);
      while (!taken.insert(name).second) name += '_';
      path_.push_back({&fields[i], i});
      nodes.push_back(node_for(fields[i], name));
      path_.pop_back();
    }
    return nodes;
  }

  NodePtr node_for(const Field& field, const std::string& name) {
    const auto repetition = field.required ? Repetition::REQUIRED : Repetition::OPTIONAL;
    if (field.type.is_nested()) return group_for(field, name, repetition);
    if (field.type.kind == TypeKind::Variant) {
      NodeVector parts;
      for (const char* part : {"metadata", "value"}) {
        leaves_.push_back({path_, static_cast<int>(parts.size())});
        parts.push_back(PrimitiveNode::Make(part, Repetition::REQUIRED, parquet::Type::BYTE_ARRAY));
      }
      return GroupNode::Make(name, repetition, parts, LogicalType::Variant(), field.id);
    }
    leaves_.push_back({path_});
    const Primitive primitive = primitive_for(field.type);
    return PrimitiveNode::Make(name, repetition, primitive.logical, primitive.physical,
                               primitive.length, field.id);
  }

  NodePtr group_for(const Field& field, const std::string& name, Repetition::type repetition) {
    const NodeVector children = nodes_for(field.type.fields);
    const bool is_struct = field.type.kind == TypeKind::Struct;
    if (is_struct ? children.empty() : children.size() < field.type.fields.size()) {
      const std::string column = schema_.name_of(field.id);
      throw Error(
          ErrorKind::Unsupported,
          format_text("Parquet cannot store column '{}' of type {}", column, to_string(field.type)),
          {.field = column, .hint = "Give what it holds a type other than unknown."});
    }
    if (is_struct) return GroupNode::Make(name, repetition, children, nullptr, field.id);
    const bool is_list = field.type.kind == TypeKind::List;
    return GroupNode::Make(
        name, repetition,
        {GroupNode::Make(is_list ? "list" : "key_value", Repetition::REPEATED, children)},
        is_list ? LogicalType::List() : LogicalType::Map(), field.id);
  }

  const Schema& schema_;
  std::vector<ParquetLeaf::Step> path_;
  std::vector<ParquetLeaf> leaves_;
};

}  // namespace

ParquetSchema to_parquet(const Schema& schema) { return Converter(schema).convert(); }

}  // namespace bergy
