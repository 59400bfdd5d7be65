#include "sql/query_outline.h"

#include <algorithm>

namespace bergy::sql {
namespace {

constexpr std::string_view kSetOperators = "UNION INTERSECT EXCEPT";
constexpr std::string_view kClausesAfterFrom =
    "WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT OFFSET FETCH RETURNING SELECT";
constexpr std::string_view kOtherWordsAfterTable =
    "JOIN INNER LEFT RIGHT FULL CROSS NATURAL ASOF POSITIONAL SEMI ANTI ON USING TABLESAMPLE "
    "PIVOT UNPIVOT FOR WITH";
constexpr std::string_view kFunctionsWithFrom = "EXTRACT TRIM SUBSTRING OVERLAY";
constexpr std::string_view kStatementsOnTable =
    "PIVOT UNPIVOT PIVOT_WIDER PIVOT_LONGER SUMMARIZE DESCRIBE DESC TABLE COPY";
constexpr std::string_view kQueryStarts = "SELECT WITH FROM VALUES";
constexpr std::string_view kIntervalUnits =
    "YEAR YEARS MONTH MONTHS WEEK WEEKS DAY DAYS HOUR HOURS MINUTE MINUTES SECOND SECONDS "
    "MILLISECOND MILLISECONDS MICROSECOND MICROSECONDS";

void skip_operand(Cursor& in) {
  while (in.accept_any("- +")) {
  }
  const bool is_interval = in.accept("INTERVAL");
  if (in.at("(")) {
    in.bracketed();
  } else if (in.peek().kind == TokenKind::Word) {
    in.take();
    in.accept("WITH TIME ZONE");
    if (in.at("(")) in.bracketed();
    if (in.peek().kind == TokenKind::String) in.take();
  } else if (in.peek().kind == TokenKind::String || in.peek().kind == TokenKind::Number) {
    in.take();
  } else {
    in.fail_expected("a time, a snapshot id, or a branch or tag in single quotes");
  }
  if (is_interval) in.accept_any(kIntervalUnits);
  while (in.accept(": :")) in.identifier();
}

std::optional<TimeTravel> parse_time_travel(Cursor& in) {
  const size_t word = in.at("FOR") ? 1 : 0;
  if (!in.peek(word).is_any("TIMESTAMP SYSTEM_TIME VERSION SYSTEM_VERSION") ||
      !in.peek(word + 1).is("AS")) {
    return std::nullopt;
  }
  in.accept("FOR");
  const bool by_time = in.take().is_any("TIMESTAMP SYSTEM_TIME");
  in.expect("AS OF");
  const size_t start = in.position();
  do {
    skip_operand(in);
  } while (in.accept_any("+ - * /") || in.accept("| |") || in.accept("AT TIME ZONE"));
  return TimeTravel{.by_time = by_time, .moment = in.since(start)};
}

std::optional<std::string> peek_alias(const Cursor& in) {
  if (in.at("AS")) return in.peek(1).value();
  const Token& next = in.peek();
  if (!next.is_name() || next.is_any(kSetOperators) || next.is_any(kClausesAfterFrom) ||
      next.is_any(kOtherWordsAfterTable)) {
    return std::nullopt;
  }
  return next.value();
}

// What lies between a pair of brackets, or the whole statement.
struct Scope {
  size_t block = 0;
  bool owns_block = false;
  // Where a query could start.
  size_t start = 0;
  // Inside EXTRACT(... FROM ...) or the like.
  bool from_is_an_argument = false;
  bool in_from = false;
  bool expects_table = false;
  std::vector<std::string> with_names;
  // While the definitions of a WITH clause are read.
  bool in_with = false;
  bool recursive = false;
  std::string defining;
  bool is_with_body = false;
};

class Outliner {
 public:
  explicit Outliner(const Tokens& tokens) : tokens_(tokens), in_(tokens) {}

  QueryOutline run() && {
    scopes_.emplace_back();
    start_block();
    while (!in_.at_end()) step();
    return std::move(outline_);
  }

