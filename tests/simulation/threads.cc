// The product's locks, condition variables and I/O threads, on fibers. The linker sends its calls
// here; see CMakeLists.txt.

#include <pthread.h>

#include <condition_variable>
#include <mutex>

#include "simulation/world.h"

using namespace bergy::simulation;

extern "C" {

int __real_pthread_mutex_lock(pthread_mutex_t* mutex);
int __real_pthread_mutex_unlock(pthread_mutex_t* mutex);

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  if (!is_in_fiber()) return __real_pthread_mutex_lock(mutex);
  while (pthread_mutex_trylock(mutex) != 0) wait_for(mutex);
  return 0;
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t* mutex) {
  if (is_in_fiber()) wake_all(mutex);
  return __real_pthread_mutex_unlock(mutex);
}

// Never times out: the product sets a limit only to look for a cancellation.
int __wrap_pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                  const timespec* /*until*/) {
  __wrap_pthread_mutex_unlock(mutex);
  wait_for(condition);
  return __wrap_pthread_mutex_lock(mutex);
}

// The same, as newer C libraries spell it.
int __wrap_pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                  clockid_t /*clock*/, const timespec* until) {
  return __wrap_pthread_cond_timedwait(condition, mutex, until);
}

}  // extern "C"

// These take the place of the standard library's.
void wait(std::condition_variable& condition, std::unique_lock<std::mutex>& lock) asm(
    "__wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE");
void notify_all(std::condition_variable& condition) asm(
    "__wrap__ZNSt18condition_variable10notify_allEv");
void notify_one(std::condition_variable& condition) asm(
    "__wrap__ZNSt18condition_variable10notify_oneEv");
std::shared_ptr<bergy::Executor> make_pool(int threads) asm("__wrap__ZN5bergy16make_thread_poolEi");

void wait(std::condition_variable& condition, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  wait_for(condition.native_handle());
  lock.lock();
}

void notify_all(std::condition_variable& condition) { wake_all(condition.native_handle()); }

// Spurious wake-ups are allowed.
void notify_one(std::condition_variable& condition) { notify_all(condition); }

std::shared_ptr<bergy::Executor> make_pool(int threads) { return fiber_executor(threads); }
