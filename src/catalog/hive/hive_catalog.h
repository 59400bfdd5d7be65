#pragma once

#include "catalog/hive/metastore_client.h"
#include "catalog/metastore/metastore_catalog.h"
#include "format/data_file.h"

namespace bergy {

// A table of Hive's own, in Parquet or ORC.
struct PlainHiveTable {
  struct Folder {
    std::string location;
    FileFormat format = FileFormat::Parquet;
    // By partition column, as Hive spells them.
    Properties values;
  };

  // Without field ids. The partition columns come last.
  Schema schema;
  std::vector<std::string> partition_by;
  std::string location;
  std::vector<Folder> folders;
};

// Iceberg tables and views in a Hive Metastore, as Java's HiveCatalog keeps them.
class HiveCatalog final : public MetastoreCatalog {
 public:
  explicit HiveCatalog(const BackendOptions& options);

  // Refuses a table whose rows are not simply those of its files.
  PlainHiveTable read_plain_table(const Identifier& name);
  // Renames it and marks it external, so that the metastore neither moves nor deletes its files.
  // The result undoes both.
  std::function<void()> set_aside(const Identifier& name, const Identifier& to);
  void drop_entry(const Identifier& name) override;

 private:
  std::optional<Properties> read_database(const std::string& name) override;
  std::vector<std::string> database_names() override;
  void create_database(const std::string& name, const Properties& properties) override;
  void alter_database(const std::string& name, const Properties& properties) override;
  void drop_database(const std::string& name) override;

  std::optional<Properties> read_parameters(const Identifier& name) override;
  std::map<std::string, Properties> parameters_in(const std::string& database) override;
  void swap_pointer(const PointerSwap& swap) override;
  void rename_entry(const Identifier& from, const Identifier& to) override;

  std::optional<thrift::Value> read_record(const Identifier& name);
  thrift::Value require_record(const Identifier& name);
  // Runs `change` on the record if that is at `pointer`, under the table's lock unless locks are
  // off.
  void with_record(const Identifier& name, const std::string& pointer,
                   const std::function<void(thrift::Value&)>& change);
  void describe(thrift::Value& record, const PointerSwap& swap);
  // Fails if the metastore's pointer is not `expected`, unless that is empty.
  void alter_record(const Identifier& name, const thrift::Value& record,
                    const std::string& expected);

  Properties properties_;
  hive::MetastoreClient client_;
};

}  // namespace bergy
