#pragma once

#include <memory>
#include <vector>

#include <parquet/schema.h>

#include "format/schema.h"

namespace bergy {

// One column of values in a Parquet file.
struct ParquetLeaf {
  struct Step {
    const Field* field;
    int index;  // Among the fields of its parent.
  };
  // From a top-level field down. A variant has two leaves, told apart by `variant_part`.
  std::vector<Step> path;
  int variant_part = 0;

  const Field& field() const { return *path.back().field; }
};

struct ParquetSchema {
  std::shared_ptr<parquet::schema::GroupNode> root;
  std::vector<ParquetLeaf> leaves;  // In the file's order. They point into the Iceberg schema.
};

// Fields of type unknown are left out. Refuses a nested type that would then hold nothing.
ParquetSchema to_parquet(const Schema& schema);

}  // namespace bergy
