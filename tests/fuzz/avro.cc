#include <arrow/api.h>

#include "avro/container.h"
#include "avro/iceberg_types.h"
#include "avro/values.h"
#include "bergy/catalog.h"
#include "data/arrow_status.h"
#include "fuzz/sample.h"
#include "fuzz/target.h"

namespace bergy::fuzz {
namespace {

// A record of no bytes can be repeated any number of times, which is slow and no fault.
constexpr int64_t kMostRecords = 10'000;

void read_by_its_own_schema(std::string_view input) {
  avro::ContainerReader reader(input);
  const avro::Node schema = avro::parse_schema(reader.schema_json());
  const Type type = avro::to_iceberg(schema);
  int64_t records = 0;
  while (const std::optional<avro::Block> block = reader.next_block()) {
    avro::Decoder decoder(block->bytes);
    for (int64_t i = 0; i < block->count && ++records < kMostRecords; ++i) {
      avro::read_value(decoder, schema, type);
    }
  }
}

void read_as_a_tables_file(std::string_view input) {
  static const auto io = sample_storage();
  static const Scan scan = [] {
    const BackendOptions options = catalog_in_memory(io, 2);
    Catalog catalog("default", open_backend(options), options.runtime);
    return catalog.register_table("t", sample_location("every_type")).scan();
  }();
  static const std::string location = scan.plan().at(0).file.path;
  io->put(location, input);
  const auto reader = scan.read();
  for (int64_t rows = 0; rows < kMostRecords;) {
    std::shared_ptr<arrow::RecordBatch> batch;
    throw_if_failed(reader->ReadNext(&batch));
    if (!batch) return;
    const arrow::Status validity = batch->Validate();
    require(validity.ok(), "a scan gives valid arrays", validity.message());
    rows += batch->num_rows();
  }
}

void run(std::string_view input) {
  avro::parse_schema(avro::ContainerReader(input).schema_json());
  accepts([&] { read_by_its_own_schema(input); });
  read_as_a_tables_file(input);
}

}  // namespace

Target avro_target() {
  return {"avro", run, [] { return sample_files("/data/", ".avro"); }};
}

}  // namespace bergy::fuzz
