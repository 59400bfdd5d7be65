#include "sql/assignment.h"
#include "sql/execute.h"
#include "sql/procedure.h"

namespace bergy::sql {
namespace {

template <typename T>
std::optional<T> optional_of(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(std::get<T>(value));
}

const Procedure& find_procedure(const Name& name, const std::string& catalog) {
  const std::vector<std::string>& parts = name.parts;
  const bool is_in_system = equals_ignoring_case(parts[parts.size() - 2], "system") &&
                            (parts.size() == 2 || (parts.size() == 3 && parts[0] == catalog));
  if (!is_in_system) {
    fail_at(name.place, format_text("there is no procedure '{}'", to_dotted_name(parts)),
            format_text("Procedures are in 'system', of the catalog '{}'.", catalog),
            ErrorKind::NotFound);
  }
  std::vector<std::string> known;
  for (const auto* family : {&procedures(), &maintenance_procedures(), &catalog_procedures()}) {
    const auto found = std::ranges::find(*family, to_lower(parts.back()), &Procedure::name);
    if (found != family->end()) return *found;
    known.append_range(names_of(*family));
  }
  const std::string hint = suggest_nearest(parts.back(), known);
  fail_at(name.place, format_text("there is no procedure '{}'", parts.back()),
          hint.empty() ? "There are " + join(known, ", ") + "." : hint, ErrorKind::NotFound);
}

}  // namespace

Arguments::Arguments(Query& query, const Call& call, const std::vector<Parameter>& parameters)
    : query_(query) {
  const std::vector<std::string> names = names_of(parameters);
  const std::string usage = "The arguments are " + join(names, ", ") + ".";
  bool by_name = false;
  for (const Call::Argument& argument : call.arguments) {
    if (by_name && argument.name.empty()) {
      fail_at(argument.place, "an argument after a named one needs a name too");
    }
    by_name = !argument.name.empty();
    const size_t index =
        by_name ? static_cast<size_t>(std::ranges::find(names, argument.name) - names.begin())
                : given_.size();
    if (index >= parameters.size()) {
      fail_at(argument.place,
              by_name ? format_text("there is no argument '{}'", argument.name)
                      : "there are too many arguments",
              usage);
    }
    const Parameter& parameter = parameters[index];
    if (!given_.try_emplace(parameter.name, &argument.value, parameter.required).second) {
      fail_at(argument.place, format_text("the argument '{}' is given twice", parameter.name));
    }
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.required && !given_.contains(parameter.name)) {
      fail_at(call.procedure.place, format_text("the argument '{}' is missing", parameter.name),
              usage);
    }
  }
}

const Arguments::Given* Arguments::find(std::string_view parameter) const {
  const auto found = given_.find(parameter);
  return found == given_.end() ? nullptr : &found->second;
}

Value Arguments::value(std::string_view parameter, Type type) const {
  const Given* given = find(parameter);
  if (given == nullptr) return {};
  Value value = evaluate(query_, *given->expression, {.type = std::move(type)});
  if (value.is_null() && given->required) {
    fail_at(given->expression->front(), format_text("the argument '{}' is null", parameter));
  }
  return value;
}

std::optional<std::string> Arguments::text(std::string_view parameter) const {
  return optional_of<std::string>(value(parameter, {.kind = TypeKind::String}));
}

std::optional<int64_t> Arguments::integer(std::string_view parameter) const {
  return optional_of<int64_t>(value(parameter, {.kind = TypeKind::Long}));
}

std::optional<bool> Arguments::boolean(std::string_view parameter) const {
  return optional_of<bool>(value(parameter, {.kind = TypeKind::Boolean}));
}

std::optional<int64_t> Arguments::time_ms(std::string_view parameter) const {
  const Given* given = find(parameter);
  if (given == nullptr) return std::nullopt;
  return evaluate_time_ms(query_, *given->expression);
}

Properties Arguments::map(std::string_view parameter) const {
  const Given* given = find(parameter);
  if (given == nullptr) return {};
  const Type text{.kind = TypeKind::String};
  std::vector<Value> items;
  Cursor in(*given->expression);
  if (in.accept("MAP (") && !in.at("[") && !in.at(")")) {
    do {
      items.push_back(evaluate(query_, in.expression(), {.type = text}));
    } while (in.accept(","));
    in.expect(")");
    in.expect_end();
  } else if (const auto all = optional_of<Row>(value(parameter, map_type(text, text)))) {
    items = *all;
  }
  if (items.size() % 2 == 1 || std::ranges::any_of(items, &Value::is_null)) {
    fail_at(given->expression->front(), "this map needs a value for each key, and no nulls");
  }
  Properties map;
  for (size_t i = 0; i < items.size(); i += 2) {
    map[std::get<std::string>(items[i])] = std::get<std::string>(items[i + 1]);
  }
  return map;
}

std::vector<std::string> Arguments::texts(std::string_view parameter) const {
  const Given* given = find(parameter);
  if (given == nullptr) return {};
  const Type text{.kind = TypeKind::String};
  std::vector<Value> items;
  Cursor in(*given->expression);
  if (in.accept("ARRAY (") && !in.peek().is_any("SELECT FROM WITH")) {
    while (!in.accept(")")) {
      if (!items.empty()) in.expect(",");
      items.push_back(evaluate(query_, in.expression(), {.type = text}));
    }
    in.expect_end();
  } else if (const auto all = optional_of<Row>(value(parameter, list_type(text)))) {
    items = *all;
  }
  std::vector<std::string> texts;
  for (const Value& item : items) {
    if (item.is_null()) fail_at(given->expression->front(), "this array cannot hold nulls");
    texts.push_back(std::get<std::string>(item));
  }
  return texts;
}

Name Arguments::name(std::string_view parameter) const {
  const Token& place = find(parameter)->expression->front();
  return {with_place(place, [&] { return parse_dotted_name(*text(parameter)); }), place};
}

SqlResult execute(Query& query, const Call& statement) {
  const Procedure& procedure =
      find_procedure(statement.procedure, query.session().catalog().name());
  return result_of(procedure.columns,
                   procedure.run(Arguments(query, statement, procedure.parameters)));
}

}  // namespace bergy::sql
