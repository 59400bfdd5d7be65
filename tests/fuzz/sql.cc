#include "bergy/sql.h"

#include <filesystem>

#include "fuzz/target.h"
#include "sql/parser.h"
#include "sql/query_outline.h"

namespace bergy::fuzz {
namespace {

// Nothing is run: a statement could read or write any file.
void parse(const sql::Tokens& tokens) {
  accepts([&] { sql::outline_query(tokens); });
  sql::parse_statement(tokens);
}

void run(std::string_view input) {
  require(complete_statements_length(input) <= input.size(), "statements end within their text");
  is_blank_sql(input);
  const sql::Source source{input};
  sql::Tokenizer tokenizer(source);
  for (sql::Tokens tokens; !(tokens = tokenizer.next_statement()).empty();) parse(tokens);
}

// The statements of the SQL tests.
std::vector<std::string> seeds() {
  std::vector<std::string> statements;
  for (const auto& file : std::filesystem::directory_iterator("tests/sql/scripts")) {
    const std::string script = read_file(file.path());
    const sql::Source source{script};
    sql::Tokenizer tokenizer(source);
    for (sql::Tokens tokens; !(tokens = tokenizer.next_statement()).empty();) {
      const std::string text = sql::text_of(tokens);
      if (accepts([&] { run(text); })) statements.push_back(text);
    }
  }
  return statements;
}

}  // namespace

Target sql_target() { return {"sql", run, seeds}; }

}  // namespace bergy::fuzz
