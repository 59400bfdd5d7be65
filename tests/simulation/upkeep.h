#pragma once

#include <string>

#include "bergy/catalog.h"
#include "simulation/checker.h"

// The jobs that run no statement. Each chooses its details by chance.
namespace bergy::simulation {

// A tag or a property, which must then stay.
void add_mark(const std::string& name, Catalog& catalog, Job& job);
void roll_back(const std::string& name, Catalog& catalog, Job& job);
// Changes the schema, the partitioning or the format version.
void reshape(const std::string& name, Catalog& catalog, Job& job);
void compact(const std::string& name, Catalog& catalog, Job& job);
void expire(const std::string& name, Catalog& catalog, Job& job);
void remove_orphans(const std::string& name, Catalog& catalog, Job& job);

}  // namespace bergy::simulation
