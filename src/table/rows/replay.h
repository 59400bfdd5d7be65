#pragma once

#include "table/rows/row_editor.h"

namespace bergy {

// What a statement of a transaction did to rows.
struct StagedEdits {
  // As in its `EditTarget`.
  TableMetadataPtr committed;
  WriteMode mode = WriteMode::CopyOnWrite;
  Filter filter;

  SnapshotPtr before;
  std::vector<EditedFile> files;
  // Whether it updated or inserted any.
  bool adds_rows = false;
};

// The action that commits `change`, which holds `edits` as files. A transaction's statements cannot
// be run again, so when a rival has compacted those files or changed other rows of them, the same
// edits are made to the rows where they lie now. It is a conflict only if one of the rows is gone.
Action replaying_action(SnapshotProducer producer, SnapshotChange change, StagedEdits edits);

}  // namespace bergy
