#include "catalog/glue/glue_catalog.h"

#include "catalog/glue/glue_client.h"
#include "catalog/metastore/hive_types.h"
#include "catalog/metastore/metastore_catalog.h"

namespace bergy {
namespace {

// What Glue has for a table, as far as a change must keep it.
struct Record {
  Properties parameters;
  std::optional<std::string> version;
  std::optional<std::string> description;
  std::optional<std::string> owner;
  // By column.
  Properties comments;
};

Record read_record(const Json& table) {
  Record record{.parameters = table.optional_properties("Parameters"),
                .version = table.optional("VersionId", &Json::text),
                .description = table.optional("Description", &Json::text),
                .owner = table.optional("Owner", &Json::text)};
  const Json* storage = table.find("StorageDescriptor");
  const Json* columns = storage != nullptr ? storage->find("Columns") : nullptr;
  for (const Json& column : columns != nullptr ? columns->items() : std::span<const Json>()) {
    if (const Json* comment = column.find("Comment")) {
      record.comments[column["Name"].text()] = comment->text();
    }
  }
  return record;
}

// Glue refuses a longer one.
std::string shortened(std::string comment) {
  constexpr size_t kLongest = 255;
  for (comment.resize(std::min(comment.size(), kLongest)); !is_utf8(comment);) comment.pop_back();
  std::ranges::replace(comment, '\n', ' ');
  return comment;
}

void write_storage(JsonWriter& out, const TableMetadata& table, const Properties& comments) {
  out.member("Location", table.location);
  std::vector<std::string> others;
  for (const char* key : {"write.data.path", "write.metadata.path"}) {
    if (table.properties.contains(key)) others.push_back(table.properties.at(key));
  }
  if (!others.empty()) out.member("AdditionalLocations", others);
  out.key("Columns").array(table.schema().fields, [&](JsonWriter&, const Field& field) {
    out.object([&] {
      out.member("Name", field.name);
      out.member("Type", to_hive_type(field.type));
      const std::string comment =
          field.doc.empty() ? text_property(comments, field.name) : field.doc;
      if (!comment.empty()) out.member("Comment", shortened(comment));
      out.member("Parameters",
                 Properties{{"iceberg.field.id", std::to_string(field.id)},
                            {"iceberg.field.optional", field.required ? "false" : "true"},
                            {"iceberg.field.current", "true"}});
    });
  });
}

void write_table(JsonWriter& out, const Identifier& name, const Record& record,
                 const TableMetadata& table) {
  out.member("DatabaseName", to_lower(name.levels[0]));
  out.key("TableInput").object([&] {
    out.member("Name", to_lower(name.name));
    out.member("TableType", "EXTERNAL_TABLE");
    out.member("Owner", record.owner);
    out.member("Description", table.properties.contains("comment") ? table.properties.at("comment")
                                                                   : record.description);
    out.member("Parameters", record.parameters);
    out.key("StorageDescriptor").object([&] { write_storage(out, table, record.comments); });
  });
}

void write_database(JsonWriter& out, const std::string& name, Properties properties) {
  out.key("DatabaseInput").object([&] {
    out.member("Name", to_lower(name));
    if (const auto comment = properties.extract("comment"))
      out.member("Description", comment.mapped());
    if (const auto location = properties.extract("location"))
      out.member("LocationUri", location.mapped());
    out.member("Parameters", properties);
  });
}

GlueClient::Members naming(const std::string& database) {
  return [name = to_lower(database)](JsonWriter& out) { out.member("Name", name); };
}

GlueClient::Members naming(const Identifier& table) {
  return [table](JsonWriter& out) {
    out.member("DatabaseName", to_lower(table.levels[0]));
    out.member("Name", to_lower(table.name));
  };
}

class GlueCatalog final : public MetastoreCatalog {
 public:
  explicit GlueCatalog(const BackendOptions& options)
      : MetastoreCatalog(options),
        client_(options.properties, options.runtime),
        skips_archive_(boolean_property(options.properties, "glue.skip-archive", true)) {}

 private:
  void check_creatable(const Identifier& name, EntryKind kind) override {
    if (kind == EntryKind::View) fail(ErrorKind::Unsupported, "a Glue catalog cannot hold views");
    MetastoreCatalog::check_creatable(name, kind);
  }

