#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "bergy/sql.h"
#include "sql/pipe_spool.h"
#include "sql/session.h"
#include "sql/view_trail.h"

namespace bergy::sql {

// One statement's use of DuckDB. Its scans, streams and DuckDB transaction end with it.
// DuckDB starts only when one of these calls needs it.
class Query {
 public:
  using Attempt = std::function<SqlResult()>;

  // The table that `store` fills.
  static constexpr std::string_view kStoredRows = "memory.main.bergy_stored_rows";

  explicit Query(Session& session) : session_(session) {}
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() { reset(); }

  Session& session() { return session_; }
  Engine& engine();
  PipeSpool& pipes() { return pipes_; }
  ViewTrail& views() { return views_; }

  // Says that the statement writes rows. Call it before anything that needs DuckDB.
  void feed_writer() { feeds_writer_ = true; }

  // Starts `attempt` afresh while the tables that it finds are not all of one instant.
  SqlResult run_at_one_instant(const Attempt& attempt);
  // The same, and outside a transaction also when a rival's commit to `table` made its work wrong.
  SqlResult rerun_on_conflict(Table table, const Attempt& attempt);

  // Prunes the scans for `sql`, which must be what runs next.
  void prune_for(const SqlText& sql);
  // The same for the statement's only query. Gives what to run in its place, in which DuckDB may
  // read some of the scans' files itself.
  SqlText choose_readers(const SqlText& sql);
  // Prunes and runs. Null for a statement without rows. Ends the stream given before.
  BatchReader run(const SqlText& sql);
  // The same with `choose_readers`.
  BatchReader run_alone(const SqlText& sql);
  // Prunes and runs a query, and keeps its rows until the statement ends.
  void store(const SqlText& sql);
  // Keeps what the statement changed in DuckDB itself, such as a temporary table.
  void finish();

 private:
  void close_stream();
  // Forgets everything but what came from pipes.
  void reset();

  Session& session_;
  PipeSpool pipes_;
  ViewTrail views_;
  std::jthread watcher_;
  BatchReader stream_;
  // The user's `disabled_optimizers`, while more are disabled.
  std::optional<std::string> own_optimisers_;
  bool feeds_writer_ = false;
  bool in_transaction_ = false;
  bool has_stored_rows_ = false;
};

}  // namespace bergy::sql
