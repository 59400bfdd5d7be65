#pragma once

#include "bergy/distributed.h"
#include "from_python.h"

// What a table's operations take.
namespace bergy::python {

// clang-format off
template <> ScanOptions read_struct(nb::handle object);
template <> ChangeOptions read_struct(nb::handle object);
template <> UpsertOptions read_struct(nb::handle object);
template <> PartitionOverwriteOptions read_struct(nb::handle object);
template <> ComputedUpdate read_struct(nb::handle object);
template <> RowClause read_struct(nb::handle object);
template <> RowChanges read_struct(nb::handle object);
template <> FileChange read_struct(nb::handle object);
template <> FileCommit read_struct(nb::handle object);
template <> AddFilesOptions read_struct(nb::handle object);
template <> RefOptions read_struct(nb::handle object);
template <> SpecChange read_struct(nb::handle object);
// clang-format on

// These take their types from the table.
std::vector<Assignment> read_assignments(nb::handle values, const Schema& schema);
std::vector<SchemaChange> read_schema_changes(nb::handle changes, const TableMetadata& table);

}  // namespace bergy::python
