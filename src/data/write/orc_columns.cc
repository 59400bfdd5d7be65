#include "data/write/orc_columns.h"

#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "format/calendar.h"
#include "format/value_codec.h"

namespace bergy {
namespace {

using OrcType = std::unique_ptr<orc::Type>;

OrcType field_type(const Field& field);

OrcType marked(OrcType type, const std::string& key, const std::string& value) {
  type->setAttribute("iceberg." + key, value);
  return type;
}

OrcType marked(orc::TypeKind kind, const std::string& key, const std::string& value) {
  return marked(orc::createPrimitiveType(kind), key, value);
}

OrcType struct_of(const std::vector<Field>& fields) {
  OrcType type = orc::createStructType();
  for (const Field& field : fields) {
    if (field.type.kind != TypeKind::Unknown) type->addStructField(field.name, field_type(field));
  }
  return type;
}

OrcType variant_type() {
  OrcType type = orc::createStructType();
  type->addStructField("metadata", orc::createPrimitiveType(orc::BINARY));
  type->addStructField("value", orc::createPrimitiveType(orc::BINARY));
  return marked(std::move(type), "struct-type", "VARIANT");
}

OrcType plain_type(const Type& type) {
  switch (type.kind) {
    case TypeKind::Boolean: return orc::createPrimitiveType(orc::BOOLEAN);
    case TypeKind::Int: return orc::createPrimitiveType(orc::INT);
    case TypeKind::Long: return marked(orc::LONG, "long-type", "LONG");
    case TypeKind::Float: return orc::createPrimitiveType(orc::FLOAT);
    case TypeKind::Double: return orc::createPrimitiveType(orc::DOUBLE);
    case TypeKind::Decimal: return orc::createDecimalType(type.precision, type.scale);
    case TypeKind::Date: return orc::createPrimitiveType(orc::DATE);
    case TypeKind::Time: return marked(orc::LONG, "long-type", "TIME");
    case TypeKind::Timestamp: return marked(orc::TIMESTAMP, "timestamp-unit", "MICROS");
    case TypeKind::TimestampTz: return marked(orc::TIMESTAMP_INSTANT, "timestamp-unit", "MICROS");
    case TypeKind::TimestampNs: return marked(orc::TIMESTAMP, "timestamp-unit", "NANOS");
    case TypeKind::TimestampTzNs: return marked(orc::TIMESTAMP_INSTANT, "timestamp-unit", "NANOS");
    case TypeKind::String: return orc::createPrimitiveType(orc::STRING);
    case TypeKind::Uuid: return marked(orc::BINARY, "binary-type", "UUID");
    case TypeKind::Fixed:
      return marked(marked(orc::BINARY, "binary-type", "FIXED"), "length",
                    std::to_string(type.length));
    case TypeKind::Binary: return marked(orc::BINARY, "binary-type", "BINARY");
    case TypeKind::Geometry: return marked(orc::BINARY, "binary-type", "GEOMETRY");
    case TypeKind::Geography: return marked(orc::BINARY, "binary-type", "GEOGRAPHY");
    case TypeKind::Variant: return variant_type();
    case TypeKind::Struct: return struct_of(type.fields);
    case TypeKind::List: return orc::createListType(field_type(type.fields[0]));
    case TypeKind::Map:
      return orc::createMapType(field_type(type.fields[0]), field_type(type.fields[1]));
    case TypeKind::Unknown: break;
  }
  fail(ErrorKind::Unsupported, "ORC cannot store a list or a map of type unknown");
}

OrcType field_type(const Field& field) {
  try {
    return marked(marked(plain_type(field.type), "id", std::to_string(field.id)), "required",
                  field.required ? "true" : "false");
  } catch (const Error& error) {
    const std::string& inner = error.context().field;
    throw Error(error.kind(), error.message(),
                {.field = inner.empty() ? field.name : field.name + "." + inner});
  }
}

class Filler {
 public:
  explicit Filler(const Schema& schema) : schema_(schema) {}

  void fill_struct(const std::vector<Field>& fields, const arrow::StructArray& rows,
                   orc::ColumnVectorBatch& out) {
    auto child = static_cast<orc::StructVectorBatch&>(out).fields.begin();
    for (int i = 0; i < std::ssize(fields); ++i) {
      if (fields[i].type.kind != TypeKind::Unknown) fill(fields[i], child_of(rows, i), **child++);
    }
  }

  static void fill_validity(const arrow::Array& array, orc::ColumnVectorBatch& out) {
    out.resize(array.length() + 1);
    out.numElements = array.length();
    out.hasNulls = array.null_count() > 0;
    for (int64_t row = 0; row < array.length(); ++row) {
      out.notNull[row] = static_cast<char>(!out.hasNulls || array.IsValid(row));
    }
  }

  arrow::ArrayVector borrowed() && { return std::move(borrowed_); }

