// `sql`: statements from an argument, a file, a pipe or a prompt.

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/version.h"
#include "bergy/sql.h"
#include "cli/commands.h"
#include "cli/signals.h"

namespace bergy::cli {
namespace {

constexpr size_t kReadBytes = size_t{1} << 20;
// A signal that lands on another thread interrupts no wait of ours.
constexpr int kCancellationPollMs = 50;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

class Input {
 public:
  // Standard input for "-".
  Input(std::string path, const Cancellation& cancellation)
      : path_(std::move(path)),
        cancellation_(cancellation),
        descriptor_(path_ == "-" ? dup(STDIN_FILENO) : open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_to_read();
    is_terminal_ = isatty(descriptor_) != 0;
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() { close(descriptor_); }

  bool is_terminal() const { return is_terminal_; }

  // Waits for whatever comes next, which stays valid until the next call. Empty at the end.
  std::string_view read() {
    for (;;) {
      pollfd request{.fd = descriptor_, .events = POLLIN};
      const int ready = poll(&request, 1, kCancellationPollMs);
      // Also before reporting the end: Ctrl-C may have stopped the writer in mid-statement.
      cancellation_.check();
      if (ready <= 0) continue;
      const ssize_t count = ::read(descriptor_, buffer_.data(), buffer_.size());
      if (count >= 0) return {buffer_.data(), static_cast<size_t>(count)};
      if (errno == EINTR || errno == EAGAIN) continue;
      if (is_terminal_) return {};  // It hung up.
      fail_to_read();
    }
  }

 private:
  [[noreturn]] void fail_to_read() const {
    const std::string reason = std::generic_category().message(errno);
    cancellation_.check();
    if (path_ == "-") fail(ErrorKind::Io, "cannot read standard input: {}", reason);
    fail(ErrorKind::Io, "cannot read '{}': {}", path_, reason);
  }

  std::string path_;
  const Cancellation& cancellation_;
  std::string buffer_ = std::string(kReadBytes, '\0');
  int descriptor_;
  bool is_terminal_ = false;
};

// Runs each statement of a text as soon as all of it has arrived.
class Script {
 public:
  explicit Script(const Context& context)
      : connection_(context.connect()), output_(context.output) {}

  void feed(std::string_view text) {
    if (line_ == 1 && pending_.empty() && text.starts_with(kByteOrderMark)) {
      text.remove_prefix(kByteOrderMark.size());
    }
    pending_ += text;
    if (text.contains(';')) run(complete_statements_length(pending_));
  }

  // The last statement needs no semicolon.
  void finish() {
    run(pending_.size());
    if (!in_transaction()) return;
    throw Error(ErrorKind::InvalidArgument, "the script ended inside a transaction",
                {.hint = "It was rolled back. End it with COMMIT."});
  }

  bool in_transaction() const { return connection_.in_transaction(); }

  bool is_between_statements() const { return is_blank_sql(pending_); }

  void start_afresh() {
    pending_.clear();
    line_ = 1;
  }

 private:
  void run(size_t length) {
    const std::string statements = pending_.substr(0, length);
    pending_.erase(0, length);
    const int first_line = line_;
    line_ += static_cast<int>(std::ranges::count(statements, '\n'));
    const auto show = [&](const SqlResult& result) {
      if (result.rows) output_.print(*result.rows);
      if (!result.status.empty()) report(result.status);
    };
    if (!is_blank_sql(statements)) connection_.run(statements, show, first_line);
  }

  SqlConnection connection_;
  Output& output_;
  std::string pending_;
  int line_ = 1;
};

bool asks_to_leave(std::string_view line) {
  std::string word = to_lower(trim(line));
  if (word.ends_with(';')) word.pop_back();
  return word == "exit" || word == "quit";
}

// False when the user is done.
bool take_turn(Input& input, Script& script) {
  const bool fresh = script.is_between_statements();
  if (fresh) script.start_afresh();
  const char* prompt = script.in_transaction() ? "bergy*> " : "bergy> ";
  std::fputs(fresh ? prompt : "  ...> ", stderr);
  const std::string_view line = input.read();
  if (line.empty()) report("");
  if (line.empty() || (fresh && asks_to_leave(line))) return false;
  script.feed(line);
  return true;
}

// An error or Ctrl-C ends the statement, and the session goes on.
void converse(Input& input, Script& script, const Context& context) {
  report(format_text("Bergy {}. End a statement with ';'. Ctrl-D leaves.", version()));
  for (bool goes_on = true; goes_on;) {
    try {
      goes_on = take_turn(input, script);
    } catch (const Error& error) {
      const bool interrupted = context.runtime.cancellation->requested();
      if (context.output.reader_left() || (interrupted && !resume_after_interrupt())) throw;
      if (interrupted) report("");
      if (error.kind() != ErrorKind::Cancelled) report(format_text("error: {}", error.what()));
      script.start_afresh();
    }
  }
  if (script.in_transaction()) report("Rolled back the open transaction");
}

}  // namespace

void run(const SqlCommand& command, const Context& context) {
  context.warn_before_writing();
  Script script(context);
  if (command.statements) {
    script.feed(*command.statements);
  } else {
    Input input(command.file.value_or("-"), *context.runtime.cancellation);
    if (input.is_terminal()) {
      converse(input, script, context);
      return;
    }
    for (auto text = input.read(); !text.empty(); text = input.read()) script.feed(text);
  }
  script.finish();
}

}  // namespace bergy::cli
