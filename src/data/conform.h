#pragma once

#include "data/arrow_status.h"
#include "format/schema.h"

namespace bergy {

// The same rows as a batch of exactly `to_arrow(schema)`. Columns that already have their type are
// checked, not copied.
//
// Fields are matched by name at every depth: an exact name wins, else the only one that differs in
// letter case. A missing field takes its write default. Types are converted only where no value
// changes; a timestamp without a zone stands for UTC. Text is parsed for UUIDs, decimals, dates,
// times and, as JSON, variants.
//
// Throws `InvalidArgument`, naming the column, for an extra column, a null in a required one, text
// that is not UTF-8, or a value that its type cannot hold.
Batch conform(const Batch& batch, const Schema& schema);

}  // namespace bergy
