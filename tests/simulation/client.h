#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bergy/catalog.h"
#include "simulation/checker.h"

namespace bergy::simulation {

// id and value, both long.
Schema row_schema();
std::shared_ptr<arrow::RecordBatchReader> to_reader(const Rows& rows);

enum class JobKind : uint8_t {
  Append,
  Change,
  Read,
  Transaction,
  Mark,
  Rollback,
  Reshape,
  Compact,
  Expire,
  RemoveOrphans,
};

// What the clients of one seed do.
struct Workload {
  std::vector<std::string> tables;
  // Drawn from evenly, so a kind is listed as often as it should occur.
  std::vector<JobKind> kinds;
  // Ids are below this. With few, jobs conflict often.
  int64_t ids = 0;
};

// A user of the library, which runs one job at a time and starts again when it dies.
class Client {
 public:
  Client(std::string name, bool uses_server, const Workload& workload);

  // Tells the checker of it. True if it was acknowledged.
  bool run_job(JobKind kind);

 private:
  void perform(JobKind kind, Job& job);
  Statement choose_statement(const Job& job, std::initializer_list<Statement::Kind> kinds) const;
  const std::string& choose_table() const;
  void run_alone(Job& job, std::initializer_list<Statement::Kind> kinds);
  void run_transaction(Job& job);
  Table open(const std::string& name);

  std::string name_;
  bool uses_server_;
  const Workload& workload_;
  std::shared_ptr<struct Process> process_;
  std::optional<Catalog> catalog_;
  // Kept between jobs, and so stale.
  std::map<std::string, Table> handles_;
};

}  // namespace bergy::simulation
