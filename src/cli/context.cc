#include <algorithm>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "api/configuration.h"
#include "base/error.h"
#include "catalog/hadoop/hadoop_catalog.h"
#include "cli/commands.h"
#include "io/location.h"

namespace bergy::cli {
namespace {

std::optional<std::string> find_metadata_table(std::string_view name) {
  std::string lower = to_lower(name);
  if (!std::ranges::contains(metadata_table_names(), lower)) return std::nullopt;
  return lower;
}

// A name can hold a slash only inside quotes.
bool is_clearly_a_location(std::string_view text) {
  return text.substr(0, text.find_first_of("\"`")).contains('/') || text == "." || text == ".." ||
         text.ends_with(".metadata.json") || text.ends_with(".metadata.json.gz");
}

bool exists_locally(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::exists(path, unknown);
}

// `LOCATION#snapshots` names a metadata table, as it does for Iceberg Java.
Source open_location(const TableArgument& argument, const Context& context) {
  const OpenOptions options{.moved = argument.moved,
                            .properties = context.options.properties,
                            .runtime = context.runtime};
  const std::string& text = argument.text;
  const size_t mark = text.rfind('#');
  const auto metadata_table =
      mark == std::string::npos ? std::nullopt : find_metadata_table(text.substr(mark + 1));
  return {.table = open_table(metadata_table ? text.substr(0, mark) : text, options),
          .metadata_table = metadata_table};
}

std::optional<Source> find_named(const Catalog& catalog, const std::string& dotted) {
  if (const auto table = catalog.find_table(dotted)) return Source{.table = *table};
  std::vector<std::string> parts = parse_dotted_name(dotted);
  const auto metadata_table = find_metadata_table(parts.back());
  parts.pop_back();
  if (parts.empty() || !metadata_table) return std::nullopt;
  // `sales.files` is more likely a missing table than part of a missing table `sales`.
  if (catalog.namespace_exists(parts) && !catalog.find_table(to_dotted_name(parts))) {
    return std::nullopt;
  }
  return Source{.table = catalog.table(to_dotted_name(parts)), .metadata_table = metadata_table};
}

}  // namespace

Catalog Context::connect() const {
  return bergy::connect(
      options.catalog,
      {.warehouse = options.warehouse, .properties = options.properties, .runtime = runtime});
}

BackendOptions Context::backend_options() const {
  BackendOptions catalog = resolve_catalog(options.catalog, options.warehouse, options.properties,
                                           Environment::current());
  catalog.runtime = runtime;
  return catalog;
}

void Context::warn_before_writing() const {
  const Properties properties = backend_options().properties;
  if (!is_hadoop_catalog(properties) || scheme_of(hadoop_warehouse(properties)).contains("hdfs") ||
      boolean_property(properties, "hadoop.only-bergy-writes", false)) {
    return;
  }
  report(
      "warning: outside HDFS, Java can overwrite commits to a Hadoop catalog. If nothing else "
      "writes to it, set hadoop.only-bergy-writes=true.");
}

Source Context::open(const TableArgument& argument) const {
  const std::string& text = argument.text;
  if (argument.moved || is_clearly_a_location(text)) return open_location(argument, *this);
  const Catalog catalog = connect();
  if (const auto source = find_named(catalog, text)) return *source;
  if (exists_locally(text.substr(0, text.rfind('#')))) return open_location(argument, *this);
  try {
    return {.table = catalog.table(text)};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound || !catalog.find_view(text)) throw;
    throw Error(ErrorKind::InvalidArgument, format_text("'{}' is a view, not a table", text),
                {.hint = "Query or describe it with 'bergy sql'."});
  }
}

Table Context::open_table(const TableArgument& argument) const {
  const Source source = open(argument);
  if (source.metadata_table) {
    throw Error(ErrorKind::Usage, format_text("'{}' is a metadata table", argument.text),
                {.hint = "Read it with 'bergy scan', or name the table itself."});
  }
  return source.table;
}

}  // namespace bergy::cli
