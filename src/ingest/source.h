#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "bergy/load.h"
#include "ingest/files/input.h"
#include "ingest/rows.h"

namespace bergy::ingest {

// A file whose format and layout are known.
struct Source {
  Input input;
  std::string description;
  std::vector<std::string> notes;
  // Null for a file with nothing in it.
  std::function<Cutter()> cut;

  // Of a file that has types; else null.
  std::shared_ptr<arrow::Schema> typed;
  // Of CSV: the separator, and the names given to columns that had none.
  char delimiter = 0;
  std::set<std::string> unnamed;
};

struct SourceOptions {
  const LoadOptions& load;
  const Runtime& runtime;
  // Of the table, if there is one.
  std::vector<std::string> known_columns;
  // Reads a whole file where its start may mislead.
  bool is_thorough = false;

  // How much of a file to parse at once.
  size_t piece_bytes() const;
};

// `options.load` and `options.runtime` must outlive the result.
Source open_source(const Input& input, const SourceOptions& options);

// What that calls for each format. `start` is the first of the file's text.
Source open_csv(const Input& input, const std::string& encoding, const std::string& start,
                bool is_whole, const SourceOptions& options);
Source open_json(const Input& input, const std::string& encoding, const std::string& start,
                 const SourceOptions& options);
Source open_parquet(const Input& input, const SourceOptions& options);
Source open_arrow(const Input& input, const SourceOptions& options);
Source open_orc_or_avro(const Input& input, InputFormat format, const SourceOptions& options);

// Cuts a file of `rows` rows, or of a number that is not known, whose batches `next` gives.
Cutter cut_batches(std::move_only_function<Batch()> next, int64_t file_size,
                   std::optional<int64_t> rows);

}  // namespace bergy::ingest
