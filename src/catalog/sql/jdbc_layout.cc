#include "catalog/sql/jdbc_layout.h"

#include <algorithm>

namespace bergy {
namespace {

// The property that keeps an empty namespace in being.
constexpr std::string_view kExists = "exists";

constexpr std::string_view kOneEntry =
    "catalog_name = ? AND table_namespace = ? AND table_name = ?";

std::string stored(const Namespace& name) {
  for (const std::string& level : name) {
    if (level.empty() || level.contains('.')) {
      fail(ErrorKind::InvalidArgument,
           "'{}' cannot be a level of a namespace: a SQL catalog separates levels with dots",
           level);
    }
  }
  return join(name, ".");
}

// PyIceberg, and Java before V1, leave the type NULL.
EntryKind kind_of(std::string_view type) {
  return type == "VIEW" ? EntryKind::View : EntryKind::Table;
}

}  // namespace

JdbcLayout::JdbcLayout(Database* database, std::string_view catalog, bool is_complete)
    : database_(database), catalog_(catalog) {
  has_entries_ = has_types_ = has_properties_ = is_complete;
  if (database == nullptr || is_complete) return;
  const std::vector<std::string> columns = database->columns_of("iceberg_tables");
  has_entries_ = !columns.empty();
  has_types_ = std::ranges::contains(columns, "iceberg_type");
  has_properties_ = !database->columns_of("iceberg_namespace_properties").empty();
}

void JdbcLayout::create_missing_tables() {
  if (!has_entries_) {
    database_->execute(
        "CREATE TABLE iceberg_tables (catalog_name VARCHAR(255) NOT NULL, "
        "table_namespace VARCHAR(255) NOT NULL, table_name VARCHAR(255) NOT NULL, "
        "metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000), "
        "iceberg_type VARCHAR(5), PRIMARY KEY (catalog_name, table_namespace, table_name))",
        {});
    has_entries_ = has_types_ = true;
  }
  if (!has_properties_) {
    database_->execute(
        "CREATE TABLE iceberg_namespace_properties (catalog_name VARCHAR(255) NOT NULL, "
        "namespace VARCHAR(255) NOT NULL, property_key VARCHAR(255), property_value VARCHAR(1000), "
        "PRIMARY KEY (catalog_name, namespace, property_key))",
        {});
    has_properties_ = true;
  }
}

void JdbcLayout::upgrade_to_v1() {
  database_->execute("ALTER TABLE iceberg_tables ADD COLUMN iceberg_type VARCHAR(5)", {});
  has_types_ = true;
}

// Prefixes are compared by the caller: LIKE has wildcards, and in SQLite ignores letter case.
std::set<Namespace> JdbcLayout::named_namespaces() const {
  std::set<Namespace> names;
  const auto add = [&](std::string_view sql) {
    for (const Database::Row& row : database_->execute(sql, {catalog_})) {
      if (!row[0].empty()) names.insert(split(row[0], '.'));
    }
  };
  if (has_entries_)
    add("SELECT DISTINCT table_namespace FROM iceberg_tables WHERE catalog_name = ?");
  if (has_properties_) {
    add("SELECT DISTINCT namespace FROM iceberg_namespace_properties WHERE catalog_name = ?");
  }
  return names;
}

Properties JdbcLayout::properties(const Namespace& name) const {
  Properties properties;
  if (!has_properties_) return properties;
  for (const Database::Row& row :
       database_->execute("SELECT property_key, property_value FROM iceberg_namespace_properties "
                          "WHERE catalog_name = ? AND namespace = ?",
                          {catalog_, stored(name)})) {
    if (row[0] != kExists) properties.emplace(row[0], row[1]);
  }
  return properties;
}

bool JdbcLayout::has_properties(const Namespace& name) const {
  const std::vector<Database::Row> rows = database_->execute(
      "SELECT namespace FROM iceberg_namespace_properties WHERE catalog_name = ? AND namespace = ?",
      {catalog_, stored(name)});
  return !rows.empty();
}

void JdbcLayout::set_properties(const Namespace& name, const Properties& properties) {
  if (properties.contains(kExists)) {
    fail(ErrorKind::InvalidArgument, "the namespace property '{}' is reserved", kExists);
  }
  const auto insert = [&](std::string_view key, std::string_view value) {
    database_->execute(
        "INSERT INTO iceberg_namespace_properties "
        "(catalog_name, namespace, property_key, property_value) VALUES (?, ?, ?, ?)",
        {catalog_, stored(name), key, value});
  };
  erase_namespace(name);
  insert(kExists, "true");
  for (const auto& [key, value] : properties) insert(key, value);
}

void JdbcLayout::erase_namespace(const Namespace& name) {
  database_->execute(
      "DELETE FROM iceberg_namespace_properties WHERE catalog_name = ? AND namespace = ?",
      {catalog_, stored(name)});
}

std::optional<Pointer> JdbcLayout::find(const Identifier& name) const {
  if (!has_entries_) return std::nullopt;
  const std::vector<Database::Row> rows =
      database_->execute(format_text("SELECT {}, metadata_location FROM iceberg_tables WHERE {}{}",
                                     type_column(), kOneEntry, database_->row_lock()),
                         {catalog_, stored(name.levels), name.name});
  if (rows.empty()) return std::nullopt;
  return Pointer{kind_of(rows[0][0]), rows[0][1]};
}

std::vector<Identifier> JdbcLayout::list(const Namespace& name, EntryKind kind) const {
  std::vector<Identifier> names;
  if (!has_entries_) return names;
  for (const Database::Row& row :
       database_->execute(format_text("SELECT {}, table_name FROM iceberg_tables "
                                      "WHERE catalog_name = ? AND table_namespace = ?",
                                      type_column()),
                          {catalog_, stored(name)})) {
    if (kind_of(row[0]) == kind) names.emplace_back(name, row[1]);
  }
  std::ranges::sort(names);
  return names;
}

std::map<Identifier, std::string> JdbcLayout::table_pointers() const {
  std::map<Identifier, std::string> pointers;
  if (!has_entries_) return pointers;
  for (const Database::Row& row :
       database_->execute(format_text("SELECT {}, table_namespace, table_name, metadata_location "
                                      "FROM iceberg_tables WHERE catalog_name = ?",
                                      type_column()),
                          {catalog_})) {
    if (kind_of(row[0]) == EntryKind::Table) pointers[{split(row[1], '.'), row[2]}] = row[3];
  }
  return pointers;
}

void JdbcLayout::insert(const Identifier& name, const Pointer& pointer) {
  const std::string type = format_text(", '{}'", to_upper(to_string(pointer.kind)));
  database_->execute(
      format_text("INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, "
                  "metadata_location{}) VALUES (?, ?, ?, ?{})",
                  has_types_ ? ", iceberg_type" : "", has_types_ ? type : ""),
      {catalog_, stored(name.levels), name.name, pointer.metadata_location});
}

void JdbcLayout::move_pointer(const PointerSwap& swap) {
  database_->execute(format_text("UPDATE iceberg_tables SET metadata_location = ?, "
                                 "previous_metadata_location = ? WHERE {}",
                                 kOneEntry),
                     {swap.to, swap.from, catalog_, stored(swap.name.levels), swap.name.name});
}

void JdbcLayout::rename(const Identifier& from, const Identifier& to) {
  database_->execute(
      format_text("UPDATE iceberg_tables SET table_namespace = ?, table_name = ? WHERE {}",
                  kOneEntry),
      {stored(to.levels), to.name, catalog_, stored(from.levels), from.name});
}

void JdbcLayout::erase(const Identifier& name) {
  database_->execute(format_text("DELETE FROM iceberg_tables WHERE {}", kOneEntry),
                     {catalog_, stored(name.levels), name.name});
}

}  // namespace bergy
