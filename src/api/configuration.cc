#include "api/configuration.h"

#include <unistd.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "catalog/hadoop/hadoop_catalog.h"
#include "catalog/sql/sqlite.h"
#include "io/local_file_io.h"
#include "io/location.h"

namespace bergy {
namespace {

constexpr std::string_view kDefaultName = "default";

std::string variable(const Environment& environment, std::string_view name) {
  return text_property(environment.variables, name);
}

std::vector<std::string> configuration_files(const Environment& environment) {
  std::vector<std::string> files;
  const auto add = [&](const std::string& folder, std::string_view name) {
    if (!folder.empty()) files.push_back(join_location(folder, name));
  };
  add(environment.folder, ".bergy.yaml");
  add(environment.folder, ".pyiceberg.yaml");
  add(variable(environment, "PYICEBERG_HOME"), ".pyiceberg.yaml");
  add(variable(environment, "HOME"), ".bergy.yaml");
  add(variable(environment, "HOME"), ".pyiceberg.yaml");
  std::erase_if(files, [](const std::string& file) { return ::access(file.c_str(), F_OK) != 0; });
  return files;
}

// Errors give a line and never its text, which may be a secret.
void require_map(const YAML::Node& node) {
  if (!node.IsMap() && !node.IsNull()) {
    fail(ErrorKind::Usage, "line {} should hold 'key: value' pairs", node.Mark().line + 1);
  }
}

// Nested keys are joined with dots.
void read_properties(const YAML::Node& node, const std::string& prefix, Properties& properties,
                     int& pairs_left) {
  // An alias can make a mapping hold itself, or many copies of another.
  constexpr int kDeepest = 8;
  if (std::ranges::count(prefix, '.') > kDeepest) {
    fail(ErrorKind::Usage, "line {} is nested too deeply", node.Mark().line + 1);
  }
  require_map(node);
  for (const auto& entry : node) {
    if (--pairs_left < 0) {
      fail(ErrorKind::Usage, "line {} expands to too many settings", node.Mark().line + 1);
    }
    const std::string key = prefix + to_lower(entry.first.Scalar());
    if (entry.second.IsScalar()) properties[key] = entry.second.Scalar();
    if (entry.second.IsMap()) read_properties(entry.second, key + ".", properties, pairs_left);
  }
}

YAML::Node parse_yaml(const std::string& text) {
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    fail(ErrorKind::Usage, "line {} is not valid YAML", error.mark.line + 1);
  }
}

void read_file(const std::string& file, Configuration& configuration) {
  const YAML::Node root = parse_yaml(make_local_file_io()->read(file));
  require_map(root);
  int pairs_left = 100'000;
  for (const auto& section : root) {
    const std::string key = to_lower(section.first.Scalar());
    if (key == "default-catalog" && configuration.default_catalog.empty()) {
      configuration.default_catalog = section.second.Scalar();
    }
    if (key != "catalog") continue;
    require_map(section.second);
    for (const auto& catalog : section.second) {
      Properties properties;
      read_properties(catalog.second, "", properties, pairs_left);
      configuration.catalogs.try_emplace(to_lower(catalog.first.Scalar()), std::move(properties));
    }
  }
}

// In a variable's name, "__" stands for a dot and "_" for a hyphen.
std::string key_of(std::string_view variable_name) {
  std::string key = to_lower(variable_name);
  for (size_t at = 0; (at = key.find("__", at)) != std::string::npos;) key.replace(at, 2, ".");
  std::ranges::replace(key, '_', '-');
  return key;
}

void read_variables(const Environment& environment, Configuration& configuration) {
  constexpr std::string_view kPrefix = "pyiceberg-catalog.";
  for (const auto& [name, value] : environment.variables) {
    const std::string key = key_of(name);
    if (key == "pyiceberg-default-catalog") configuration.default_catalog = value;
    const size_t dot = key.find('.', kPrefix.size());
    if (!key.starts_with(kPrefix) || dot == std::string::npos) continue;
    const std::string catalog = key.substr(kPrefix.size(), dot - kPrefix.size());
    configuration.catalogs[catalog][key.substr(dot + 1)] = value;
  }
}

bool is_catalog_uri(std::string_view target) {
  const std::string scheme = to_lower(target.substr(0, target.find(':')));
  if (scheme.empty() || scheme.size() == target.size() || scheme == "file") return false;
  return std::isalpha(static_cast<unsigned char>(scheme.front())) != 0 &&
         std::ranges::all_of(scheme, [](unsigned char c) { return std::isalnum(c) || c == '+'; });
}

// Fills in the configured catalog `name`, or the default one for no name. False if there is none.
bool use_configured(std::string name, const Environment& environment, BackendOptions& options) {
  const Configuration configuration = read_configuration(environment);
  const bool must_exist = name.empty() && !configuration.default_catalog.empty();
  if (name.empty()) name = must_exist ? configuration.default_catalog : kDefaultName;
  const auto found = configuration.catalogs.find(to_lower(name));
  if (found == configuration.catalogs.end()) {
    if (must_exist)
      fail(ErrorKind::Usage, "'default-catalog' is '{}', which is not configured", name);
    return false;
  }
  options.name = name;
  options.properties = found->second;
  return true;
}

// To a REST server, `warehouse` names one of its catalogs. Other shared catalogs must not be given
// a folder that only this machine has, unasked.
bool defaults_to_local_warehouse(const Properties& properties) {
  if (!properties.contains("uri")) return !properties.contains("type");
  return is_sqlite_uri(properties.at("uri"));
}

std::string catalog_in(const std::string& folder) {
  const std::optional<std::string> path = local_path(absolute_location(folder));
  if (!path) {
    fail(ErrorKind::Usage, "a warehouse in '{}:' storage needs a catalog: give its URI or name",
         scheme_of(folder));
  }
  return "sqlite:" + join_location(*path, "catalog.db");
}

}  // namespace

