#include "avro/container.h"
#include "avro/iceberg_types.h"
#include "data/adopt/footer.h"

namespace bergy {
namespace {

std::vector<FooterColumn> describe(const std::vector<Field>& fields) {
  std::vector<FooterColumn> columns;
  for (const Field& field : fields) {
    columns.push_back({.name = field.name,
                       .field_id = field.id == 0 ? std::nullopt : std::optional(field.id),
                       .type = field.type.is_nested() ? Type{field.type.kind} : field.type,
                       .stored_type = to_string(field.type),
                       .children = describe(field.type.fields)});
  }
  return columns;
}

}  // namespace

Footer read_avro_footer(std::unique_ptr<InputFile> file) {
  avro::ContainerReader reader(std::move(file));
  Footer footer{
      .columns = describe(avro::to_iceberg(avro::parse_schema(reader.schema_json())).fields),
      .statistics = [](const FooterColumn&, const Type&) { return FooterStatistics(); }};
  while (const auto block = reader.next_block()) footer.row_count += block->count;
  return footer;
}

}  // namespace bergy
