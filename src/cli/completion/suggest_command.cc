// `__complete LINE`: what may end a shell's line. It prints `words`, `files` or `folders`, and then
// a line for each word: the word, a tab and a description. Of `--name=value`, only the value.

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>
#include <vector>

#include "api/configuration.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/completion/command_line.h"
#include "cli/escape.h"

namespace bergy::cli {
namespace {

// A catalog that does not answer must not hang the user's shell.
constexpr unsigned kPatienceSeconds = 3;

class Suggestions {
 public:
  explicit Suggestions(std::string typed) : typed_(std::move(typed)) {}

  const std::string& typed() const { return typed_; }
  std::string text() const { return std::string(kind_) + '\n' + lines_; }

  void add(const std::string& word, const std::string& description = "") {
    if (!word.starts_with(typed_) || make_printable(word).text != word) return;
    lines_ += word + '\t' + description + '\n';
  }
  void leave_to_shell(std::string_view kind) {
    if (lines_.empty()) kind_ = kind;
  }

 private:
  std::string typed_;
  std::string_view kind_ = "words";
  std::string lines_;
};

GlobalOptions options_of(const UnfinishedLine& line) {
  GlobalOptions options{.catalog = line.value_of("--catalog"),
                        .warehouse = line.value_of("--warehouse")};
  const auto properties = line.given.find("-P");
  if (properties == line.given.end()) return options;
  for (const std::string& text : properties->second) {
    const size_t equals = text.find('=');
    if (equals != std::string::npos)
      options.properties[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return options;
}

struct NameKinds {
  bool tables = false;
  bool namespaces = false;
};

// Opens only the namespaces that can hold a match.
void add_names(const Catalog& catalog, const Namespace& parent, NameKinds kinds, Suggestions& out) {
  for (const Namespace& child : catalog.list_namespaces(parent)) {
    const std::string name = to_dotted_name(child);
    const bool is_default = name == kDefaultNamespace;
    if (kinds.namespaces) out.add(name, "namespace");
    if (!is_default && !name.starts_with(out.typed()) && !out.typed().starts_with(name + '.'))
      continue;
    for (const Identifier& table :
         kinds.tables ? catalog.list_tables(child) : std::vector<Identifier>()) {
      const bool is_bare = is_default && !out.typed().starts_with(name + '.');
      out.add(is_bare ? to_dotted_name({table.name}) : to_string(table), "table");
    }
    add_names(catalog, child, kinds, out);
  }
}

void add_from_catalog(const UnfinishedLine& line, const Context& context, Suggestions& out) {
  const std::string& wanted = line.argument->value_name;
  const auto table = [&] {
    return context.open_table({.text = line.value_of("TABLE")}).metadata();
  };
  const bool is_positional = line.argument->names.empty();
  if (wanted == "TABLE" || wanted == "NAMESPACE" || (wanted == "NAME" && is_positional)) {
    const NameKinds kinds{.tables = wanted != "NAMESPACE", .namespaces = wanted != "TABLE"};
    if (!out.typed().contains('/')) add_names(context.connect(), {}, kinds, out);
  } else if (wanted == "A,B") {
    const std::string earlier = out.typed().substr(0, out.typed().rfind(',') + 1);
    for (const Field& field : table()->schema().fields) {
      out.add(earlier + to_dotted_name({field.name}), "column");
    }
  } else if (wanted == "WHEN") {
    for (const auto& [name, ref] : table()->refs) {
      out.add(name, ref.kind == RefKind::Branch ? "branch" : "tag");
    }
  } else if (wanted == "CATALOG" || wanted == "NAME|URI") {
    for (const auto& [name, properties] : read_configuration(Environment::current()).catalogs) {
      out.add(name, "catalog");
    }
  }
}

void add_values(const UnfinishedLine& line, const Context& outer, Suggestions& out) {
  const std::string& wanted = line.argument->value_name;
  for (const std::string& choice : line.argument->choices) out.add(choice);
  const GlobalOptions options = options_of(line);
  try {
    add_from_catalog(line, {.options = options, .runtime = outer.runtime, .output = outer.output},
                     out);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): running the command will explain it.
  }
  const bool may_be_path = wanted == "TABLE" || wanted == "CATALOG" || wanted == "NAME|URI";
  if (wanted == "FILE" || (may_be_path && out.typed().contains('/'))) out.leave_to_shell("files");
  if (wanted == "FOLDER" || wanted == "ROOT") out.leave_to_shell("folders");
}

}  // namespace

void run(const SuggestCommand& command, const Context& context) {
  std::signal(SIGALRM, [](int) { std::_Exit(0); });
  alarm(kPatienceSeconds);
  const Grammar grammar = describe_arguments();
  const UnfinishedLine line = read_unfinished_line(command.line, grammar);
  Suggestions out(line.typed);
  if (line.argument != nullptr) {
    add_values(line, context, out);
  } else if (line.command == nullptr && !line.typed.starts_with('-')) {
    for (const CommandSpec& known : grammar.commands) out.add(known.name, known.summary);
  } else {
    for (const ArgumentSpec* option : line.options) out.add(option->names.back(), option->help);
  }
  context.output.write_text(out.text());
}

}  // namespace bergy::cli
