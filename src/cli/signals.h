#pragma once

#include <memory>

#include "base/runtime.h"

namespace bergy::cli {

// From now on Ctrl-C and SIGTERM request `cancellation`, and a write to a closed pipe fails rather
// than kills. A second Ctrl-C kills at once.
void cancel_on_signals(std::shared_ptr<Cancellation> cancellation);

// For a prompt, whose session must outlive an impatient user: from now on Ctrl-C kills only when
// an earlier one has gone unheeded for some seconds.
void bear_repeated_interrupts();

// Withdraws the request. False if SIGTERM made it.
bool resume_after_interrupt();
bool is_terminating();

// Ends the process as other commands end when nobody reads their output, which shells do not
// report.
[[noreturn]] void exit_on_closed_pipe();

}  // namespace bergy::cli
