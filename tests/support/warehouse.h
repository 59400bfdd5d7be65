#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "bergy/bergy.h"
#include "catalog/catalog_backend.h"
#include "data/arrow_status.h"
#include "data/arrow_types.h"
#include "format/value_codec.h"
#include "support/errors.h"
#include "support/faulty_file_io.h"
#include "support/folders.h"

namespace bergy::test {

using Lines = std::vector<std::string>;

// Sleeping moves it on at once.
class ImpatientClock final : public Clock {
 public:
  int64_t now_ms() override { return real_->now_ms() + slept_ms_; }
  void sleep(std::chrono::milliseconds duration) override { slept_ms_ += duration.count(); }

 private:
  std::shared_ptr<Clock> real_ = system_clock();
  std::atomic<int64_t> slept_ms_ = 0;
};

// id: long, not null; region: string.
inline Schema sales_schema() {
  return {.fields = {{.id = 1, .name = "id", .type = {TypeKind::Long}, .required = true},
                     {.id = 2, .name = "region", .type = {TypeKind::String}}}};
}

inline BatchReader rows_of(const Schema& schema, const std::vector<std::vector<Value>>& rows) {
  return value_or_throw(arrow::RecordBatchReader::Make({make_batch(schema, rows)}));
}

inline BatchReader sales(const std::vector<std::pair<int64_t, std::string>>& pairs) {
  std::vector<std::vector<Value>> rows;
  rows.reserve(pairs.size());
  for (const auto& [id, region] : pairs) rows.push_back({id, region});
  return rows_of(sales_schema(), rows);
}

// Each row as its values with spaces between them, sorted.
inline Lines lines_of(const BatchReader& rows) {
  const Schema schema = from_arrow(*rows->schema(), kLatestFormatVersion);
  Lines lines;
  while (const Batch batch = next_batch(*rows)) {
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      Lines cells;
      for (int i = 0; i < batch->num_columns(); ++i) {
        const Type& type = schema.fields[i].type;
        cells.push_back(format_value(type, value_at(type, *batch->column(i), row)));
      }
      lines.push_back(join(cells, " "));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

// A real SQLite catalog in a temporary folder, seen by two writers. Ours goes through `io`, where a
// test can count calls, make them fail, or let the rival commit in between.
class WarehouseTest : public testing::Test {
 protected:
  std::shared_ptr<CatalogBackend> open(std::shared_ptr<FileIO> storage) const {
    return open_backend(
        {.properties = {{"uri", "sqlite:" + folder / "catalog.db"}, {"warehouse", folder.path()}},
         .runtime = runtime,
         .io = std::move(storage)});
  }

  Table create(const std::string& name, const Properties& properties = {},
               const Lines& partition_by = {}) {
    return catalog.create_table(
        name, {.schema = sales_schema(), .partition_by = partition_by, .properties = properties});
  }

  // As a newcomer finds them.
  Lines stored(const std::string& name, const ScanOptions& options = {}) const {
    return lines_of(rival.table(name).scan(options).read());
  }

  // Runs `work` once, when our next commit has been checked and is about to be written.
  void just_before_next_swap(std::function<void()> work) {
    io->before = [work = std::move(work), once = std::make_shared<std::once_flag>()](
                     std::string_view operation, const std::string& location) {
      if (operation == "create" && location.ends_with(".metadata.json"))
        std::call_once(*once, work);
    };
  }

  Lines files_on_disk() const {
    Lines paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      const bool is_catalog = entry.path().filename().string().starts_with("catalog.db");
      if (entry.is_regular_file() && !is_catalog) paths.push_back(entry.path());
    }
    std::ranges::sort(paths);
    return paths;
  }

  TempFolder folder;
  Runtime runtime{.clock = std::make_shared<ImpatientClock>()};
  std::shared_ptr<FaultyFileIO> io = std::make_shared<FaultyFileIO>(make_file_io());
  Catalog catalog{"default", open(io), runtime};
  Catalog rival{"default", open(make_file_io()), runtime};
};

}  // namespace bergy::test