 private:
  Scope& scope() { return scopes_.back(); }
  SelectBlock& block() { return outline_.blocks[scope().block]; }

  const Token& behind(size_t count) const {
    static const Token kNothing;
    return in_.position() >= count ? tokens_[in_.position() - count] : kNothing;
  }

  void start_block() {
    scope().block = outline_.blocks.size();
    scope().owns_block = true;
    outline_.blocks.push_back({.begin = in_.position(), .end = tokens_.size()});
  }

  void own_a_block() {
    if (!scope().owns_block) start_block();
  }

  void open_scope() {
    const bool holds_tables = in_.at("(") && std::exchange(scope().expects_table, false);
    Scope inner{.block = scope().block,
                .start = in_.position() + 1,
                .from_is_an_argument = behind(1).is_any(kFunctionsWithFrom),
                .in_from = holds_tables,
                .expects_table = holds_tables,
                .is_with_body = scope().in_with && behind(1).is_any("AS MATERIALIZED")};
    scopes_.push_back(std::move(inner));
    in_.take();
  }

  void close_scope() {
    if (scope().owns_block) block().end = in_.position();
    const bool was_with_body = scope().is_with_body;
    scopes_.pop_back();
    in_.take();
    if (!was_with_body) return;
    scope().with_names.push_back(scope().defining);
    scope().in_with = in_.accept(",");
    scope().start = in_.position();
    if (scope().in_with) begin_definition();
  }

  // A WITH query is known inside itself only if it is recursive.
  void begin_definition() {
    scope().defining = in_.take().value();
    if (scope().recursive) scope().with_names.push_back(scope().defining);
  }

  bool at_with_clause() const {
    return in_.at("WITH RECURSIVE") ||
           (in_.at("WITH") && in_.peek(1).is_name() && !in_.peek(1).is("ORDINALITY") &&
            in_.peek(2).is_any("AS ( USING"));
  }

  void begin_with_clause() {
    in_.take();
    own_a_block();
    scope().in_from = scope().expects_table = false;
    scope().in_with = true;
    scope().recursive = in_.accept("RECURSIVE");
    begin_definition();
  }

  bool is_with_name(const Name& name) const {
    if (name.parts.size() > 1 && !equals_ignoring_case(name.parts[0], "recurring")) return false;
    return std::ranges::any_of(scopes_, [&](const Scope& outer) {
      return std::ranges::any_of(outer.with_names, [&](const std::string& known) {
        return equals_ignoring_case(known, name.parts.back());
      });
    });
  }

  void note_files_of_reader(const std::string& function) {
    if (!to_lower(function).starts_with("read_")) return;
    const bool is_list = in_.at("( [");
    for (size_t i = is_list ? 2 : 1; in_.peek(i).kind == TokenKind::String; i += 2) {
      outline_.files.push_back(in_.position() + i);
      if (!is_list || !in_.peek(i + 1).is(",")) return;
    }
  }

  void read_reference(TableReference::Use use, size_t begin) {
    TableReference reference{.block = scope().block, .use = use};
    if (in_.peek(1).is(":") && use == TableReference::Use::InFrom) {
      reference.alias = in_.take().value();
      in_.take();
      if (!in_.peek().is_name()) return;
      begin = in_.position();
    }
    scope().expects_table = false;
    reference.begin = begin;
    reference.name = in_.name();
    if (in_.at("(")) return note_files_of_reader(reference.name.parts.back());
    if (is_with_name(reference.name)) return;
    reference.travel = parse_time_travel(in_);
    reference.end = in_.position();
    if (!reference.alias && use == TableReference::Use::InFrom) reference.alias = peek_alias(in_);
    outline_.references.push_back(std::move(reference));
  }

