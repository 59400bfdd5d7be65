#include "table/rows/upsert_buffer.h"

#include <numeric>

#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/delete_writer.h"
#include "data/write/partitioner.h"
#include "table/rows/columns.h"
#include "table/rows/row_groups.h"

namespace bergy {
namespace {

constexpr int64_t kNoRow = -1;

std::shared_ptr<arrow::Schema> with_row_numbers(const Schema& keys) {
  const auto schema = to_arrow(keys);
  return value_or_throw(schema->AddField(schema->num_fields(), arrow::field("", arrow::int64())));
}

// The spec whose equality deletes reach every stored row of their keys. A partition's deletes reach
// only that partition, so that is the current spec only if the key decides the partition and no
// other spec was ever used.
std::optional<int32_t> spec_for_deletes(const TableMetadata& table, const RowKey& key) {
  const bool key_decides = std::ranges::all_of(table.spec().fields, [&](const PartitionField& f) {
    return std::ranges::contains(key.ids(), f.source_id) &&
           f.transform.kind != TransformKind::Unknown;
  });
  if (key_decides && table.specs.size() == 1) return table.default_spec_id;
  const auto global = std::ranges::find_if(
      table.specs, [](const PartitionSpec& spec) { return spec.fields.empty(); });
  return global != table.specs.end() ? std::optional(global->id) : std::nullopt;
}

int32_t stage_spec_for_deletes(PendingTable& table, const RowKey& key) {
  table.stage([key](Attempt& attempt) {
    return spec_for_deletes(*attempt.table.metadata, key) ? TableUpdates{}
                                                          : TableUpdates{update::AddSpec{}};
  });
  const int32_t spec_id = spec_for_deletes(*table.context().metadata, key).value();
  table.stage([key, spec_id](Attempt& attempt) {
    if (spec_for_deletes(*attempt.table.metadata, key) == spec_id) return TableUpdates{};
    fail(ErrorKind::Conflict, "the partitioning was changed while deletes were being written");
  });
  return spec_id;
}

// Buffered rows are written by name, which must still lead to the columns they were given for.
void check_same_names(const Schema& buffered, const Schema& current) {
  for_each_field(buffered.fields, [&](const Field& field) {
    const Field* now = current.find(field.id);
    if (now != nullptr && now->name == field.name) return;
    throw Error(ErrorKind::InvalidArgument,
                format_text("column '{}' was renamed or dropped while rows were waiting",
                            buffered.name_of(field.id)),
                {.hint = "Nothing was committed. Give the changes to a new upsert writer."});
  });
}

PartitionedRows partition_keys(const TableContext& table, int32_t spec_id, const RowKey& key,
                               const Batch& keys) {
  const PartitionSpec& spec = table.metadata->spec(spec_id);
  if (spec.fields.empty()) return {keys, {{.length = keys->num_rows()}}};
  return group_by_partition(table.runtime, spec, key.schema(), keys);
}

}  // namespace

UpsertBuffer::UpsertBuffer(const TableContext& table, const std::vector<std::string>& on)
    : schema_(table.metadata->schema()),
      key_(schema_, on),
      rows_(to_arrow(schema_), table.runtime.memory_bytes / 4),
      keys_(with_row_numbers(key_.schema()), table.runtime.memory_bytes / 8) {
  if (table.metadata->format_version >= 2) return;
  throw Error(ErrorKind::Unsupported, "a table of format version 1 cannot have equality deletes",
              {.hint = "Set its format-version to 2, or use upsert."});
}

void UpsertBuffer::upsert(const Batch& rows) {
  const Batch keys = key_.extract(rows);
  const int64_t first_row = rows_.rows();
  rows_.append(conform(rows, schema_));
  add_keys(keys, first_row);
}

void UpsertBuffer::remove(const Batch& keys) { add_keys(key_.extract(keys), std::nullopt); }

void UpsertBuffer::add_keys(const Batch& keys, std::optional<int64_t> first_row) {
  std::vector<int64_t> numbers(keys->num_rows(), kNoRow);
  if (first_row) std::ranges::iota(numbers, *first_row);
  keys_.append(
      value_or_throw(keys->AddColumn(keys->num_columns(), "", long_column(std::move(numbers)))));
}

PositionSet UpsertBuffer::write_deletes(PendingTable& table, int32_t spec_id,
                                        SnapshotChange& change) const {
  const TableContext context = table.context();
  const int number_column = static_cast<int>(key_.schema().fields.size());
  Chunker files(context.runtime.memory_bytes / 16, [&](const Batch& numbered) {
    const PartitionedRows keys = partition_keys(
        context, spec_id, key_, value_or_throw(numbered->RemoveColumn(number_column)));
    for (const auto& [partition, offset, length] : keys.groups) {
      for (DataFile& file : write_equality_deletes(
               context, key_.ids(), keys.rows->Slice(offset, length), spec_id, partition)) {
        table.written().add(file.path);
        change.added.push_back(std::move(file));
      }
    }
  });
  RowCollector distinct(context.runtime, [&](const Batch& keys) { files.add(keys); });

  RowGroups groups(share_of(context.runtime, 4), ascending_by(key_.ids(), key_.schema()));
  const BatchReader keys = keys_.read();
  while (const Batch batch = next_batch(*keys)) groups.add(batch);
  PositionSet superseded;
  groups.finish([&](std::span<const RowRef> mentions) {
    distinct.add(mentions.back());
    for (const auto& [batch, row] : mentions.first(mentions.size() - 1)) {
      const int64_t number = longs_of(*batch, number_column)[row];
      if (number != kNoRow) superseded.add(static_cast<uint64_t>(number));
    }
  });
  distinct.flush();
  files.flush();
  return superseded;
}

WriteResult UpsertBuffer::stage(PendingTable& table, const WriteOptions& options) const {
  if (keys_.rows() == 0) return {};
  check_same_names(schema_, table.context().metadata->schema());
  const int32_t spec_id = stage_spec_for_deletes(table, key_);
  SnapshotChange change = begin_change(table, options);
  const PositionSet superseded = write_deletes(table, spec_id, change);

  const BatchReader all = rows_.read();
  uint64_t number = 0;
  const BatchReader latest = make_reader(all->schema(), [&]() -> Batch {
    const Batch batch = next_batch(*all);
    if (!batch) return nullptr;
    std::vector<uint32_t> dropped;
    for (uint32_t row = 0; row < batch->num_rows(); ++row) {
      if (superseded.contains(number++)) dropped.push_back(row);
    }
    return without_rows(batch, dropped);
  });
  change.added.append_range(write_rows(table.context(), table.written(), *latest));
  return stage_change(table, std::move(change));
}

}  // namespace bergy
