#pragma once

#include <memory>
#include <vector>

#include "data/arrow_status.h"
#include "data/sorter.h"
#include "format/data_file.h"
#include "manifest/table_context.h"

namespace bergy {

struct DataWriterOptions {
  // Rows that are being rewritten bring `_row_id` and `_last_updated_sequence_number`, to be
  // stored.
  bool keep_row_lineage = false;
  // Sorts each partition's rows by these instead of by the table's sort order.
  SortKeys sort_keys;
};

// Turns rows into data files of the table's current schema, spec and sort order, in the format,
// size and place that its properties ask for. Holds no more than the runtime's memory budget,
// however many rows and partitions there are. Leaves no file unless it finishes.
class DataWriter {
 public:
  explicit DataWriter(const TableContext& table, DataWriterOptions options = {});
  ~DataWriter();

  // Columns are matched by name at every depth, and converted where no value changes; a missing one
  // takes its default. An extra column, a null in a required one or a value that does not fit is
  // refused by the column's name (see `conform`). After any failure the writer is of no more use.
  void write(const Batch& batch);

  // The files, all durable, with their metrics. None for no rows.
  std::vector<DataFile> finish();

 private:
  struct State;
  std::unique_ptr<State> take_state();

  std::unique_ptr<State> state_;
};

}  // namespace bergy
