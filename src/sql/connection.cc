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
