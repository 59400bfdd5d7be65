#include "call.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace bergy::python {
namespace {

using namespace std::chrono_literals;

constexpr auto kSignalPoll = 20ms;
constexpr auto kPatienceAtExit = 2s;

// The native work of one process. It is never destroyed, and a forked child starts another, since
// it has none of its parent's threads.
struct Process {
  pid_t id = getpid();
  std::shared_ptr<Executor> threads = make_thread_pool(0);
  std::vector<std::weak_ptr<Cancellation>> cancellations;  // Under the GIL.
  std::atomic<int> busy = 0;

  // With the GIL, or after the interpreter's end.
  static Process& current() {
    static Process* process = nullptr;
    if (process == nullptr || process->id != getpid()) process = new Process;
    return *process;
  }
};

class CountingExecutor final : public Executor {
 public:
  CountingExecutor(std::shared_ptr<Executor> threads, std::atomic<int>& busy)
      : threads_(std::move(threads)), busy_(busy) {}

  int concurrency() const override { return threads_->concurrency(); }
  void submit(std::function<void()> job) override {
    ++busy_;
    threads_->submit([job = std::move(job), &busy = busy_]() mutable {
      std::exchange(job, nullptr)();
      --busy;
    });
  }

 private:
  std::shared_ptr<Executor> threads_;
  std::atomic<int>& busy_;
};

// A daemon thread's call, or an open stream, must not run on while Arrow's statics are destroyed.
void stop_at_exit() {
  Process& process = Process::current();
  for (const auto& each : process.cancellations) {
    if (const auto cancellation = each.lock()) cancellation->request();
  }
  const auto deadline = std::chrono::steady_clock::now() + kPatienceAtExit;
  while (process.busy > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
}

// Older Pythons end a daemon thread that asks for the GIL by then with an unwinding that C++ cannot
// pass through. Newer ones leave it waiting, as this does.
void wait_if_interpreter_ended() {
  while (Py_IsInitialized() == 0 && !is_main_thread()) pause();
}

nb::object lenient_text(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object raised = exception_for(error);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

// What stopped the call is raised in place of its outcome, which must not be lost if it counts.
[[noreturn]] void raise_instead(const std::exception_ptr& raised,
                                const std::exception_ptr& outcome) {
  std::string note = "Bergy had finished by then, and whatever the call changed stands.";
  try {
    if (outcome) std::rethrow_exception(outcome);
  } catch (const Error& error) {
    note = error.kind() == ErrorKind::CommitUnknown ? error.what() : "";
  } catch (const std::exception&) {
    note = "";
  }
  try {
    std::rethrow_exception(raised);
  } catch (const nb::python_error& error) {
    if (!note.empty()) error.value().attr("add_note")(lenient_text(note));
    throw;
  }
}

thread_local Call* innermost = nullptr;

}  // namespace

nb::object exception_for(const Error& error) {
  const ErrorContext& context = error.context();
  return nb::module_::import_("bergy.errors")
      .attr("_from_library")(lenient_text(traits_of(error.kind()).name), lenient_text(error.what()),
                             lenient_text(context.table), lenient_text(context.field),
                             lenient_text(context.hint));
}

ConnectionPtr Connection::open(int threads, std::optional<int64_t> memory_bytes) {
  Process& process = Process::current();
  Runtime runtime{.executor = std::make_shared<CountingExecutor>(
                      threads == 0 ? process.threads : make_thread_pool(threads), process.busy)};
  if (memory_bytes) runtime.memory_bytes = *memory_bytes;
  std::erase_if(process.cancellations, [](const auto& each) { return each.expired(); });
  process.cancellations.push_back(runtime.cancellation);
  return {new Connection(std::move(runtime), process.id), [](const Connection* connection) {
            if (connection->process == getpid()) delete connection;
          }};
}

bool is_main_thread() { return gettid() == getpid(); }

Call::Call(ConnectionPtr connection) : connection_(std::move(connection)), outer_(innermost) {
  if (connection_->process != getpid()) {
    throw Error(ErrorKind::Unsupported, "this object was made before the process forked",
                {.hint = "Make it again from its catalog or table: those can cross a fork."});
  }
  innermost = this;
}

Call::~Call() { innermost = outer_; }

Call& Call::current() { return *innermost; }

void Call::run(const std::function<void()>& work) {
  std::atomic<int>& busy = Process::current().busy;
  std::exception_ptr outcome;
  {
    const nb::gil_scoped_release unlocked;
    const std::jthread worker([&] {
      ++busy;
      try {
        work();
      } catch (...) {
        outcome = std::current_exception();
      }
      --busy;
      const std::scoped_lock lock(mutex_);
      finished_ = true;
      changed_.notify_all();
    });
    serve();
    wait_if_interpreter_ended();
  }
  if (cancelled_) connection_->runtime.cancellation->reset();
  if (raised_) raise_instead(raised_, outcome);
  if (outcome) std::rethrow_exception(outcome);
}

void Call::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait_for(lock, kSignalPoll, [&] { return finished_ || !errands_.empty(); });
    if (finished_) return;
    Errand* errand = errands_.empty() ? nullptr : errands_.front();
    lock.unlock();
    bool interrupted = false;
    if (errand != nullptr) {
      with_gil(errand->code);
    } else if (is_main_thread()) {
      with_gil([&] {
        interrupted = PyErr_CheckSignals() != 0;
        if (interrupted) throw nb::python_error();
      });
    }
    lock.lock();
    // This stops other threads' calls too. A failed errand needs none: `ask` ends the work.
    if (interrupted) {
      cancelled_ = true;
      connection_->runtime.cancellation->request();
    }
    if (errand == nullptr) continue;
    errands_.pop_front();
    errand->done = true;
    changed_.notify_all();
  }
}

void Call::with_gil(const std::function<void()>& code) {
  if (raised_) return;
  wait_if_interpreter_ended();
  const nb::gil_scoped_acquire locked;
  try {
    code();
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    raised_ = std::current_exception();
  }
}

void Call::ask(const std::function<void()>& errand) {
  Errand posted{errand};
  std::unique_lock lock(mutex_);
  errands_.push_back(&posted);
  changed_.notify_all();
  changed_.wait(lock, [&] { return posted.done; });
  if (raised_) fail(ErrorKind::Cancelled, "Python raised an exception");
}

void install_process_hooks() {
  nb::register_exception_translator(translate);
  Py_AtExit(stop_at_exit);
}

}  // namespace bergy::python
