#pragma once

#include <functional>

#include "bergy/scan.h"

namespace bergy {

struct BoundScan;

// For an engine that plans or reads a scan in a way of its own. A transaction counts it as read.
void with_binding(const Scan& scan, const std::function<void(const BoundScan&)>& work);

}  // namespace bergy