 private:
  void fill(const Field& field, const ArrayPtr& array, orc::ColumnVectorBatch& out) {
    fill_validity(*array, out);
    const Type& type = field.type;
    if (type.kind == TypeKind::Variant) {
      static const std::vector<Field> kParts(2, {.type = {.kind = TypeKind::Binary}});
      return fill_struct(kParts, static_cast<const arrow::StructArray&>(*storage_of(array)), out);
    }
    if (type.kind == TypeKind::Struct) {
      return fill_struct(type.fields, static_cast<const arrow::StructArray&>(*array), out);
    }
    if (type.kind == TypeKind::List) {
      auto& lists = static_cast<orc::ListVectorBatch&>(out);
      return fill(type.fields[0], fill_offsets(*array, lists.offsets), *lists.elements);
    }
    if (type.kind == TypeKind::Map) {
      auto& maps = static_cast<orc::MapVectorBatch&>(out);
      const auto entries =
          std::static_pointer_cast<arrow::StructArray>(fill_offsets(*array, maps.offsets));
      fill(type.fields[0], entries->field(0), *maps.keys);
      return fill(type.fields[1], entries->field(1), *maps.elements);
    }
    borrowed_.push_back(array);
    fill_values(field, *array, out);
  }

  // Returns the elements.
  static ArrayPtr fill_offsets(const arrow::Array& array, orc::DataBuffer<int64_t>& offsets) {
    const auto& lists = static_cast<const arrow::ListArray&>(array);
    offsets[0] = 0;
    for (int64_t row = 0; row < lists.length(); ++row) {
      offsets[row + 1] = offsets[row] + (lists.IsValid(row) ? lists.value_length(row) : 0);
    }
    return flatten(lists);
  }

  template <typename Physical, typename Store>
  static void for_each_value(const Type& type, const arrow::Array& array, Store store) {
    for (int64_t row = 0; row < array.length(); ++row) {
      const ValueView view = view_at(type, array, row);
      if (const auto* value = std::get_if<Physical>(&view)) store(row, *value);
    }
  }

  void fill_values(const Field& field, const arrow::Array& array,
                   orc::ColumnVectorBatch& out) const {
    const Type& type = field.type;
    if (auto* longs = dynamic_cast<orc::LongVectorBatch*>(&out)) {
      const auto store = [&](int64_t row, int64_t value) { longs->data[row] = value; };
      type.kind == TypeKind::Boolean ? for_each_value<bool>(type, array, store)
                                     : for_each_value<int64_t>(type, array, store);
    } else if (auto* doubles = dynamic_cast<orc::DoubleVectorBatch*>(&out)) {
      for_each_value<double>(type, array,
                             [&](int64_t row, double value) { doubles->data[row] = value; });
    } else if (auto* strings = dynamic_cast<orc::StringVectorBatch*>(&out)) {
      for_each_value<std::string_view>(type, array, [&](int64_t row, std::string_view bytes) {
        // ORC only reads through this pointer, and takes a null one for no value.
        strings->data[row] = const_cast<char*>(bytes.empty() ? "" : bytes.data());
        strings->length[row] = std::ssize(bytes);
      });
    } else if (auto* narrow = dynamic_cast<orc::Decimal64VectorBatch*>(&out)) {
      for_each_value<Int128>(type, array, [&](int64_t row, Int128 value) {
        narrow->values[row] = static_cast<int64_t>(value);
      });
    } else if (auto* wide = dynamic_cast<orc::Decimal128VectorBatch*>(&out)) {
      for_each_value<Int128>(type, array, [&](int64_t row, Int128 value) {
        wide->values[row] = {static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)};
      });
    } else {
      fill_timestamps(field, array, dynamic_cast<orc::TimestampVectorBatch&>(out));
    }
  }

  void fill_timestamps(const Field& field, const arrow::Array& array,
                       orc::TimestampVectorBatch& out) const {
    const int64_t unit = nanos_per_unit(field.type.kind);
    const int64_t per_second = kNanosPerSecond / unit;
    for_each_value<int64_t>(field.type, array, [&](int64_t row, int64_t value) {
      const int64_t borrow = value % per_second < 0 ? 1 : 0;
      out.data[row] = value / per_second - borrow;
      out.nanoseconds[row] = (value % per_second + borrow * per_second) * unit;
      // ORC rounds these seconds toward zero, and loses their sign.
      if (out.data[row] == -1 && out.nanoseconds[row] >= 1'000'000) {
        throw Error(
            ErrorKind::InvalidArgument,
            format_text("ORC cannot store {}: it would be read a second later",
                        format_value(field.type, value)),
            {.field = schema_.name_of(field.id), .hint = "Set write.format.default to parquet."});
      }
    });
  }

  const Schema& schema_;
  arrow::ArrayVector borrowed_;
};

}  // namespace

std::unique_ptr<orc::Type> to_orc(const Schema& schema) { return struct_of(schema.fields); }

arrow::ArrayVector fill_orc_vector(const Schema& schema, const arrow::RecordBatch& batch,
                                   orc::ColumnVectorBatch& out) {
  const auto rows = value_or_throw(batch.ToStructArray());
  Filler filler(schema);
  Filler::fill_validity(*rows, out);
  filler.fill_struct(schema.fields, *rows, out);
  return std::move(filler).borrowed();
}

}  // namespace bergy
