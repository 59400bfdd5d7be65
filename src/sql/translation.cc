#include "sql/translation.h"

#include <arrow/type.h>

#include "sql/assignment.h"
#include "sql/query_outline.h"

namespace bergy::sql {
namespace {

// What stands in for the tokens from some position up to `end`.
struct Replacement {
  size_t end = 0;
  std::string text;
};

// A reference to something in the catalog.
struct Resolved {
  const TableReference* reference;
  Relation relation;
  std::string alias;
  std::vector<std::string> hidden_columns;
  std::shared_ptr<TableScan> scan;
};

bool same_names(std::span<const std::string> a, std::span<const std::string> b) {
  return std::ranges::equal(a, b, equals_ignoring_case);
}

AsOf state_at(Query& query, const Table& table, const TimeTravel& travel) {
  if (travel.by_time) return AtTime{evaluate_time_ms(query, travel.moment)};
  const Value value = evaluate(query, travel.moment, {.type = {.kind = TypeKind::String}});
  if (value.is_null()) fail_at(travel.moment[0], "a version cannot be null");
  const auto& text = std::get<std::string>(value);
  const std::optional<int64_t> id = parse_integer(text);
  const TableMetadataPtr metadata = table.metadata();
  if (id && (metadata->find_snapshot(*id) || !metadata->head(text))) return AtSnapshot{*id};
  return AtRef{text};
}

class Translator {
 public:
  Translator(Query& query, const Tokens& tokens, Namespace context)
      : query_(query),
        tokens_(tokens),
        context_(std::move(context)),
        outline_(outline_query(tokens)) {}

  bool has_star() const { return outline_.has_star(); }

  SqlText run() {
    prepare();
    return piece(0, tokens_.size()).sql;
  }

  // `target` is the position of a table whose rows are to be changed.
  void prepare(std::optional<size_t> target = {}) {
    target_ = target;
    for (const size_t file : outline_.files) spool_if_pipe(file);
    for (const TableReference& reference : outline_.references) resolve(reference);
    for (Resolved& resolved : resolved_) {
      with_place(resolved.reference->name.place, [&] { replace_reference(resolved); });
    }
    for (size_t block = 0; block < outline_.blocks.size(); ++block) hide_from_stars(block);
  }

  TranslatedPiece piece(size_t begin, size_t end) const {
    TranslatedPiece made;
    for (const Resolved& resolved : resolved_) {
      if (resolved.reference->begin == begin)
        made = {.alias = resolved.alias, .scan = resolved.scan};
    }
    SqlText& sql = made.sql;
    for (size_t i = begin; i < end;) {
      const auto found = replacements_.find(i);
      const auto replacement = found != replacements_.end() ? found->second : shorten_qualifier(i);
      if (replacement) {
        sql.from(tokens_[i]) << " " << replacement->text;
        i = replacement->end;
      } else {
        sql << tokens_[i++];
      }
    }
    return made;
  }

 private:
  void spool_if_pipe(size_t position) {
    const Cancellation& cancellation = *query_.session().catalog().runtime().cancellation;
    const std::string* copy = with_place(tokens_[position], [&] {
      return query_.pipes().copy_of(tokens_[position].value(), cancellation);
    });
    if (copy != nullptr) replacements_[position] = {position + 1, quote_string(*copy)};
  }

  // Such as information_schema.tables, or the name of a file.
  bool engine_knows(const Name& name) {
    std::vector<std::string> quoted;
    for (const std::string& part : name.parts) quoted.push_back(quote_name(part));
    try {
      query_.engine().describe(SqlText("FROM " + join(quoted, ".")));
      return true;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      return false;
    }
  }

  void resolve(const TableReference& reference) {
    Session& session = query_.session();
    const bool is_in_view = !query_.views().empty();
    if (!is_in_view && session.is_temporary(reference.name)) return;
    auto relation = is_in_view ? std::nullopt : session.find_changelog_view(reference.name);
    if (!relation) relation = session.find_relation(reference.name, context_);
    if (relation) {
      resolved_.push_back({.reference = &reference, .relation = *std::move(relation)});
    } else if (!engine_knows(reference.name) || session.is_temporary(reference.name)) {
      session.fail_missing(reference.name, context_);
    }
  }

  // A table goes by the last part of its name, unless another beside it does too.
  std::string alias_for(const TableReference& reference) const {
    if (reference.alias) return *reference.alias;
    const std::vector<std::string>& parts = reference.name.parts;
    const bool clashes = std::ranges::any_of(outline_.references, [&](const TableReference& other) {
      return other.block == reference.block && !other.alias && other.name.parts != parts &&
             equals_ignoring_case(other.name.parts.back(), parts.back());
    });
    return clashes ? join(parts, ".") : parts.back();
  }

