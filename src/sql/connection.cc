#include "bergy/sql.h"
#include "sql/execute.h"
#include "sql/parser.h"

namespace bergy {
namespace {

bool writes_rows(const sql::Statement& statement) {
  return std::holds_alternative<sql::Insert>(statement) ||
         std::holds_alternative<sql::CreateTable>(statement) ||
         std::holds_alternative<sql::ChangeRows>(statement);
}

bool needs_engine(const sql::Statement& statement) {
  return std::holds_alternative<sql::EngineStatement>(statement) ||
         std::holds_alternative<sql::Insert>(statement) ||
         std::holds_alternative<sql::ChangeRows>(statement);
}

void run_statement(sql::Session& session, const sql::Tokens& tokens,
                   const std::function<void(const SqlResult&)>& receive) {
  session.catalog().runtime().cancellation->check();
  session.begin_statement();
  session.progress().restart(0);
  sql::Query query(session);
  const SqlResult result = sql::with_place(tokens[0], [&] {
    const sql::Statement statement = sql::parse_statement(tokens);
    if (needs_engine(statement)) session.start_engine_early();
    if (writes_rows(statement)) query.feed_writer();
    return query.run_at_one_instant([&] {
      return std::visit([&](const auto& each) { return sql::execute(query, each); }, statement);
    });
  });
  if (receive) {
    receive(result);
  } else if (result.rows) {
    while (next_batch(*result.rows)) {
    }
  }
}

}  // namespace

struct SqlConnection::State {
  sql::Session session;
};

SqlConnection::SqlConnection(Catalog catalog)
    : state_(std::make_unique<State>(sql::Session(std::move(catalog)))) {}

SqlConnection::SqlConnection(SqlConnection&&) noexcept = default;
SqlConnection& SqlConnection::operator=(SqlConnection&&) noexcept = default;
SqlConnection::~SqlConnection() = default;

void SqlConnection::run(std::string_view script,
                        const std::function<void(const SqlResult&)>& receive, int first_line) {
  const sql::Source source{.text = script, .first_line = first_line};
  sql::Tokenizer tokenizer(source);
  for (auto tokens = tokenizer.next_statement(); !tokens.empty();
       tokens = tokenizer.next_statement()) {
    run_statement(state_->session, tokens, receive);
  }
}

bool SqlConnection::in_transaction() const { return state_->session.in_transaction(); }

SqlProgress SqlConnection::progress() const {
  const sql::ProgressCounters& counters = state_->session.progress();
  SqlProgress progress{.rows_read = counters.rows_read};
  if (const int64_t total = counters.rows_to_read; total > 0) {
    progress.fraction =
        std::min(static_cast<double>(progress.rows_read) / static_cast<double>(total), 1.0);
  } else if (const double percent = counters.engine_percent; percent > 0) {
    progress.fraction = percent / 100;
  }
  return progress;
}

void SqlConnection::estimate_progress() {
  state_->session.engine().execute(
      "SET enable_progress_bar = true; SET enable_progress_bar_print = false");
}

size_t complete_statements_length(std::string_view text) {
  const sql::Source source{.text = text};
  sql::Tokenizer tokenizer(source);
  size_t length = 0;
  for (auto token = tokenizer.next(); token.kind != sql::TokenKind::End; token = tokenizer.next()) {
    if (token.is(";")) length = static_cast<size_t>(token.text.data() - text.data()) + 1;
  }
  return length;
}

bool is_blank_sql(std::string_view text) {
  const sql::Source source{.text = text};
  sql::Tokenizer tokenizer(source);
  sql::Token token = tokenizer.next();
  while (token.is(";")) token = tokenizer.next();
  return token.kind == sql::TokenKind::End;
}

}  // namespace bergy
