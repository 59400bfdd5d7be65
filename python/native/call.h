#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include <nanobind/nanobind.h>

#include "base/error.h"
#include "base/runtime.h"

namespace bergy::python {

namespace nb = nanobind;

// What the handles of one catalog connection share.
struct Connection {
  Runtime runtime;
  pid_t process = 0;

  // 0 threads is one for each core.
  static std::shared_ptr<const Connection> open(int threads, std::optional<int64_t> memory_bytes);
};
using ConnectionPtr = std::shared_ptr<const Connection>;

// Python runs signal handlers on this thread alone.
bool is_main_thread();

// One call from Python into the library. It is made and ended with the GIL held.
//
// The work runs on a thread of its own, without the GIL. Meanwhile the caller runs Python's signal
// handlers, and whatever Python code the work asks for, so that a generator stays on its thread.
class Call {
 public:
  // Refuses a connection that a parent process made.
  explicit Call(ConnectionPtr connection);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // The innermost of this thread.
  static Call& current();
  const ConnectionPtr& connection() const { return connection_; }

  // An exception from a handler or an errand cancels `work`, and is thrown once that has ended.
  void run(const std::function<void()>& work);

  // For the work, on any thread: has the caller run `errand` with the GIL, and waits.
  void ask(const std::function<void()>& errand);

 private:
  struct Errand {
    const std::function<void()>& code;
    bool done = false;
  };

  void serve();
  void with_gil(const std::function<void()>& code);

  ConnectionPtr connection_;
  Call* outer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Errand*> errands_;
  bool finished_ = false;
  bool cancelled_ = false;
  std::exception_ptr raised_;
};

// An instance of the class that the error's kind has in `bergy.errors`.
nb::object exception_for(const Error& error);

// Makes `Error` raise the class of its kind, and the interpreter's exit stop what still runs.
void install_process_hooks();

}  // namespace bergy::python
