#pragma once

#include <optional>
#include <string>

#include "bergy/catalog.h"
#include "catalog/catalog_backend.h"
#include "cli/arguments.h"
#include "cli/output.h"

namespace bergy::cli {

// What TABLE named.
struct Source {
  Table table;
  std::optional<std::string> metadata_table;
};

// What every command works with.
struct Context {
  const GlobalOptions& options;
  const Runtime& runtime;
  Output& output;

  Catalog connect() const;
  // What `connect` opens.
  BackendOptions backend_options() const;
  // For commands that may commit.
  void warn_before_writing() const;
  // A table in the catalog wins over a folder of the same name.
  Source open(const TableArgument& argument) const;
  // The same, refusing a metadata table.
  Table open_table(const TableArgument& argument) const;
};

void run(const SqlCommand& command, const Context& context);
void run(const ScanCommand& command, const Context& context);
void run(const PlanCommand& command, const Context& context);
void run(const ChangesCommand& command, const Context& context);
void run(const LoadCommand& command, const Context& context);
void run(const ListCommand& command, const Context& context);
void run(const MaintainCommand& command, const Context& context);
void run(const CheckCommand& command, const Context& context);
void run(const DescribeCommand& command, const Context& context);
void run(const HistoryCommand& command, const Context& context);
void run(const ServeCommand& command, const Context& context);
void run(const DemoCommand& command, const Context& context);
void run(const MigrateCommand& command, const Context& context);
void run(const AdminCommand& command, const Context& context);
void run(const CompletionCommand& command, const Context& context);
void run(const SuggestCommand& command, const Context& context);

}  // namespace bergy::cli
