#include "table/rows/upsert.h"

#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/write/batches.h"
#include "table/rows/each_file.h"
#include "table/rows/row_change.h"

// The source's keys are indexed, and only the table's key columns are read to find them. Keys that
// do not fit in memory together are split by hash, and the table's are read once for each share.
namespace bergy {
namespace {

constexpr size_t kUpdate = 0;
constexpr size_t kInsert = 1;

// What one key column of the source holds.
class KeyValues {
 public:
  void add(const Type& type, const arrow::Array& column) {
    for (int64_t row = 0; row < column.length(); ++row) {
      const ValueView value = view_at(type, column, row);
      if (lowest_.is_null() || compare(value, view_of(lowest_)) < 0) lowest_ = to_value(value);
      if (compare(value, view_of(highest_)) > 0) highest_ = to_value(value);
      if (distinct_.size() <= kMostListed) distinct_.insert(to_value(value));
    }
  }

  Filter to_filter(int32_t id, const Type& type) const {
    if (distinct_.empty()) return {false};
    if (distinct_.size() <= kMostListed) {
      return {Filter::Test{id, type, Op::In, {distinct_.begin(), distinct_.end()}}};
    }
    return all_of({Filter{Filter::Test{id, type, Op::GtEq, {lowest_}}},
                   Filter{Filter::Test{id, type, Op::LtEq, {highest_}}}});
  }

 private:
  // A list prunes buckets and the gaps of a range too.
  static constexpr size_t kMostListed = 200;

  Value lowest_;
  Value highest_;
  std::set<Value> distinct_;
};

struct SourceKeys {
  Filter filter;  // Passes every one of them.
  int64_t index_bytes = 0;
};

SourceKeys survey(const Spool& source, const RowKey& key) {
  constexpr int64_t kIndexBytesPerKey = 128;
  const std::vector<Type> types = key.types();
  std::vector<KeyValues> values(types.size());
  SourceKeys result;
  const BatchReader rows = source.read();
  while (const Batch batch = next_batch(*rows)) {
    const Batch keys = key.extract(batch);
    const KeyColumns columns = key.columns(*keys);
    for (size_t i = 0; i < types.size(); ++i) values[i].add(types[i], *columns[i]);
    result.index_bytes += (3 * byte_size(*keys)) + (kIndexBytesPerKey * keys->num_rows());
  }
  std::vector<Filter> tests;
  for (size_t i = 0; i < types.size(); ++i) {
    tests.push_back(values[i].to_filter(key.ids()[i], types[i]));
  }
  result.filter = all_of(std::move(tests));
  return result;
}

// Turns one share of the source's rows into edits.
class Share {
 public:
  Share(const Runtime& runtime, const Spool& source, const RowKey& key, size_t number,
        size_t shares)
      : runtime_(runtime), source_(source), key_(key) {
    rows_by_key_.reserve(source.rows() / shares);
    const BatchReader rows = source.read();
    while (const Batch batch = next_batch(*rows)) index(key.extract(batch), number, shares);
  }

  void find_matches(const RowEditor& editor) {
    if (rows_by_key_.empty() || editor.tasks().empty()) return;
    const KeyIndex sieve(key_.types(), {&columns_, 1});
    const ReadRequest request{.projection = with_positions(*editor.table().metadata, key_.schema()),
                              .filter = editor.filter(),
                              .filter_is_hint = true};
    for_each_file(editor.table(), request, editor.tasks(),
                  [&](size_t task, arrow::RecordBatchReader& rows, const TableContext&) {
                    while (const Batch batch = next_batch(rows)) {
                      match(task, sieve.select(batch, key_.columns(*batch)));
                    }
                  });
    std::ranges::sort(matches_, {}, &Match::source_row);
  }

  void add_edits(RowEditor& editor) const {
    const BatchReader rows = source_.read();
    auto match = matches_.begin();
    size_t source_row = 0;
    for (const std::vector<uint32_t>& members : members_) {
      std::vector<RowEdit> edits;
      std::vector<uint32_t> values;
      for (const uint32_t row : members) {
        for (; match != matches_.end() && match->source_row == source_row; ++match) {
          edits.push_back({kUpdate, match->task, match->position});
        }
        if (edits.size() == values.size()) edits.push_back({.clause = kInsert});
        values.resize(edits.size(), row);
        ++source_row;
      }
      editor.add(edits, take_rows(runtime_, next_batch(*rows), values));
    }
  }

