#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/properties.h"
#include "cli/load_options.h"
#include "server/options.h"

// A command line as values.
namespace bergy::cli {

enum class OutputFormat : uint8_t { Table, Csv, Json, JsonLines, Parquet, ArrowStream, ArrowFile };

struct GlobalOptions {
  std::string catalog;
  std::string warehouse;
  Properties properties;
  OutputFormat format = OutputFormat::Table;
  std::string output;  // Empty for standard output.
  bool escape_formulas = false;
  std::optional<int> threads;
  std::optional<int64_t> memory_bytes;
};

struct TableArgument {
  std::string text;
  bool moved = false;
};

// With neither, statements come from standard input.
struct SqlCommand {
  std::optional<std::string> statements;
  std::optional<std::string> file;
};

struct ScanCommand {
  TableArgument table;
  std::string where;
  std::vector<std::string> select;
  std::optional<std::string> as_of;
  std::optional<int64_t> limit;
};

struct PlanCommand {
  TableArgument table;
  std::string where;
  std::optional<std::string> as_of;
  bool summary = false;
};

struct ChangesCommand {
  TableArgument table;
  std::optional<std::string> from;
  std::optional<std::string> to;
  bool appends = false;
  bool updates = false;
  bool net = false;
  std::vector<std::string> key;
};

struct ListCommand {
  std::string name;  // Empty for the whole catalog.
};

struct MaintainCommand {
  std::string name;  // A table or a namespace; empty with `all`.
  bool all = false;
  bool dry_run = false;
  bool force = false;
  std::optional<std::chrono::milliseconds> expire_older_than;
  std::optional<std::chrono::milliseconds> orphans_older_than;
};

struct CheckCommand {
  TableArgument table;
  bool deep = false;
  bool repair = false;
};

struct DescribeCommand {
  TableArgument table;
};

struct HistoryCommand {
  TableArgument table;
};

using ServeCommand = server::ServerOptions;

struct DemoCommand {
  ServeCommand serve;
  bool only_makes = false;
};

struct MigrateCommand {
  std::string from;
  std::string to;
  std::string within;  // Empty for the whole catalog.
  bool dry_run = false;
};

struct AdminCommand {
  std::string action;
  std::vector<std::string> arguments;
  std::optional<std::string> oidc_subject;
  std::string state_uri;
};

struct CompletionCommand {
  std::string shell;
};

// What a completion script runs.
struct SuggestCommand {
  std::string line;  // Up to the cursor.
};

using Command =
    std::variant<SqlCommand, ScanCommand, PlanCommand, ChangesCommand, ListCommand, DescribeCommand,
                 HistoryCommand, MaintainCommand, CheckCommand, ServeCommand, AdminCommand,
                 MigrateCommand, LoadCommand, DemoCommand, CompletionCommand, SuggestCommand>;

struct Invocation {
  GlobalOptions options;
  Command command;
};

// The answer to `--help` or `--version`.
struct Reply {
  std::string text;
};

// Throws `Usage`.
std::variant<Invocation, Reply> parse_arguments(int count, const char* const* arguments);

}  // namespace bergy::cli
