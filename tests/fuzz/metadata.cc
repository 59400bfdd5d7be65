#include "format/metadata_json.h"
#include "format/table_update.h"
#include "format/view_metadata.h"
#include "fuzz/sample.h"
#include "fuzz/target.h"

namespace bergy::fuzz {
namespace {

template <typename Parse>
void check_round_trip(const std::string& written, Parse parse) {
  must_accept("what was read can be written and read again", [&] {
    const std::string again = to_json(parse(written));
    require(again == written, "a round trip changes nothing", written + '\n' + again);
  });
}

void use_table(const TableMetadata& table) {
  check_round_trip(to_json(table),
                   [](std::string_view text) { return parse_table_metadata(text); });
  table.ancestors(table.head());
  accepts([&] { table.unified_partition_type(); });
  accepts([&] { table.partition_type(table.spec()); });
  const TableUpdate updates[] = {update::SetProperties{{{"a", "b"}}},
                                 update::AddSchema{table.schema()}, update::AddSpec{table.spec()}};
  accepts([&] { apply_updates(&table, updates, table.last_updated_ms); });
}

void run(std::string_view input) {
  if (input.contains("view-uuid")) {
    check_round_trip(to_json(parse_view_metadata(input)), parse_view_metadata);
  } else {
    use_table(parse_table_metadata(input));
  }
}

}  // namespace

Target metadata_target() {
  return {"metadata", run, [] { return sample_files("", ".metadata.json"); }};
}

}  // namespace bergy::fuzz