 private:
  struct Match {
    size_t source_row;  // Among the share's.
    size_t task;
    int64_t position;
  };

  void index(Batch keys, size_t number, size_t shares) {
    auto encoded = key_.encode(*keys);
    std::vector<uint32_t>& members = members_.emplace_back();
    for (uint32_t row = 0; row < keys->num_rows(); ++row) {
      if (shares == 1 || std::hash<std::string_view>()(encoded->GetView(row)) % shares == number) {
        members.push_back(row);
      }
    }
    if (shares > 1) {
      keys = take_rows(runtime_, keys, members);
      encoded = key_.encode(*keys);
    }
    for (int64_t row = 0; row < keys->num_rows(); ++row) {
      if (rows_by_key_.emplace(encoded->GetView(row), rows_by_key_.size()).second) continue;
      throw Error(ErrorKind::InvalidArgument,
                  format_text("more than one row has the key {}", key_.describe(*keys, row)),
                  {.hint = "Nothing was changed. Give each key once."});
    }
    columns_.push_back(key_.columns(*keys));
    encoded_.push_back(std::move(encoded));
  }

  void match(size_t task, const Batch& stored) {
    const auto encoded = key_.encode(*stored);
    std::vector<Match> found;
    for (int64_t row = 0; const int64_t position : positions_of(*stored)) {
      found.push_back({rows_by_key_.at(encoded->GetView(row++)), task, position});
    }
    const std::scoped_lock lock(mutex_);
    matches_.append_range(found);
  }

  const Runtime& runtime_;
  const Spool& source_;
  const RowKey& key_;
  // For each batch of the source: the rows that are in the share, and their keys in two forms.
  std::vector<std::vector<uint32_t>> members_;
  std::vector<KeyColumns> columns_;
  std::vector<std::shared_ptr<arrow::BinaryArray>> encoded_;
  std::unordered_map<std::string_view, size_t> rows_by_key_;
  std::mutex mutex_;
  std::vector<Match> matches_;
};

}  // namespace

Upsert::Upsert(BatchReader source, UpsertOptions options)
    : source_(std::move(source)), options_(std::move(options)) {
  if (!source_) fail(ErrorKind::InvalidArgument, "the stream of rows is null");
  source_schema_ = source_->schema();
}

void Upsert::spool_source(const Schema& columns, const Runtime& runtime) {
  rows_.emplace(to_arrow(columns), runtime.memory_bytes / 8);
  const int64_t chunk_bytes = chunk_bytes_within(runtime.memory_bytes);
  Chunker chunker(chunk_bytes, [&](const Batch& chunk) { rows_->append(chunk); });
  while (const Batch batch = next_batch(*source_)) {
    runtime.cancellation->check();
    throw_if_failed(batch->Validate(), ErrorKind::InvalidArgument);
    for_each_slice(batch, chunk_bytes,
                   [&](const Batch& rows) { chunker.add(conform(rows, columns)); });
  }
  chunker.flush();
  source_ = nullptr;
}

RowsResult Upsert::stage(PendingTable& table) {
  merge_schema_if_asked(table, *source_schema_, options_.write);
  const TableContext context = table.context();
  const Schema& schema = context.metadata->schema();
  const RowKey key(schema, options_.on);

  std::vector<ColumnPath> columns;
  for (const std::string& name : source_schema_->field_names()) columns.push_back({name});
  const Clauses clauses(schema, columns,
                        {assigning_all(RowAction::Update, columns.size()),
                         assigning_all(RowAction::Insert, columns.size())});
  if (!rows_) spool_source(clauses.values(), context.runtime);
  // The source itself failed on an earlier run, and what was read must not pass for the whole.
  if (source_)
    fail(ErrorKind::InvalidArgument, "the stream of rows failed, and cannot be read again");

  const SourceKeys keys = survey(*rows_, key);
  RowChange change(table, RowCommand::Merge, keys.filter, options_.write);
  RowEditor editor(change.target(), change.plan(), clauses);
  const size_t shares =
      1 + (keys.index_bytes / std::max<int64_t>(1, context.runtime.memory_bytes / 4));
  for (size_t number = 0; number < shares; ++number) {
    Share share(context.runtime, *rows_, key, number, shares);
    share.find_matches(editor);
    share.add_edits(editor);
  }
  return change.stage(editor);
}

}  // namespace bergy
