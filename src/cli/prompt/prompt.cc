#include "cli/prompt/prompt.h"

#include <arrow/record_batch.h>

#include <cstdio>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/version.h"
#include "cli/prompt/history_file.h"
#include "cli/prompt/line_editor.h"
#include "cli/prompt/sql_completer.h"
#include "cli/prompt/statement_meter.h"
#include "cli/signals.h"
#include "data/arrow_status.h"

namespace bergy::cli {
namespace {

constexpr const char* kContinuation = "  ...> ";

constexpr std::string_view kHelp = R"(A statement runs when a line ends it with ';'.

  Tab             complete a keyword, a table or a column
  Up, Down        move through the statement's lines, and then through the history
  Ctrl-R          search the history
  Alt-Enter       break the line without running anything
  Ctrl-C          cancel the statement; an open transaction stays open
  Ctrl-D, exit    leave

To look around: SHOW NAMESPACES; USE name; SHOW TABLES; DESCRIBE name;)";

enum class Request : uint8_t { Sql, Help, Leave };

Request request_of(std::string_view text) {
  std::string word = to_lower(trim(text));
  if (word.ends_with(';')) word.pop_back();
  if (word == "exit" || word == "quit" || word == "\\q") return Request::Leave;
  return word == "help" || word == "\\?" ? Request::Help : Request::Sql;
}

bool is_ready(std::string_view text) {
  return request_of(text) != Request::Sql ||
         is_blank_sql(text.substr(complete_statements_length(text)));
}

class Prompt {
 public:
  Prompt(SqlConnection& connection, SqlInput& terminal, const Context& context)
      : connection_(connection), terminal_(terminal), context_(context), completer_(connection) {
    if (!LineEditor::can_draw()) return;
    editor_.emplace(terminal, LineEditor::Language{.continuation = kContinuation,
                                                   .is_ready = is_ready,
                                                   .complete = std::bind_front(
                                                       &SqlCompleter::complete, &completer_)});
    for (const std::string& entry : history_.load()) editor_->remember(entry);
  }

  // False when the user is done.
  bool take_turn() {
    const char* prompt = connection_.in_transaction() ? "bergy*> " : "bergy> ";
    const std::optional<std::string> text = editor_ ? editor_->read(prompt) : read_plainly(prompt);
    if (!text) return false;
    const Request request = request_of(*text);
    if (request == Request::Help) report(kHelp);
    if (request == Request::Sql && !is_blank_sql(*text)) {
      if (editor_ && editor_->remember(*text)) history_.append(*text);
      run(*text);
    }
    return request != Request::Leave;
  }

 private:
  std::optional<std::string> read_plainly(const char* prompt) {
    std::string text;
    do {
      std::fputs(text.empty() ? prompt : kContinuation, stderr);
      const std::string_view line = read_line();
      if (line.empty()) return std::nullopt;
      text += line;
    } while (!is_ready(text));
    return text;
  }

  // Leaves the cursor on a new line, however the reading ends.
  std::string_view read_line() {
    try {
      const std::string_view line = terminal_.read();
      if (line.empty()) report("");
      return line;
    } catch (const Error&) {
      report("");
      throw;
    }
  }

  void run(const std::string& statements) {
    StatementMeter meter(connection_);
    try {
      connection_.run(statements, [&](const SqlResult& result) {
        const std::string outcome =
            result.rows ? count_of_rows(print(*result.rows, meter)) : "Done";
        meter.finish(result.status.empty() ? outcome : result.status);
      });
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Cancelled) throw;
      // The terminal has echoed ^C, perhaps in the middle of a row.
      meter.stay_hidden();
      meter.step_aside([] { report(""); });
      meter.finish(connection_.in_transaction() ? "Cancelled; the transaction is still open"
                                                : "Cancelled");
      throw;
    }
  }

  int64_t print(arrow::RecordBatchReader& rows, StatementMeter& meter) {
    std::unique_ptr<RowWriter> writer;
    meter.step_aside([&] { writer = context_.output.begin(rows.schema()); });
    int64_t count = 0;
    while (const Batch batch = next_batch(rows)) {
      // Other formats may stop in the middle of a line, which the meter would draw over.
      if (context_.options.format != OutputFormat::Table) meter.stay_hidden();
      meter.step_aside([&] { writer->write(*batch); });
      count += batch->num_rows();
    }
    meter.step_aside([&] { writer->finish(); });
    return count;
  }

  SqlConnection& connection_;
  SqlInput& terminal_;
  const Context& context_;
  SqlCompleter completer_;
  HistoryFile history_;
  std::optional<LineEditor> editor_;
};

}  // namespace

void run_prompt(SqlConnection& connection, SqlInput& terminal, const Context& context) {
  bear_repeated_interrupts();
  connection.estimate_progress();
  context.output.omit_gaps();
  report(format_text("Bergy {}. End a statement with ';'. Type 'help' for the keys; Ctrl-D leaves.",
                     version()));
  Prompt prompt(connection, terminal, context);
  for (bool goes_on = true; goes_on;) {
    try {
      goes_on = prompt.take_turn();
    } catch (const Error& error) {
      if (context.output.reader_left() || is_terminating()) throw;
      if (error.kind() != ErrorKind::Cancelled) report(format_text("error: {}", error.what()));
    }
    // Also after a statement that ended before it noticed, or the next would be cancelled.
    if (!resume_after_interrupt()) fail(ErrorKind::Cancelled, "cancelled");
  }
  if (connection.in_transaction()) report("Rolled back the open transaction");
}

}  // namespace bergy::cli