  void read_statement_on_table() {
    using enum TableReference::Use;
    const size_t keyword = in_.position();
    const Token& word = in_.take();
    own_a_block();
    scope().in_from = scope().expects_table = false;
    if (word.is("TABLE")) block().lone_from = keyword;
    scope().start = in_.position();
    if (!in_.peek().is_name() || in_.peek().is_any(kQueryStarts) ||
        in_.peek().is_any(kStatementsOnTable)) {
      return;
    }
    if (word.is("TABLE")) {
      read_reference(AfterTable, keyword);
    } else {
      const bool takes_alias = !word.is_any("SUMMARIZE DESCRIBE DESC COPY");
      read_reference(takes_alias ? InFrom : WithoutAlias, in_.position());
    }
  }

  bool at_from_clause() {
    const bool is_comparison = behind(1).is("DISTINCT") && behind(2).is_any("IS NOT");
    return in_.at("FROM") && !is_comparison && !scope().from_is_an_argument;
  }

  bool at_star() {
    if (!in_.at("*")) return false;
    if (behind(1).is("(")) return behind(2).is("COLUMNS");
    if (behind(1).is(")")) return in_.peek(1).is_any("FROM , EXCLUDE");  // After DISTINCT ON (x).
    return behind(1).is_any("SELECT DISTINCT ALL , .");
  }

  // Notes what the next token means for the clause that it is in.
  void follow_clauses() {
    const Token& token = in_.peek();
    const bool from = at_from_clause();
    if (from || token.is("SELECT")) {
      own_a_block();
      block().has_select = block().has_select || !from;
      block().lone_from = block().has_select ? std::nullopt : std::optional(in_.position());
    }
    if (token.is_any(kSetOperators)) {
      if (scope().owns_block) block().end = in_.position();
      start_block();
      scope().start = in_.position() + (in_.peek(1).is_any("ALL DISTINCT") ? 2 : 1);
    }
    if (token.is("AS") && in_.peek(1).is_any("TABLE PIVOT UNPIVOT") && scopes_.size() == 1) {
      scope().start = in_.position() + 1;
    }
    if (token.is("NATURAL")) block().natural_join = in_.position();
    const bool ends_from = token.is_any(kSetOperators) || token.is_any(kClausesAfterFrom) ||
                           (token.is("VALUES") && scope().expects_table);
    scope().in_from = from || (scope().in_from && !ends_from);
    scope().expects_table = from || (scope().in_from && token.is_any("JOIN ,"));
    if (in_.at("MERGE INTO")) awaits_source_ = true;
    if (token.is("USING") && std::exchange(awaits_source_, false)) scope().expects_table = true;
  }

  void step() {
    const Token& token = in_.peek();
    const bool starts_query = token.is_any(kQueryStarts);
    const bool may_be_keyword = !behind(1).is(".") && (!behind(1).is("AS") || starts_query);
    if (token.opens()) {
      open_scope();
    } else if (token.closes() && scopes_.size() > 1) {
      close_scope();
    } else if (at_with_clause()) {
      begin_with_clause();
    } else if (in_.position() == scope().start && token.is_any(kStatementsOnTable) &&
               !in_.peek(1).is_any(", ) .")) {
      read_statement_on_table();
    } else if (scope().expects_table && token.is_name() && !starts_query && !token.is("LATERAL")) {
      read_reference(TableReference::Use::InFrom, in_.position());
    } else {
      if (scope().expects_table && token.kind == TokenKind::String) {
        outline_.files.push_back(in_.position());
      }
      if (at_star()) block().stars.push_back(in_.position());
      if (may_be_keyword) follow_clauses();
      in_.take();
    }
  }

  const Tokens& tokens_;
  Cursor in_;
  std::vector<Scope> scopes_;
  QueryOutline outline_;
  bool awaits_source_ = false;  // Of a MERGE.
};

}  // namespace

bool QueryOutline::has_star() const {
  return std::ranges::any_of(
      blocks, [](const SelectBlock& block) { return block.lone_from || !block.stars.empty(); });
}

QueryOutline outline_query(const Tokens& tokens) { return Outliner(tokens).run(); }

}  // namespace bergy::sql
