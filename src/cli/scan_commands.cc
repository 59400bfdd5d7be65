// `scan`, `plan` and `changes`.

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "data/arrow_status.h"
#include "data/row_filter.h"

namespace bergy::cli {
namespace {

AsOf resolve_as_of(const Table& table, const std::optional<std::string>& text) {
  return text ? table.parse_as_of(*text) : AsOf{};
}

std::vector<int> column_positions(const arrow::Schema& schema,
                                  const std::vector<std::string>& names) {
  std::vector<int> positions(names.empty() ? schema.num_fields() : 0);
  std::ranges::iota(positions, 0);
  for (const std::string& name : names) {
    positions.push_back(schema.GetFieldIndex(to_lower(name)));
    if (positions.back() < 0) {
      throw Error(ErrorKind::NotFound, format_text("there is no column '{}'", name),
                  {.hint = suggest_nearest(name, schema.field_names())});
    }
  }
  return positions;
}

BatchReader keep_matching(const BatchReader& rows, const Predicate& where) {
  const Schema schema = schema_from_arrow(*rows->schema(), kLatestFormatVersion);
  return make_reader(rows->schema(), [=, filter = bind_predicate(where, schema)]() -> Batch {
    const Batch batch = next_batch(*rows);
    return batch ? select_rows(batch, evaluate(filter, schema, *batch)) : nullptr;
  });
}

BatchReader read_metadata_table(const Table& table, const std::string& name,
                                const ScanCommand& command) {
  BatchReader rows = table.inspect(name, resolve_as_of(table, command.as_of));
  if (!command.where.empty()) rows = keep_matching(rows, command.where);
  const std::vector<int> positions = column_positions(*rows->schema(), command.select);
  arrow::FieldVector fields;
  for (const int position : positions) fields.push_back(rows->schema()->field(position));
  int64_t wanted = command.limit.value_or(std::numeric_limits<int64_t>::max());
  return make_reader(arrow::schema(fields), [=]() mutable -> Batch {
    Batch batch = wanted > 0 ? next_batch(*rows) : nullptr;
    if (!batch) return nullptr;
    batch = value_or_throw(batch->SelectColumns(positions))->Slice(0, wanted);
    wanted -= batch->num_rows();
    return batch;
  });
}

void print_summary(const PlanSummary& summary, Output& output) {
  Listing listing(output, {{"files", TypeKind::Long},
                           {"files_skipped", TypeKind::Long},
                           {"delete_files", TypeKind::Long},
                           {"records", TypeKind::Long},
                           {"bytes", TypeKind::Long},
                           {"manifests_read", TypeKind::Long},
                           {"manifests_skipped", TypeKind::Long}});
  listing.add({summary.files, summary.files_skipped, summary.delete_files, summary.records,
               summary.bytes, summary.manifests_read, summary.manifests_skipped});
  listing.finish();
}

// "ts_day=2026-09-24/region=eu". A source column may have been dropped since.
std::string describe_partition(const TableMetadata& table, const DataFile& file) {
  std::vector<std::string> parts;
  for (const PartitionField& field : table.spec(file.spec_id).fields) {
    const Field* source = table.find_field(field.source_id);
    const Value& value = file.partition.at(parts.size());
    parts.push_back(field.name + '=' +
                    (source != nullptr ? field.transform.describe(source->type, value) : "?"));
  }
  return join(parts, "/");
}

void print_files(const Scan& scan, const TableMetadata& table, Output& output) {
  Listing listing(output, {{"file_path"},
                           {"file_format"},
                           {"spec_id", TypeKind::Int},
                           {"partition"},
                           {"record_count", TypeKind::Long},
                           {"file_size_in_bytes", TypeKind::Long},
                           {"delete_files", TypeKind::Long}});
  scan.plan([&](const ScanTask& task) {
    const DataFile& file = task.file;
    listing.add({file.path, std::string(to_string(file.format)), int64_t{file.spec_id},
                 describe_partition(table, file), file.record_count, file.size_bytes,
                 int64_t{std::ssize(task.deletes)}});
  });
  listing.finish();
}

}  // namespace

void run(const ScanCommand& command, const Context& context) {
  context.output.fit_terminal();
  const auto [table, metadata_table] = context.open(command.table);
  if (metadata_table) {
    context.output.print(*read_metadata_table(table, *metadata_table, command));
    return;
  }
  const Scan scan = table.scan({.where = command.where,
                                .select = command.select,
                                .as_of = resolve_as_of(table, command.as_of),
                                .limit = command.limit});
  context.output.print(*scan.read());
}

void run(const PlanCommand& command, const Context& context) {
  const Table table = context.open_table(command.table);
  const Scan scan =
      table.scan({.where = command.where, .as_of = resolve_as_of(table, command.as_of)});
  if (command.summary) {
    print_summary(scan.summary(), context.output);
  } else {
    print_files(scan, *table.metadata(), context.output);
  }
}

void run(const ChangesCommand& command, const Context& context) {
  context.output.fit_terminal();
  const Table table = context.open_table(command.table);
  ChangeOptions options{.from = resolve_as_of(table, command.from),
                        .to = resolve_as_of(table, command.to),
                        .on = command.key};
  if (command.appends) options.feed = ChangeFeed::Appends;
  if (command.net) options.feed = ChangeFeed::Net;
  if (command.updates || !command.key.empty()) options.feed = ChangeFeed::UpdatePairs;
  context.output.print(*table.changes(options));
}

}  // namespace bergy::cli
