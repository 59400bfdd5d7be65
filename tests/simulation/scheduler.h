#pragma once

#include <cstdint>
#include <functional>
#include <memory>

// Fibers on one thread, in virtual time. One runs until it sleeps or waits, and then the one that
// is due first goes on, so the order follows from the durations alone.
namespace bergy::simulation {

struct Process;

// Runs `first`, and returns once nothing is due. False if some fiber still waits.
bool run_fibers(std::function<void()> first);

// `work` must not throw.
void spawn(std::shared_ptr<Process> process, int64_t delay_us, std::function<void()> work);

bool is_in_fiber();
// Whom the running fiber works for. Null for the simulator's own work, which meets no fault.
std::shared_ptr<Process>& running_process();

int64_t now_us();
void sleep_us(int64_t duration);

// Any address serves as an event.
void wait_for(const void* event);
void wake_all(const void* event);

}  // namespace bergy::simulation
