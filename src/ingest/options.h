#pragma once

#include "bergy/load.h"

namespace bergy::ingest {

// Throws `Usage` for options that are out of range, or contradict each other.
void check_options(const LoadOptions& options);

}  // namespace bergy::ingest
