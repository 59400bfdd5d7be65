#pragma once

#include "bergy/load.h"
#include "ingest/profile.h"

namespace bergy::ingest {

// Chooses each column's decimal mark and order of dates: by the options, else by its own values,
// else by the file's other columns. One file says nothing about another.
void choose_conventions(Profile& file, char delimiter, const TextOptions& options);

}  // namespace bergy::ingest
