// `sql`: statements from an argument, a file, a pipe or a prompt.

#include <algorithm>
#include <string>

#include "base/error.h"
#include "bergy/sql.h"
#include "cli/commands.h"
#include "cli/prompt/prompt.h"
#include "cli/sql_input.h"
#include "ingest/text/encoding.h"

namespace bergy::cli {
namespace {

using ingest::kByteOrderMark;

// Runs each statement of a text as soon as all of it has arrived.
class Script {
 public:
  Script(SqlConnection& connection, Output& output) : connection_(connection), output_(output) {}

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
    if (!connection_.in_transaction()) return;
    throw Error(ErrorKind::InvalidArgument, "the script ended inside a transaction",
                {.hint = "It was rolled back. End it with COMMIT."});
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

  SqlConnection& connection_;
  Output& output_;
  std::string pending_;
  int line_ = 1;
};

}  // namespace

void run(const SqlCommand& command, const Context& context) {
  context.warn_before_writing();
  context.output.fit_terminal();
  SqlConnection connection(context.connect());
  Script script(connection, context.output);
  if (command.statements) {
    script.feed(*command.statements);
  } else {
    SqlInput input(command.file.value_or("-"), *context.runtime.cancellation);
    if (input.is_terminal()) {
      run_prompt(connection, input, context);
      return;
    }
    for (auto text = input.read(); !text.empty(); text = input.read()) script.feed(text);
  }
  script.finish();
}

}  // namespace bergy::cli
