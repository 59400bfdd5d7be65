#pragma once

#include <memory>

#include "base/runtime.h"

namespace bergy::cli {

// From now on Ctrl-C and SIGTERM request `cancellation`, and a write to a closed pipe fails rather
// than kills. A second Ctrl-C kills at once.
void cancel_on_signals(std::shared_ptr<Cancellation> cancellation);

// For a prompt, which outlives Ctrl-C: withdraws the request, unless SIGTERM made it.
bool resume_after_interrupt();

// Ends the process as other commands end when nobody reads their output, which shells do not
// report.
[[noreturn]] void exit_on_closed_pipe();

}  // namespace bergy::cli
