#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "bergy/table.h"
#include "commit/isolation.h"
#include "simulation/model.h"

namespace bergy::simulation {

// The key of a snapshot's summary that holds the number of the job that made it.
inline constexpr std::string_view kJobKey = "simulation.job";

// One call, or one transaction, of a client.
struct Job {
  enum class Outcome : uint8_t { Running, Acknowledged, Refused, Unknown };

  int64_t number = 0;
  std::vector<Statement> statements;
  // Of a transaction, with the metadata files that it began on.
  std::optional<Isolation> isolation;
  std::map<std::string, std::string> began_on;
  // Of a job that adds a tag or a property named `mark()`, or rolls a table back.
  std::string marked_table;
  std::optional<int64_t> rolls_back_to;

  // The checker's.
  Outcome outcome = Outcome::Running;
  size_t first_instant = 0;
  std::optional<size_t> committed_at;

  std::string mark() const { return format_text("job-{}", number); }
};

Rows read_rows(const Scan& scan);

// Sees each change of the catalog's pointers as it happens, and each job's beginning and end, and
// reports a violation at the first that the model does not allow.
class Checker {
 public:
  // From a table's name to its metadata file.
  using Pointers = std::map<std::string, std::string>;

  // Until then, tables are taken as they are found.
  void start() { has_started_ = true; }

  Job& begin_job();
  void acknowledged(Job& job);
  void failed(Job& job, const Error& error);
  void interrupted(Job& job);

  void observe(const Pointers& pointers);
  void check_removal(std::string_view path) const;
  // Reads each branch and tag from the disk again.
  void check_stored_rows();

  // Those whose rows the model knows.
  bool knows_snapshot(int64_t id) const { return snapshot_rows_.contains(id); }

 private:
  // The whole catalog between two commits.
  struct Instant {
    Pointers pointers;
    Tables tables;
  };
  struct Watched {
    TableMetadataPtr metadata;
    // The paths that it needs.
    std::set<std::string, std::less<>> files;
    // The snapshot that the model's rows are those of.
    std::optional<int64_t> head;
  };

  void check_files(const std::string& name, const Table& table);
  const std::vector<std::string>& files_of(const TableMetadataPtr& table, const Snapshot& snapshot);
  void follow_snapshots(const std::string& name, const TableMetadata& next, Tables& tables);
  void follow_marks(const std::string& name, const TableMetadata& next);
  void move_head(const std::string& name, std::optional<int64_t> to, Tables& tables);
  void count_commit(Job& job);
  void apply(const Job& job, Tables& tables) const;
  const Instant& instant_of(const Job& transaction) const;
  void check_changed_nothing(const Job& job) const;
  bool is_explained(const Job& job, const Error& error) const;

  bool has_started_ = false;
  std::deque<Job> jobs_;
  std::vector<Instant> history_{1};
  std::map<std::string, Watched> watched_;
  std::map<int64_t, Rows> snapshot_rows_;
  // By manifest list or manifest: itself, and the files that it keeps alive.
  std::map<std::string, std::vector<std::string>> contents_;
  bool has_expired_ = false;
};

}  // namespace bergy::simulation
