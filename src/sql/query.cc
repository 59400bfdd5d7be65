#include "sql/query.h"

#include "sql/pruning_hints.h"

namespace bergy::sql {

void Query::reset() {
  if (!watcher_.joinable()) return;
  watcher_ = {};
  close_stream();
  Engine& engine = session_.engine();
  const auto clean_up = [](const auto& step) {
    try {
      step();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the statement has failed already.
    }
  };
  if (std::exchange(in_transaction_, false)) clean_up([&] { engine.execute("ROLLBACK"); });
  if (std::exchange(has_stored_rows_, false)) {
    clean_up([&] { engine.execute(format_text("DROP TABLE {}", kStoredRows)); });
  }
  if (const auto names = std::exchange(own_optimisers_, std::nullopt)) {
    clean_up([&] { engine.execute("SET disabled_optimizers = " + quote_string(*names)); });
  }
  engine.scans().clear();
}

SqlResult Query::run_at_one_instant(const Attempt& attempt) {
  while (true) {
    reset();
    try {
      return attempt();
    } catch (const Error&) {
      if (!session_.take_need_to_restart()) throw;
    }
  }
}

SqlResult Query::rerun_on_conflict(Table table, const Attempt& attempt) {
  SqlResult result;
  bool is_first = true;
  table.retry_on_conflict([&] {
    if (!std::exchange(is_first, false)) session_.begin_statement();
    result = run_at_one_instant(attempt);
  });
  return result;
}

Engine& Query::engine() {
  Engine& engine = session_.engine();
  if (watcher_.joinable()) return engine;
  watcher_ = engine.watch_cancellation();
  engine.leave_memory_for_writer(feeds_writer_);
  return engine;
}

void Query::close_stream() {
  if (stream_) std::ignore = std::exchange(stream_, nullptr)->Close();
}

void Query::prune_for(const SqlText& sql) {
  close_stream();
  if (engine().scans().scans().empty()) return;
  session_.require_one_instant();
  if (!std::exchange(in_transaction_, true)) engine().execute("BEGIN");
  set_pruning_hints(engine(), sql);
  engine().scans().restart_progress();
}

SqlText Query::choose_readers(const SqlText& sql) {
  prune_for(sql);
  const ReaderChoice choice =
      parse_reader_choice(text_property(session_.settings(), kParquetReader));
  std::optional<SqlText> direct = read_directly(engine(), sql, choice, session_.checked_files());
  if (!direct) return sql;
  // Only DuckDB can count the rows that it reads.
  session_.progress().restart(0);
  own_optimisers_ = engine().execute("SELECT current_setting('disabled_optimizers')");
  engine().execute("SET disabled_optimizers = " +
                   quote_string(format_text("{},{}", kUnsoundOnFiles, *own_optimisers_)));
  return *std::move(direct);
}

BatchReader Query::run_alone(const SqlText& sql) {
  stream_ = engine().run(choose_readers(sql));
  return stream_;
}

BatchReader Query::run(const SqlText& sql) {
  prune_for(sql);
  stream_ = engine().run(sql);
  return stream_;
}

void Query::store(const SqlText& sql) {
  prune_for(sql);
  engine().run(SqlText(format_text("CREATE OR REPLACE TABLE {} AS ", kStoredRows)) << sql);
  has_stored_rows_ = true;
  // They must outlast the rollback that follows a failure, whose reason may need a second run.
  finish();
}

void Query::finish() {
  close_stream();
  if (!in_transaction_) return;
  engine().execute("COMMIT");
  in_transaction_ = false;
}

}  // namespace bergy::sql
