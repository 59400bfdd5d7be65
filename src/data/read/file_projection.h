#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "data/read/file_request.h"
#include "data/read/stored_field.h"
#include "expr/bounds.h"

namespace bergy {

// Where the values of one wanted field come from.
struct FieldSource {
  enum class Kind : uint8_t {
    Stored,
    Constant,
    Assembled,  // A struct that the file lacks, but that is not null.
    Position,
    RowId,           // The stored value if there is one, else `constant` plus the position.
    SequenceNumber,  // The stored value if there is one, else `constant`.
  };

  Kind kind = Kind::Constant;
  const Field* field = nullptr;
  std::shared_ptr<arrow::DataType> type;
  const StoredField* stored = nullptr;
  Value constant;
  std::vector<FieldSource> children;
};

// The specification's column projection for one file of any format: matches the wanted fields to
// the stored ones by id, and settles what the absent ones hold.
class FileProjection {
 public:
  FileProjection(const arrow::FieldVector& stored, FileRequestPtr request, ReadSchemaPtr wanted);
  FileProjection(const FileProjection&) = delete;
  FileProjection& operator=(const FileProjection&) = delete;

  const FileRequest& request() const { return *request_; }
  const ReadSchema& wanted() const { return *wanted_; }
  const StoredField& stored() const { return root_; }
  // What must be read, in the file's order.
  const std::vector<const StoredField*>& leaves() const { return leaves_; }
  // One for each wanted column.
  const std::vector<FieldSource>& sources() const { return sources_; }

  // The leaf that holds a primitive field exactly as it is read.
  std::optional<int> leaf_of(int32_t field_id) const;
  // The bounds of a field in part of the file, given a way to those of a leaf.
  Bounds bounds_of(int32_t field_id, const std::function<Bounds(int leaf)>& bounds_of_leaf) const;

 private:
  FileRequestPtr request_;
  ReadSchemaPtr wanted_;
  StoredField root_;
  std::vector<FieldSource> sources_;
  std::vector<const StoredField*> leaves_;
};
using FileProjectionPtr = std::shared_ptr<const FileProjection>;

// The stored columns that hold the projection's leaves, with no other fields inside them.
struct StoredBatch {
  int64_t rows = 0;
  std::vector<std::shared_ptr<arrow::ArrayData>> columns;
};
using NextStored = std::move_only_function<std::optional<StoredBatch>()>;

// `split`, with a `next` that makes the wanted columns from what `read` gives. Without leaves,
// `read` is never called.
Split project_split(FileProjectionPtr projection, Split split, NextStored read);

}  // namespace bergy