  // Every hidden column's name starts with an underscore.
  std::vector<std::string> hidden_columns_named_for(const Resolved& resolved) const {
    const SelectBlock& block = outline_.blocks[resolved.reference->block];
    std::vector<std::string> names;
    if (resolved.reference->begin == target_) names = {"_file", "_pos"};
    for (size_t i = std::max<size_t>(block.begin, 2) - 1; i < block.end; ++i) {
      if (!tokens_[i].is_name() || tokens_[i - 1].is("AS")) continue;
      const std::string name = to_lower(tokens_[i].value());
      const bool is_anothers = i >= 2 && tokens_[i - 1].is(".") &&
                               !equals_ignoring_case(tokens_[i - 2].value(), resolved.alias);
      if (name.starts_with('_') && !is_anothers && !std::ranges::contains(names, name)) {
        names.push_back(name);
      }
    }
    return names;
  }

  std::string table_subquery(Resolved& resolved) {
    const Relation& relation = resolved.relation;
    const std::optional<TimeTravel>& travel = resolved.reference->travel;
    if (travel && !relation.ref.empty()) {
      fail(ErrorKind::InvalidArgument, "a branch or tag in the name cannot go together with AS OF");
    }
    AsOf as_of;
    if (travel) {
      as_of = state_at(query_, *relation.table, *travel);
    } else if (!relation.ref.empty()) {
      as_of = AtRef{relation.ref};
    } else if (relation.metadata_table.empty()) {
      as_of = query_.session().default_state(*relation.table);
    }
    const auto scan =
        std::make_shared<TableScan>(*relation.table, as_of, relation.metadata_table,
                                    hidden_columns_named_for(resolved), relation.changes);
    resolved.scan = scan;
    resolved.hidden_columns = scan->hidden_columns();
    std::vector<std::string> columns;
    for (const auto& field : scan->columns().fields()) {
      columns.push_back(format_text("c{} AS {}", columns.size() + 1, quote_name(field->name())));
    }
    return format_text("(SELECT {} FROM {})", join(columns, ", "),
                       scan_call(query_.engine().scans().add(scan)));
  }

  // A view keeps the columns that it was made with, whatever its `*` has come to mean.
  static std::string with_view_columns(const ViewMetadata& view, const std::string& sql,
                                       bool by_name) {
    const std::vector<Field>& fields = view.schema().fields;
    const auto spark_names = split(text_property(view.properties, "spark.query-column-names"), ',');
    const bool has_spark_names = find_sql(view)->dialect == "spark" && !spark_names.empty() &&
                                 !spark_names[0].empty() && spark_names.size() == fields.size();
    std::vector<std::string> columns;
    for (size_t i = 0; i < fields.size(); ++i) {
      const std::string source = by_name
                                     ? quote_name(has_spark_names ? spark_names[i] : fields[i].name)
                                     : format_text("#{}", i + 1);
      columns.push_back(source + " AS " + quote_name(fields[i].name));
    }
    return format_text("(SELECT {} FROM ({}))", join(columns, ", "), sql);
  }

  std::string view_subquery(const Relation& relation) {
    const std::string name = to_string(relation.name);
    const ViewTrail::Step step(query_.views(), relation.name);
    const ViewRepresentation* definition = find_sql(*relation.view);
    if (definition == nullptr) fail(ErrorKind::Unsupported, "the view '{}' has no SQL", name);
    const Namespace& stored = relation.view->version().default_namespace;
    const Source source{.text = definition->sql};
    try {
      const Tokens tokens = Tokenizer(source).next_statement();
      Translator inner(query_, tokens, stored.empty() ? relation.name.levels : stored);
      const SqlText body = inner.run();
      // The SQL is someone else's, so it must be one whole query before it is spliced in.
      Cursor brackets(tokens);
      while (!brackets.at_end()) {
        if (!brackets.accept(",")) brackets.expression();
      }
      std::string subquery = with_view_columns(*relation.view, body.text(), inner.has_star());
      query_.engine().describe(SqlText(subquery));
      return subquery;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      const bool is_ours = definition->dialect == kViewDialect;
      throw Error(
          error.kind(), format_text("in the view '{}': {}", name, error.message()),
          {.hint = is_ours ? ""
                           : format_text("Its SQL is in the dialect '{}'. CREATE OR REPLACE "
                                         "VIEW adds Bergy's and keeps that.",
                                         definition->dialect)});
    }
  }

  void replace_reference(Resolved& resolved) {
    const TableReference& reference = *resolved.reference;
    if (resolved.relation.view && reference.travel) {
      fail(ErrorKind::InvalidArgument, "a view cannot be read AS OF another time");
    }
    resolved.alias = alias_for(reference);
    std::string text =
        resolved.relation.view ? view_subquery(resolved.relation) : table_subquery(resolved);
    if (reference.use == TableReference::Use::AfterTable) text = "FROM " + text;
    if (!reference.alias && reference.use != TableReference::Use::WithoutAlias) {
      text += " AS " + quote_name(resolved.alias);
    }
    replacements_[reference.begin] = {.end = reference.end, .text = std::move(text)};
  }

