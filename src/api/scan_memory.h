#pragma once

#include <cstdint>

#include "bergy/scan.h"

namespace bergy {

// The same scan with another memory budget, for an operation that it is only a part of.
Scan with_memory(const Scan& scan, int64_t memory_bytes);

}  // namespace bergy
