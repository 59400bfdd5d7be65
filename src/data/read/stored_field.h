#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <arrow/type_fwd.h>

#include "format/name_mapping.h"

namespace bergy {

// A field of a file. The tree has Arrow's shape, so a map's one child is the struct of its entries.
// Leaves are numbered depth first.
struct StoredField {
  std::shared_ptr<arrow::DataType> type;
  std::optional<int32_t> id;
  bool id_is_mapped = false;
  std::vector<StoredField> children;
  int leaf = -1;

  bool selected = false;
  const Type* wanted = nullptr;  // What a selected leaf is read as; null if only for its nulls.
  int index = -1;                // Among its selected siblings.

  bool has_ids() const;
  bool has_leaves() const;
  bool is_wanted_in_nanos() const;

  void select_all();
  // Selects the least that shows which rows are null, unless something under it already does.
  void select_enough();
  // Once the selection is complete: sets `index` at every depth, and gives the selected leaves.
  std::vector<const StoredField*> finish_selection();
};

// A struct of the file's columns. Their ids are under `kFieldIdKey`, or else in `mapping`.
StoredField make_stored_tree(const arrow::FieldVector& columns, const NameMapping* mapping);

}  // namespace bergy
