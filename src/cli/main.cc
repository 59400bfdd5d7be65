#include <algorithm>
#include <exception>
#include <new>
#include <optional>
#include <variant>

#include "base/error.h"
#include "base/overloaded.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/signals.h"

namespace bergy::cli {
namespace {

// The code of Bergy and its libraries, and the stacks of its threads.
constexpr int64_t kIdleProcessBytes = int64_t{96} << 20U;

Runtime make_runtime(const GlobalOptions& options) {
  Runtime runtime;
  if (options.threads) runtime.executor = make_thread_pool(*options.threads);
  if (options.memory_bytes) runtime.memory_bytes = *options.memory_bytes;
  runtime.memory_bytes -= std::min(kIdleProcessBytes, runtime.memory_bytes / 2);
  return runtime;
}

void execute(const Invocation& invocation) {
  const GlobalOptions& options = invocation.options;
  const Runtime runtime = make_runtime(options);
  cancel_on_signals(runtime.cancellation);
  Destination destination(options.output, runtime);
  Output output(options, destination, runtime);
  const Context context{.options = options, .runtime = runtime, .output = output};
  try {
    std::visit([&](const auto& command) { run(command, context); }, invocation.command);
  } catch (const Error&) {
    if (destination.reader_left()) exit_on_closed_pipe();
    throw;
  }
  destination.publish();
}

int report_failure(ErrorKind kind, const char* description) {
  report(format_text("error: {}", trim(description)));
  return traits_of(kind).exit_code;
}

}  // namespace
}  // namespace bergy::cli

int main(int count, char** arguments) {
  using namespace bergy;
  try {
    std::visit(
        Overloaded{[](const cli::Invocation& invocation) { cli::execute(invocation); },
                   [](const cli::Reply& reply) { cli::Destination("", {}).write(reply.text); }},
        cli::parse_arguments(count, arguments));
    return 0;
  } catch (const Error& error) {
    return cli::report_failure(error.kind(), error.what());
  } catch (const std::bad_alloc&) {
    return cli::report_failure(ErrorKind::Internal, "out of memory");
  } catch (const std::exception& error) {
    return cli::report_failure(ErrorKind::Internal, error.what());
  }
}
