#pragma once

#include <map>

#include "bergy/maintenance.h"
#include "data/delete_writer.h"
#include "io/location.h"
#include "support/warehouse.h"

namespace bergy::test {

inline constexpr int64_t kEndOfTime = int64_t{1} << 50;

class MaintenanceTest : public WarehouseTest {
 protected:
  // A file for each of the ids 1 to `files`.
  Table fragmented(const std::string& name, int files, const Properties& properties = {},
                   const Lines& partition_by = {}) {
    Table table = create(name, properties, partition_by);
    for (int64_t id = 1; id <= files; ++id) table.append(sales({{id, id % 2 == 1 ? "eu" : "us"}}));
    return table;
  }

  TableContext context_of(const Table& table) const {
    return {table.metadata(), make_file_io(), runtime};
  }

  // As another engine would, without rewriting data. The file has no deletes yet, or is of
  // version 2.
  void delete_position(Table table, const DataFile& file, uint64_t position) const {
    const FileDeletes deletes{file.path, file.spec_id, file.partition, {position}};
    table.change_files(
        {.added = write_position_deletes(context_of(table), {&deletes, 1}), .targets = {file}});
  }

  void delete_key(Table table, int64_t id, const Partition& partition = {},
                  int32_t spec_id = 0) const {
    const Schema key{.fields = {sales_schema().fields[0]}};
    const std::vector<std::vector<Value>> rows{{id}};
    table.change_files({.added = write_equality_deletes(
                            context_of(table), {1}, make_batch(key, rows), spec_id, partition)});
  }

  Lines ids(const std::string& name, const AsOf& as_of = {}) const {
    return stored(name, {.select = {"id"}, .as_of = as_of});
  }
  std::vector<ScanTask> tasks(const std::string& name) const {
    return rival.table(name).scan().plan();
  }
  TableHealth health(const std::string& name) const {
    return Maintenance(rival.table(name)).health();
  }

  static std::string path_of(const std::string& location) { return local_path(location).value(); }
  static bool exists(const std::string& location) {
    return std::filesystem::exists(path_of(location));
  }

  void age_all_files() const {
    for (const std::string& path : files_on_disk()) {
      std::filesystem::last_write_time(
          path, std::filesystem::file_time_type::clock::now() - std::chrono::days(30));
    }
  }

  void fail_on(std::string operation, std::string part) {
    io->before = [operation = std::move(operation), part = std::move(part)](
                     std::string_view asked, const std::string& location) {
      if (asked == operation && location.contains(part)) fail(ErrorKind::Io, "the disk failed");
    };
  }
};

}  // namespace bergy::test
