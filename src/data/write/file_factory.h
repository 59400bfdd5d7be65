#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "data/write/metrics.h"
#include "format/data_file.h"
#include "manifest/table_context.h"

namespace bergy {

// What the files of one write have in common.
struct FileLayout {
  FileContent content = FileContent::Data;
  Schema schema;
  int32_t spec_id = 0;
  MetricsModes metrics_modes;
  std::vector<int32_t> equality_ids;
  std::optional<int32_t> sort_order_id;
  bool rolls = true;  // Whether the target size applies.
};

// Names the files of one write, and removes them all again unless told to keep them.
// Safe to use from several threads.
class FileFactory {
 public:
  FileFactory(TableContext table, FileLayout layout);
  ~FileFactory();

  const TableContext& table() const { return table_; }
  const FileLayout& layout() const { return layout_; }
  const PartitionSpec& spec() const { return table_.metadata->spec(layout_.spec_id); }
  // The table's. For delete files, each `write.delete.X` has taken the place of `write.X`.
  const Properties& properties() const { return properties_; }
  const Properties& file_metadata() const { return file_metadata_; }
  FileFormat format() const { return format_; }
  int64_t target_size_bytes() const { return target_size_bytes_; }

  std::string new_location(const Partition& partition);
  void keep();

 private:
  TableContext table_;
  FileLayout layout_;
  Properties properties_;
  Properties file_metadata_;
  FileFormat format_;
  int64_t target_size_bytes_;
  std::string write_id_;

  std::mutex mutex_;
  std::vector<std::string> locations_;
};

// Where the table's properties put a data or delete file. `partition_folders` may be empty.
std::string data_location(const TableMetadata& table, std::string_view partition_folders,
                          std::string_view file_name);

}  // namespace bergy
