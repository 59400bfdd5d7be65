#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "data/arrow_status.h"
#include "data/read/read_schema.h"
#include "expr/filter.h"
#include "format/data_file.h"
#include "format/name_mapping.h"
#include "manifest/table_context.h"

namespace bergy {

inline constexpr int64_t kBatchRows = 64 * 1024;

// Lets a reader skip the parts of a file where no row matches.
struct Pruning {
  Filter filter;
  ReadSchemaPtr columns;  // Those that `filter` names.
};

struct FileRequest {
  TableContext table;
  DataFile file;
  int64_t sequence_number = 0;
  ReadSchemaPtr columns;
  std::shared_ptr<const NameMapping> name_mapping;  // May be null.
  std::shared_ptr<const Pruning> pruning;           // May be null.
  int64_t batch_rows = kBatchRows;                  // At most.
  // No other file competes for the threads.
  bool is_only_file = false;
  // The later splits may never be read.
  bool may_stop_early = false;
};
using FileRequestPtr = std::shared_ptr<const FileRequest>;

// Adjacent rows of a file, which can be read while its other splits are.
struct Split {
  int64_t first_row = 0;
  int64_t rows = 0;
  // About what reading holds, besides the batches.
  int64_t working_bytes = 0;
  // Null at the end.
  std::move_only_function<Batch()> next;
};

// Null if the table has none.
std::shared_ptr<const NameMapping> name_mapping_of(const TableMetadata& table);

// Opens the file. Its splits are in order, and give batches of the request's columns. Errors,
// theirs too, name the file.
std::vector<Split> split_file(const FileRequestPtr& request);

// The whole file, one split after another.
std::move_only_function<Batch()> read_splits(FileRequest request);

// What `split_file` calls for each format. These may throw their library's exceptions.
std::vector<Split> split_parquet(std::unique_ptr<InputFile> input, const FileRequestPtr& request);
std::vector<Split> split_orc(std::unique_ptr<InputFile> input, const FileRequestPtr& request);
std::vector<Split> split_avro(std::unique_ptr<InputFile> input, const FileRequestPtr& request);

// For those to call.
void check_row_count(const DataFile& file, int64_t rows_in_file);
// Adds a part of a file to the `rows` before it, and returns its first position.
int64_t advance_rows(int64_t& rows, int64_t part_rows);
[[noreturn]] void refuse_encrypted();
// How many rows, out of `rows` that take `bytes`, make a batch that suits the memory budget.
int64_t rows_per_batch(const FileRequest& request, int64_t rows, int64_t bytes);

}  // namespace bergy
