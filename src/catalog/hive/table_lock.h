#pragma once

#include <thread>

#include "base/runtime.h"
#include "catalog/hive/metastore_client.h"
#include "format/identifier.h"

namespace bergy::hive {

// The metastore's exclusive lock on a table, as Java takes it. A thread keeps it alive.
class TableLock {
 public:
  // Waits for it. `properties` are the catalog's.
  TableLock(MetastoreClient& client, const Identifier& table, const Properties& properties,
            const Runtime& runtime);
  ~TableLock();
  TableLock(const TableLock&) = delete;
  TableLock& operator=(const TableLock&) = delete;

  // Asks the metastore, which takes a lock away from a holder that has stalled.
  bool is_held() const noexcept;

 private:
  void await(const Identifier& table, int64_t state, int64_t patience_ms, const Runtime& runtime);
  void release() const noexcept;

  MetastoreClient& client_;
  thrift::Value request_;  // Names the lock.
  std::jthread heart_;
};

}  // namespace bergy::hive
