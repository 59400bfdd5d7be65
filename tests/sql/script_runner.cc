// Runs each file in tests/sql/scripts as one test, in a warehouse of its own.
//
// Lines that follow a statement say what it must give:
//
//   --> 1 | a            a row; a query must give exactly these, in order
//   --~ text             some row contains the text; the other rows are not checked
//   --columns id | name  the names of the result's columns
//   --status text        the status line
//   --error kind: text   it fails with that kind of error ("not found"), which contains the text
//   --error-has text     that error also contains this text
//   --let name           keeps the first value of the first row as ${name}
//
// `--connection name` sends the statements after it to another connection to the same warehouse.
// ${folder} is an empty folder for files.

#include <filesystem>
#include <map>

#include <gmock/gmock.h>

#include "base/error.h"
#include "bergy/sql.h"
#include "sql/rows.h"
#include "support/folders.h"

namespace bergy::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr std::string_view kScriptFolder = "tests/sql/scripts";

// Never gives the same time twice, so that each snapshot has a moment of its own.
class TickingClock final : public Clock {
 public:
  int64_t now_ms() override {
    const std::scoped_lock lock(mutex_);
    return last_ = std::max(last_ + 1, real_->now_ms());
  }
  void sleep(std::chrono::milliseconds duration) override { real_->sleep(duration); }

 private:
  std::shared_ptr<Clock> real_ = system_clock();
  std::mutex mutex_;
  int64_t last_ = 0;
};

struct Step {
  int line = 0;
  std::string connection;
  std::string sql;
  std::multimap<std::string, std::string> expectations;
};

std::vector<Step> parse_script(const std::string& script) {
  const std::set<std::string> directives{">",     "~",         "columns", "status",
                                         "error", "error-has", "let"};
  std::vector<Step> steps;
  Step next;
  int number = 0;
  for (const std::string& line : split(script, '\n')) {
    ++number;
    if (line.size() > 2 && line.starts_with("--") && line[2] != ' ') {
      const size_t space = std::min(line.find(' '), line.size());
      const std::string word = line.substr(2, space - 2);
      const std::string text = line.substr(std::min(space + 1, line.size()));
      if (word == "connection") {
        next.connection = text;
      } else if (directives.contains(word) && !steps.empty() && next.sql.empty()) {
        steps.back().expectations.emplace(word, text);
      } else {
        ADD_FAILURE() << "line " << number << " is unknown or out of place: " << line;
      }
    } else if (!next.sql.empty() || !is_blank_sql(line)) {
      if (next.sql.empty()) next.line = number;
      next.sql += line + "\n";
      if (complete_statements_length(next.sql) == 0) continue;
      steps.push_back(std::exchange(next, {.connection = next.connection}));
    }
  }
  EXPECT_EQ(next.sql, "") << "the last statement has no semicolon";
  return steps;
}

class ScriptTest : public testing::Test {
 public:
  explicit ScriptTest(std::string path) : path_(std::move(path)) {}

  void TestBody() override {
    variables_["folder"] = folder_.path();
    const std::vector<Step> steps = parse_script(read_file(path_));
    ASSERT_FALSE(steps.empty());
    for (const Step& step : steps) {
      const testing::ScopedTrace trace(path_.c_str(), step.line, step.sql);
      run(step);
    }
  }

 private:
  std::string expand(std::string text) const {
    for (const auto& [name, value] : variables_) {
      const std::string key = "${" + name + "}";
      for (size_t at = text.find(key); at != std::string::npos; at = text.find(key, at)) {
        text.replace(at, key.size(), value);
      }
    }
    return text;
  }

  std::vector<std::string> expected(const Step& step, const std::string& directive) const {
    std::vector<std::string> texts;
    const auto [first, last] = step.expectations.equal_range(directive);
    for (auto it = first; it != last; ++it) texts.push_back(expand(it->second));
    return texts;
  }

  SqlConnection& connection(const std::string& name) {
    if (!connections_.contains(name)) {
      const ConnectOptions options{.runtime = {.clock = clock_}};
      connections_.emplace(name, SqlConnection(connect(warehouse_.path(), options)));
    }
    return connections_.at(name);
  }

  void check_error(const Step& step, const Error& error) const {
    const std::vector<std::string> wanted = expected(step, "error");
    ASSERT_EQ(wanted.size(), 1U) << "it failed: " << error.what();
    const size_t colon = wanted[0].find(": ");
    ASSERT_NE(colon, std::string::npos) << "write --error kind: text";
    EXPECT_EQ(traits_of(error.kind()).name, wanted[0].substr(0, colon)) << error.what();
    EXPECT_THAT(error.what(), HasSubstr(wanted[0].substr(colon + 2)));
    for (const std::string& text : expected(step, "error-has")) {
      EXPECT_THAT(error.what(), HasSubstr(text));
    }
  }

  void check_outcome(const Step& step, const Outcome& outcome) {
    ASSERT_THAT(expected(step, "error"), testing::IsEmpty()) << "it did not fail";
    for (const std::string& text : expected(step, "status")) EXPECT_EQ(outcome.status, text);
    for (const std::string& text : expected(step, "columns")) EXPECT_EQ(outcome.columns, text);
    for (const std::string& text : expected(step, "~")) {
      EXPECT_THAT(outcome.rows, Contains(HasSubstr(text)));
    }
    for (const std::string& name : expected(step, "let")) {
      ASSERT_FALSE(outcome.rows.empty());
      variables_[name] = outcome.rows[0].substr(0, outcome.rows[0].find(" | "));
    }
    if (!step.expectations.contains("~") && !step.expectations.contains("let")) {
      EXPECT_EQ(outcome.rows, expected(step, ">"));
    }
  }

  void run(const Step& step) {
    try {
      check_outcome(step, run_sql(connection(step.connection), expand(step.sql)));
    } catch (const Error& error) {
      check_error(step, error);
    }
  }

  std::string path_;
  TempFolder warehouse_;
  TempFolder folder_;
  std::shared_ptr<Clock> clock_ = std::make_shared<TickingClock>();
  std::map<std::string, SqlConnection> connections_;
  std::map<std::string, std::string> variables_;
};

size_t register_scripts() {
  std::error_code missing;
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(kScriptFolder, missing)) {
    if (entry.path().extension() == ".sql") paths.insert(entry.path());
  }
  for (const std::filesystem::path& path : paths) {
    testing::RegisterTest("Script", path.stem().c_str(), nullptr, nullptr, path.c_str(), 1,
                          [path] { return std::make_unique<ScriptTest>(path).release(); });
  }
  return paths.size();
}

const size_t kScriptCount = register_scripts();

TEST(Scripts, AreFoundFromTheRepositorysRoot) { EXPECT_GT(kScriptCount, 0U); }

}  // namespace
}  // namespace bergy::test
