#include "sql/query.h"

#include "sql/pruning_hints.h"

namespace bergy::sql {

Query::~Query() {
  if (!watcher_.joinable()) return;
  watcher_ = {};
  close_stream();
  try {
    if (in_transaction_) session_.engine().execute("ROLLBACK");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the statement has failed already.
  }
  session_.engine().scans().clear();
}

Engine& Query::engine() {
  Engine& engine = session_.engine();
  if (!watcher_.joinable()) watcher_ = engine.watch_cancellation();
  return engine;
}

void Query::close_stream() {
  if (stream_) std::ignore = std::exchange(stream_, nullptr)->Close();
}

void Query::prune_for(const SqlText& sql) {
  close_stream();
  if (engine().scans().scans().empty()) return;
  if (!std::exchange(in_transaction_, true)) engine().execute("BEGIN");
  set_pruning_hints(engine(), sql);
}

BatchReader Query::run(const SqlText& sql) {
  prune_for(sql);
  stream_ = engine().run(sql);
  return stream_;
}

void Query::finish() {
  close_stream();
  if (!in_transaction_) return;
  engine().execute("COMMIT");
  in_transaction_ = false;
}

}  // namespace bergy::sql
