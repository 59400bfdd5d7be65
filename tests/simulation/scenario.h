#pragma once

#include <cstdint>

#include "simulation/world.h"

namespace bergy::simulation {

// Draws tables, clients, servers and faults from the seed, and runs them to the end. A violation
// ends the program.
Tally run_seed(uint64_t seed, Detail detail);

}  // namespace bergy::simulation
