#pragma once

#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bergy/catalog.h"
#include "sql/cursor.h"
#include "sql/direct_read.h"
#include "sql/engine.h"

namespace bergy::sql {

// Keys of `Session::settings`.
inline constexpr std::string_view kWapId = "spark.wap.id";
inline constexpr std::string_view kWapBranch = "spark.wap.branch";
inline constexpr std::string_view kMergeSchema = "spark.sql.iceberg.merge-schema";
inline constexpr std::string_view kOverwriteMode = "spark.sql.sources.partitionoverwritemode";

// What a name in a query stands for: a view, or a table or a part of one.
struct Relation {
  Identifier name;
  ViewMetadataPtr view;
  std::optional<Table> table;
  std::string metadata_table;
  ChangeOptions changes;  // For `kChangesTable`.
  std::string ref;        // From `branch_x` or `tag_x`.
};

struct WriteTarget {
  Table table;
  WriteOptions options;

  // The table's name, and the branch or the staging if there is one.
  std::string describe() const;
};

// What lasts from one statement to the next, and the meaning of names.
class Session {
 public:
  explicit Session(Catalog catalog);

  // The open transaction, if there is one.
  Catalog& catalog() { return transaction_ ? *transaction_ : catalog_; }
  bool in_transaction() const { return transaction_.has_value(); }
  void begin(Isolation isolation);
  // Gives the transaction up, to be committed or rolled back.
  Transaction end_transaction();

  // Started on first use.
  Engine& engine();
  // For a statement that will use it: it starts while the tables load.
  void start_engine_early();
  ProgressCounters& progress() const { return *progress_; }

  const Namespace& current_namespace() const { return current_namespace_; }
  void use(Namespace name) { current_namespace_ = std::move(name); }
  Properties& settings() { return settings_; }
  CheckedFiles& checked_files() { return checked_files_; }

  // A statement sees one version of each table; the next sees the latest.
  void begin_statement();
  // Tables are loaded one by one, so a commit to several may have come in between. If so this
  // loads versions that belong together, and throws: the statement must start again with them.
  void require_one_instant();
  bool take_need_to_restart() { return std::exchange(needs_restart_, false); }

  // The catalog's name may come first. A bare name is in `context`, by default the current
  // namespace.
  Identifier identify(const std::vector<std::string>& parts, const Namespace& context);
  Identifier identify(const Name& name) { return identify(name.parts, current_namespace_); }
  Namespace identify_namespace(const Name& name);

  std::optional<Relation> find_relation(const Name& name, const Namespace& context);
  // Throws `NotFound` with the nearest name.
  [[noreturn]] void fail_missing(const Name& name, const Namespace& context);
  Relation relation(const Name& name);
  Table table(const Name& name);

  // The table, with the branch or the staging that its name and the settings ask for.
  WriteTarget write_target(const Name& name);
  // The branch of write-audit-publish if the table has it, else the current state.
  AsOf default_state(const Table& table) const;

  // Whether DuckDB has a temporary table or view of this name, which hides one of ours.
  bool is_temporary(const Name& name);
  void note_temporary_objects() { may_have_temporaries_ = true; }

  // Changelog views last for the session, and hide a table of their name too.
  void define_changelog_view(const std::string& name, Identifier table, ChangeOptions options);
  std::optional<Relation> find_changelog_view(const Name& name);
  bool drop_changelog_view(const Name& name);

 private:
  struct ChangelogView {
    Identifier table;
    ChangeOptions options;
  };

  // Gives whether any had changed.
  bool reload_tables();
  std::optional<Table> find_table(const Identifier& name);
  std::optional<Table> find_parent_table(const Name& name, const Namespace& context);

  Catalog catalog_;
  std::optional<Transaction> transaction_;
  Namespace current_namespace_;
  Properties settings_;
  CheckedFiles checked_files_;
  std::map<Identifier, std::optional<Table>> tables_;
  int64_t tables_of_one_instant_ = 0;
  bool needs_restart_ = false;
  std::map<std::string, ChangelogView> changelog_views_;
  bool may_have_temporaries_ = false;
  std::unique_ptr<ProgressCounters> progress_ = std::make_unique<ProgressCounters>();
  std::future<std::unique_ptr<Engine>> starting_engine_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace bergy::sql
