#pragma once

#include "data/data_writer.h"
#include "support/warehouse.h"

namespace bergy::test {

struct RowMode {
  int version = 2;
  bool merges_on_read = false;

  Properties properties() const {
    Properties properties{{"format-version", std::to_string(version)}};
    for (const char* command : {"delete", "update", "merge"}) {
      properties[format_text("write.{}.mode", command)] =
          merges_on_read ? "merge-on-read" : "copy-on-write";
    }
    return properties;
  }
};

inline auto every_row_mode() {
  return testing::Values(RowMode{2, false}, RowMode{2, true}, RowMode{3, false}, RowMode{3, true});
}

inline std::string row_mode_name(const testing::TestParamInfo<RowMode>& info) {
  return format_text("V{}{}", info.param.version,
                     info.param.merges_on_read ? "MergeOnRead" : "CopyOnWrite");
}

inline std::vector<Assignment> set_region(const std::string& region) {
  return {{"region", region}};
}

inline Lines data_files(const Table& table) {
  Lines paths;
  for (const ScanTask& task : table.scan().plan()) paths.push_back(task.file.path);
  return paths;
}

// Rewrites all of the table's data files, as the table's handle sees them.
inline void compact(Table table) {
  std::vector<DataFile> old;
  for (const ScanTask& task : table.scan().plan()) old.push_back(task.file);
  Lines columns;
  for (const Field& field : table.schema().fields) columns.push_back(field.name);
  if (table.metadata()->format_version >= 3) {
    columns.insert(columns.end(), {"_row_id", "_last_updated_sequence_number"});
  }
  DataWriter writer({table.metadata(), make_file_io(), {}}, {.keep_row_lineage = true});
  const BatchReader rows = table.scan({.select = columns}).read();
  while (const Batch batch = next_batch(*rows)) writer.write(batch);
  table.rewrite_files(old, writer.finish());
}

// Runs for copy-on-write and merge-on-read, in versions 2 and 3.
class RowModeTest : public WarehouseTest, public testing::WithParamInterface<RowMode> {
 protected:
  Table make(const std::string& name, Properties properties = {}, const Lines& partition_by = {}) {
    properties.merge(GetParam().properties());
    return create(name, properties, partition_by);
  }
  Table make(const std::string& name, const Schema& schema) {
    return catalog.create_table(name, {.schema = schema, .properties = GetParam().properties()});
  }

  // The data files among `paths` that were opened since the calls were last cleared.
  Lines opened(Lines paths) const {
    const Lines locations = io->locations("open");
    std::erase_if(paths, [&](const auto& path) { return !std::ranges::contains(locations, path); });
    return paths;
  }
};

}  // namespace bergy::test
