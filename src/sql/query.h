#pragma once

#include <thread>
#include <vector>

#include "sql/session.h"

namespace bergy::sql {

// One statement's use of DuckDB. Its scans, streams and DuckDB transaction end with it.
// DuckDB starts only when one of these calls needs it.
class Query {
 public:
  explicit Query(Session& session) : session_(session) {}
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  Session& session() { return session_; }
  Engine& engine();

  // Prunes the scans for `sql`, which must be what runs next.
  void prune_for(const SqlText& sql);
  // Prunes and runs. Null for a statement without rows. Ends the stream given before.
  BatchReader run(const SqlText& sql);
  // Keeps what the statement changed in DuckDB itself, such as a temporary table.
  void finish();

 private:
  void close_stream();

  Session& session_;
  std::jthread watcher_;
  BatchReader stream_;
  bool in_transaction_ = false;
};

}  // namespace bergy::sql
