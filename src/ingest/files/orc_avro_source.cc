// ORC and Avro files are read as if they were a table's, through a schema made from their own.

#include "data/adopt/footer.h"
#include "data/arrow_types.h"
#include "data/orc_input.h"
#include "data/read/file_request.h"
#include "ingest/source.h"

namespace bergy::ingest {
namespace {

// ORC's type does not say whether its timestamps need nanoseconds, and those cannot hold the year
// 9999, so the values decide.
bool has_nanoseconds(const orc::ColumnVectorBatch& batch) {
  if (const auto* stamps = dynamic_cast<const orc::TimestampVectorBatch*>(&batch)) {
    for (uint64_t row = 0; row < batch.numElements; ++row) {
      const bool is_null = batch.hasNulls && batch.notNull.data()[row] == 0;
      if (!is_null && stamps->nanoseconds.data()[row] % 1000 != 0) return true;
    }
  }
  std::vector<const orc::ColumnVectorBatch*> children;
  if (const auto* fields = dynamic_cast<const orc::StructVectorBatch*>(&batch)) {
    children.assign(fields->fields.begin(), fields->fields.end());
  } else if (const auto* list = dynamic_cast<const orc::ListVectorBatch*>(&batch)) {
    children = {list->elements.get()};
  } else if (const auto* map = dynamic_cast<const orc::MapVectorBatch*>(&batch)) {
    children = {map->keys.get(), map->elements.get()};
  }
  return std::ranges::any_of(children,
                             [](const auto* child) { return child && has_nanoseconds(*child); });
}

bool has_nanoseconds(const Input& input, const FooterColumn& column, const Runtime& runtime) {
  const auto reader = open_orc(input.open(), input.name);
  orc::RowReaderOptions options;
  options.includeTypes({static_cast<uint64_t>(column.index)}).setTimezoneName("GMT");
  const auto rows = reader->createRowReader(options);
  const auto batch = rows->createRowBatch(kBatchRows);
  while (rows->next(*batch)) {
    runtime.cancellation->check();
    if (has_nanoseconds(*batch)) return true;
  }
  return false;
}

int32_t highest_id(const std::vector<FooterColumn>& columns) {
  int32_t highest = 0;
  for (const FooterColumn& column : columns) {
    highest = std::max({highest, column.field_id.value_or(0), highest_id(column.children)});
  }
  return highest;
}

struct SchemaMaker {
  std::vector<Field> fields_of(const std::vector<FooterColumn>& columns, bool is_map = false) {
    std::vector<Field> fields;
    for (const FooterColumn& column : columns) {
      if (!column.type) {
        fail(ErrorKind::Unsupported, "column {} has type {}, which Iceberg lacks",
             shown(column.name), column.stored_type);
      }
      Field field{.id = column.field_id ? *column.field_id : ++last_id,
                  .name = column.name,
                  .type = *column.type,
                  .required = is_map && fields.empty()};
      TypeKind& kind = field.type.kind;
      field.type.fields = fields_of(column.children, kind == TypeKind::Map);
      if (is_orc && (kind == TypeKind::Timestamp || kind == TypeKind::TimestampTz) &&
          has_nanoseconds(input, column, runtime)) {
        kind = kind == TypeKind::Timestamp ? TypeKind::TimestampNs : TypeKind::TimestampTzNs;
      }
      fields.push_back(std::move(field));
    }
    return fields;
  }

  const Input& input;
  const Runtime& runtime;
  bool is_orc;
  int32_t last_id;
};

}  // namespace

Source open_orc_or_avro(const Input& input, InputFormat format, const SourceOptions& options) {
  initialise_arrow();
  const bool is_orc = format == InputFormat::Orc;
  const Footer footer = is_orc ? read_orc_footer(input.open()) : read_avro_footer(input.open());
  SchemaMaker maker{input, options.runtime, is_orc, highest_id(footer.columns)};
  const Schema schema{.fields = maker.fields_of(footer.columns)};

  const auto request = std::make_shared<FileRequest>();
  request->table = {.metadata = std::make_shared<TableMetadata>(), .runtime = options.runtime};
  // Readers make batches of a sixteenth of their memory.
  request->table.runtime.memory_bytes = 32 * static_cast<int64_t>(options.piece_bytes());
  request->file.path = input.name;
  request->file.record_count = footer.row_count;
  request->columns = make_read_schema(schema);
  request->name_mapping = std::make_shared<const NameMapping>(make_name_mapping(schema));

  const auto cut = [input, request, is_orc] {
    auto next = [splits = (is_orc ? split_orc : split_avro)(input.open(), request),
                 current = size_t{0}]() mutable -> Batch {
      for (; current < splits.size(); splits[current++] = {}) {
        if (Batch batch = splits[current].next()) return batch;
      }
      return nullptr;
    };
    return cut_batches(std::move(next), input.size, request->file.record_count);
  };
  return {.input = input,
          .description = is_orc ? "ORC" : "Avro",
          .cut = cut,
          .typed = request->columns->arrow};
}

}  // namespace bergy::ingest