  // The hidden columns that a `*` would show, given the table that qualifies it, if any.
  std::string exclusions(size_t block, const std::optional<std::string>& qualifier) const {
    std::vector<std::string> columns;
    for (const Resolved& resolved : resolved_) {
      if (resolved.reference->block != block) continue;
      if (qualifier && !equals_ignoring_case(*qualifier, resolved.alias)) continue;
      for (const std::string& column : resolved.hidden_columns) {
        columns.push_back(quote_name(resolved.alias) + "." + column);
      }
    }
    return join(columns, ", ");
  }

  void exclude_from_star(size_t block, size_t star) {
    const bool is_qualified = star >= 2 && tokens_[star - 1].is(".");
    const std::string hidden =
        exclusions(block, is_qualified ? std::optional(tokens_[star - 2].value()) : std::nullopt);
    if (hidden.empty()) return;
    Cursor in(tokens_, star + 1);
    std::string text = "* EXCLUDE (" + hidden;
    if (in.accept("EXCLUDE (")) {
      text += ", ";
    } else {
      if (in.accept("EXCLUDE")) text += ", " + quote_name(in.identifier());
      text += ")";
    }
    replacements_[star] = {.end = in.position(), .text = std::move(text)};
  }

  void hide_from_stars(size_t index) {
    const SelectBlock& block = outline_.blocks[index];
    const std::string hidden = exclusions(index, std::nullopt);
    if (hidden.empty()) return;
    if (block.natural_join) {
      fail_at(tokens_[*block.natural_join], "a NATURAL JOIN cannot have hidden columns",
              "Write JOIN ... USING (columns).", ErrorKind::Unsupported);
    }
    for (const size_t star : block.stars) exclude_from_star(index, star);
    if (!block.lone_from) return;
    const auto from =
        replacements_.try_emplace(*block.lone_from, *block.lone_from + 1, "FROM").first;
    from->second.text = "SELECT * EXCLUDE (" + hidden + ") " + from->second.text;
  }

  // `db.orders.id` becomes `orders.id`, since the subquery has only an alias.
  std::optional<Replacement> shorten_qualifier(size_t position) const {
    Cursor in(tokens_, position);
    const bool is_long = in.peek().is_name() && in.peek(1).is(".") && in.peek(3).is(".");
    if (!is_long || (position > 0 && tokens_[position - 1].is("."))) return std::nullopt;
    const std::vector<std::string> written = in.name().parts;
    const size_t most = written.size() - (in.at(". *") ? 0 : 1);
    std::optional<Replacement> best;
    for (const Resolved& resolved : resolved_) {
      const TableReference& reference = *resolved.reference;
      const SelectBlock& block = outline_.blocks[reference.block];
      if (reference.alias || position < block.begin || position >= block.end) continue;
      std::vector<std::string> full{query_.session().catalog().name()};
      full.append_range(resolved.relation.name.levels);
      full.push_back(resolved.relation.name.name);
      using Names = std::span<const std::string>;
      for (const Names name : {Names(reference.name.parts), Names(full), Names(full).subspan(1)}) {
        if (name.size() < 2 || name.size() > most) continue;
        if (!same_names(name, Names(written).first(name.size()))) continue;
        const size_t end = position + (2 * name.size()) - 1;
        if (!best || end > best->end) best = {.end = end, .text = quote_name(resolved.alias)};
      }
    }
    return best;
  }

  Query& query_;
  const Tokens& tokens_;
  Namespace context_;
  QueryOutline outline_;
  std::optional<size_t> target_;
  std::vector<Resolved> resolved_;
  std::map<size_t, Replacement> replacements_;
};

}  // namespace

SqlText translate(Query& query, const Tokens& tokens,
                  const std::optional<Identifier>& defined_view) {
  std::optional<ViewTrail::Step> step;
  if (defined_view) step.emplace(query.views(), *defined_view);
  return Translator(query, tokens, query.session().current_namespace()).run();
}

std::vector<TranslatedPiece> translate_pieces(Query& query, std::span<const Tokens> pieces,
                                              size_t target) {
  Tokens tokens;
  std::vector<size_t> bounds{0};
  for (const Tokens& piece : pieces) {
    tokens.append_range(piece);
    bounds.push_back(tokens.size());
  }
  Translator translator(query, tokens, query.session().current_namespace());
  translator.prepare(bounds[target]);
  std::vector<TranslatedPiece> translated;
  for (size_t i = 0; i < pieces.size(); ++i) {
    translated.push_back(translator.piece(bounds[i], bounds[i + 1]));
  }
  return translated;
}

const ViewRepresentation* find_sql(const ViewMetadata& view) {
  const ViewRepresentation* first = nullptr;
  for (const ViewRepresentation& representation : view.version().representations) {
    if (representation.type != "sql") continue;
    if (equals_ignoring_case(representation.dialect, kViewDialect)) return &representation;
    if (first == nullptr) first = &representation;
  }
  return first;
}

}  // namespace bergy::sql
