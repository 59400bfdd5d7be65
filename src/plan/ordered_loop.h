#pragma once

#include <cstddef>
#include <functional>

#include "base/runtime.h"

namespace bergy {

// Calls `produce(i)` for each i below `count` in parallel, and after it `consume(i)` on the calling
// thread and in order. `produce` returns the weight of what it made; no more is begun while results
// that weigh `max_waiting` wait for their turn. An exception is rethrown in the place of its
// result, once all work has stopped.
void ordered_loop(const Runtime& runtime, size_t count, size_t max_waiting,
                  const std::function<size_t(size_t)>& produce,
                  const std::function<void(size_t)>& consume);

}  // namespace bergy
