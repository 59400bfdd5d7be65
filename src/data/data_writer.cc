#include "data/data_writer.h"

#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/write/background_job.h"
#include "data/write/batches.h"
#include "data/write/partitioned_writer.h"
#include "format/metadata_columns.h"

namespace bergy {
namespace {

void check_spec(const TableMetadata& table) {
  for (const PartitionField& field : table.spec().fields) {
    if (field.transform.kind == TransformKind::Unknown) {
      fail(ErrorKind::Unsupported,
           "cannot write to a table partitioned by the unknown transform {}",
           to_string(field.transform));
    }
    if (field.transform.kind != TransformKind::Void && !table.schema().find(field.source_id)) {
      throw Error(ErrorKind::InvalidArgument,
                  format_text("the column of partition field '{}' is gone", field.name),
                  {.hint = "Drop the partition field."});
    }
  }
}

Schema stored_schema(const TableMetadata& table, const DataWriterOptions& options) {
  Schema schema = table.schema();
  if (!options.keep_row_lineage) return schema;
  for (const char* name : {"_row_id", "_last_updated_sequence_number"}) {
    if (auto column = find_metadata_column(table, name)) schema.fields.push_back(*column);
  }
  return schema;
}

}  // namespace

// The caller's thread conforms rows and gathers them into chunks, while the executor partitions,
// sorts and encodes the chunk before.
struct DataWriter::State {
  State(const TableContext& table, const Schema& schema, const SortKeys& sort_keys,
        std::optional<int32_t> sort_order_id)
      : files(table, {.schema = schema,
                      .spec_id = table.metadata->default_spec_id,
                      .metrics_modes = metrics_modes(*table.metadata),
                      .sort_order_id = sort_order_id}),
        runtime(files.table().runtime),
        chunk_bytes(chunk_bytes_within(runtime.memory_bytes)),
        stream(files, Partition(files.spec().fields.size())),
        chunker(chunk_bytes,
                [this](const Batch& chunk) { job.start([this, chunk] { route(chunk); }); }),
        job(runtime.executor) {
    if (files.spec().is_partitioned()) {
      partitions.emplace(files, sort_keys);
    } else if (sort_keys) {
      Runtime half = runtime;
      half.memory_bytes /= 2;
      sorter.emplace(half, sort_keys);
    }
  }

  void route(const Batch& chunk) {
    if (partitions) return partitions->write(chunk);
    if (sorter) return sorter->add(chunk);
    stream.write(chunk, runtime.memory_bytes * 3 / 4);
  }

  std::vector<DataFile> finish() {
    chunker.flush();
    job.wait();
    if (partitions) return partitions->finish();
    if (sorter) {
      sorter->finish([this](const Batch& rows) {
        job.start([this, rows] { stream.write(rows, runtime.memory_bytes * 3 / 8); });
      });
      job.wait();
    }
    return stream.finish();
  }

  FileFactory files;
  const Runtime& runtime;
  int64_t chunk_bytes;
  std::optional<PartitionedWriter> partitions;
  // For a table without partitions.
  std::optional<Sorter> sorter;
  RollingWriter stream;
  Chunker chunker;
  BackgroundJob job;  // Last, so that it ends before what it works on.
};

DataWriter::DataWriter(const TableContext& table, DataWriterOptions options) {
  initialise_arrow();
  const TableMetadata& metadata = *table.metadata;
  check_spec(metadata);
  const Schema schema = stored_schema(metadata, options);
  if (options.sort_keys) {
    state_ = std::make_unique<State>(table, schema, options.sort_keys, 0);
    return;
  }
  const SortKeys sort_keys = sort_keys_for(metadata.sort_order(), schema);
  state_ =
      std::make_unique<State>(table, schema, sort_keys, sort_keys ? metadata.sort_order().id : 0);
}

DataWriter::~DataWriter() = default;

// The state is held here meanwhile, so that a failure takes it along, and with it every file. A
// caller that carried on could otherwise commit a part of its rows.
void DataWriter::write(const Batch& batch) {
  std::unique_ptr<State> state = take_state();
  throw_if_failed(batch->Validate(), ErrorKind::InvalidArgument);
  for_each_slice(batch, state->chunk_bytes, [&](const Batch& rows) {
    state->runtime.cancellation->check();
    state->chunker.add(conform(rows, state->files.layout().schema));
  });
  state_ = std::move(state);
}

std::vector<DataFile> DataWriter::finish() {
  const std::unique_ptr<State> state = take_state();
  std::vector<DataFile> files = state->finish();
  state->runtime.cancellation->check();
  state->files.keep();
  return files;
}

std::unique_ptr<DataWriter::State> DataWriter::take_state() {
  if (!state_) fail(ErrorKind::InvalidArgument, "the writer has already finished or failed");
  return std::move(state_);
}

}  // namespace bergy