  std::optional<Properties> read_database(const std::string& name) override {
    std::optional<Properties> properties;
    client_.get("GetDatabase", naming(name), [&](const Json& reply) {
      const Json& database = reply["Database"];
      properties = database.optional_properties("Parameters");
      if (const Json* text = database.find("Description")) (*properties)["comment"] = text->text();
      if (const Json* text = database.find("LocationUri")) (*properties)["location"] = text->text();
    });
    return properties;
  }

  std::vector<std::string> database_names() override {
    std::vector<std::string> names;
    client_.get(
        "GetDatabases", [](JsonWriter&) {},
        [&](const Json& reply) {
          for (const Json& one : reply["DatabaseList"].items()) names.push_back(one["Name"].text());
        });
    return names;
  }

  void create_database(const std::string& name, const Properties& properties) override {
    client_.change("CreateDatabase",
                   [&](JsonWriter& out) { write_database(out, name, properties); });
  }

  void alter_database(const std::string& name, const Properties& properties) override {
    client_.change("UpdateDatabase", [&](JsonWriter& out) {
      naming(name)(out);
      write_database(out, name, properties);
    });
  }

  void drop_database(const std::string& name) override {
    client_.change("DeleteDatabase", naming(name));
  }

  std::optional<Record> find_record(const Identifier& name) {
    std::optional<Record> record;
    client_.get("GetTable", naming(name),
                [&](const Json& reply) { record = read_record(reply["Table"]); });
    return record;
  }

  std::optional<Properties> read_parameters(const Identifier& name) override {
    return find_record(name).transform([](const Record& record) { return record.parameters; });
  }

  std::map<std::string, Properties> parameters_in(const std::string& database) override {
    std::map<std::string, Properties> parameters;
    client_.get(
        "GetTables", [&](JsonWriter& out) { out.member("DatabaseName", to_lower(database)); },
        [&](const Json& reply) {
          for (const Json& table : reply["TableList"].items()) {
            parameters[table["Name"].text()] = table.optional_properties("Parameters");
          }
        });
    return parameters;
  }

  void swap_pointer(const PointerSwap& swap) override {
    Record record = swap.from.empty() ? Record() : record_at(swap.name, swap.from);
    if (swap.to.empty()) {
      retire(swap.name, record);
      return drop_entry(swap.name);
    }
    move_pointer(record.parameters, swap);
    swap.from.empty() ? create(swap.name, record, *table_in(swap))
                      : update(swap.name, record, *table_in(swap));
  }

  // Glue has no rename. The table is under both names for a moment, and loses no commit.
  void rename_entry(const Identifier& from, const Identifier& to) override {
    const std::string pointer = find_pointer(from).value_or(Pointer()).metadata_location;
    const Record record = record_at(from, pointer);
    create(to, record, *table_metadata(pointer));
    try {
      retire(from, record);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::CommitUnknown) drop_entry(to);
      throw;
    }
    drop_entry(from);
  }

  void drop_entry(const Identifier& name) override { client_.change("DeleteTable", naming(name)); }

  Record record_at(const Identifier& name, const std::string& pointer) {
    std::optional<Record> record = find_record(name);
    if (!record || pointer.empty() ||
        text_property(record->parameters, kLocationParameter) != pointer) {
      throw lost_swap(name);
    }
    return *std::move(record);
  }

  // A deletion takes no version. So an update that does first ends the table for all writers.
  void retire(const Identifier& name, Record record) {
    record.parameters.erase(std::string(kTableTypeParameter));
    update(name, record, *table_metadata(text_property(record.parameters, kLocationParameter)));
  }

  void create(const Identifier& name, const Record& record, const TableMetadata& table) {
    client_.change("CreateTable", [&](JsonWriter& out) { write_table(out, name, record, table); });
  }

  void update(const Identifier& name, const Record& record, const TableMetadata& table) {
    if (!record.version) {
      fail(ErrorKind::Unsupported, "Glue gives no VersionId for '{}', so a commit could be lost",
           to_string(name));
    }
    client_.change("UpdateTable", [&](JsonWriter& out) {
      write_table(out, name, record, table);
      out.member("VersionId", record.version);
      out.member("SkipArchive", skips_archive_);
    });
  }

  GlueClient client_;
  bool skips_archive_;
};

}  // namespace

std::shared_ptr<CatalogBackend> make_glue_catalog(const BackendOptions& options) {
  return std::make_shared<GlueCatalog>(options);
}

}  // namespace bergy