Environment Environment::current() {
  Environment environment{.folder = "."};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    environment.variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

Configuration read_configuration(const Environment& environment) {
  Configuration configuration;
  for (const std::string& file : configuration_files(environment)) {
    with_context({.file = file}, [&] { read_file(file, configuration); });
  }
  read_variables(environment, configuration);
  return configuration;
}

BackendOptions resolve_catalog(std::string_view target, const std::string& warehouse,
                               const Properties& properties, const Environment& environment) {
  std::string chosen(target);
  if (chosen.empty())
    chosen = text_property(properties, "uri", variable(environment, "BERGY_CATALOG"));

  BackendOptions options;
  Properties& resolved = options.properties;
  std::string usual_warehouse = variable(environment, "BERGY_WAREHOUSE");
  if (is_catalog_uri(chosen)) {
    resolved["uri"] = chosen;
  } else if ((chosen.contains('/') || !use_configured(chosen, environment, options)) &&
             !chosen.empty()) {
    resolved["uri"] = catalog_in(chosen);
    usual_warehouse = chosen;
  }

  if (!usual_warehouse.empty()) resolved["warehouse"] = usual_warehouse;
  for (const auto& [key, value] : properties) resolved[key] = value;
  if (!warehouse.empty()) resolved["warehouse"] = warehouse;
  if (defaults_to_local_warehouse(resolved)) {
    resolved.try_emplace("warehouse", join_location(environment.folder, "warehouse"));
  }
  if (is_hadoop_catalog(resolved)) resolved["warehouse"] = hadoop_warehouse(resolved);
  if (!resolved.contains("uri") && !resolved.contains("type")) {
    resolved["uri"] = catalog_in(resolved["warehouse"]);
  }
  options.name = text_property(resolved, "catalog-name", options.name);
  return options;
}

}  // namespace bergy
