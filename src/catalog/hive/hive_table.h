#pragma once

#include "catalog/hive/thrift.h"
#include "format/identifier.h"
#include "format/table_metadata.h"
#include "format/view_metadata.h"

// The metastore's record of an Iceberg table or view, as Java's HiveCatalog keeps it.
namespace bergy::hive {

thrift::Value new_record(const Identifier& name, const std::string& owner, int64_t now_ms);

// These bring a record up to date, all but its pointer. `base` is the version that it described, or
// null. Parameters that other tools set stay.
void describe(thrift::Value& record, const TableMetadata* base, const TableMetadata& next);
void describe(thrift::Value& record, const ViewMetadata* base, const ViewMetadata& next);

}  // namespace bergy::hive
