#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/version.h"
#include "cli/admin_command.h"
#include "cli/completion/grammar.h"
#include "cli/serve_options.h"

namespace bergy::cli {
namespace {

constexpr int64_t kMostThreads = 1024;
constexpr int64_t kLeastMemory = int64_t{1} << 20;

constexpr std::array<std::pair<std::string_view, OutputFormat>, 6> kFormats = {{
    {"table", OutputFormat::Table},
    {"csv", OutputFormat::Csv},
    {"json", OutputFormat::Json},
    {"jsonl", OutputFormat::JsonLines},
    {"parquet", OutputFormat::Parquet},
    {"arrow", OutputFormat::ArrowStream},
}};

std::optional<OutputFormat> find_format(std::string_view name) {
  for (const auto& [known, format] : kFormats) {
    if (equals_ignoring_case(known, name)) return format;
  }
  return std::nullopt;
}

OutputFormat choose_format(const std::optional<std::string>& name, const std::string& output) {
  std::string extension = to_lower(std::filesystem::path(output).extension().string());
  extension.erase(0, 1);
  const auto format = find_format(name.value_or(extension));
  if (name && !format) {
    fail(ErrorKind::Usage, "--format must be table, csv, json, jsonl, parquet or arrow, not '{}'",
         *name);
  }
  // Readers expect Arrow's seekable form in a file of this name.
  if (format == OutputFormat::ArrowStream && extension == "arrow") return OutputFormat::ArrowFile;
  return format.value_or(OutputFormat::Table);
}

int64_t parse_count(std::string_view option, const std::string& text, int64_t least, int64_t most) {
  const auto count = parse_integer(text);
  if (!count || *count < least) {
    fail(ErrorKind::Usage, "{} must be a whole number, {} or more, not '{}'", option, least, text);
  }
  if (*count > most) fail(ErrorKind::Usage, "{} must be at most {}, not '{}'", option, most, text);
  return *count;
}

int64_t parse_memory(const std::string& text) {
  int64_t bytes = 0;
  try {
    bytes = parse_byte_size(text);
  } catch (const Error& error) {
    throw Error(ErrorKind::Usage, "--memory: " + error.message(), error.context());
  }
  if (bytes < kLeastMemory) fail(ErrorKind::Usage, "--memory must be 1MB or more, not '{}'", text);
  return bytes;
}

std::chrono::milliseconds parse_age(std::string_view option, const std::string& text) {
  try {
    return parse_duration(text);
  } catch (const Error& error) {
    throw Error(ErrorKind::Usage, format_text("{}: {}", option, error.message()), error.context());
  }
}

void set_property(Properties& properties, const std::string& text) {
  const size_t equals = text.find('=');
  // The text is not repeated: it may be a secret that lost its key.
  if (equals == 0 || equals == std::string::npos) fail(ErrorKind::Usage, "-P takes KEY=VALUE");
  properties[text.substr(0, equals)] = text.substr(equals + 1);
}

constexpr const char* kGlobalGroup = "OPTIONS FOR EVERY COMMAND";
constexpr size_t kHelpWidth = 68;

using Receive = std::function<void(const std::string&)>;

// Every value is taken as text and checked above, so that messages have one voice.
CLI::Option* add_option(CLI::App& app, const std::string& name, const std::string& value_name,
                        const std::string& help, Receive receive) {
  const auto receive_each = [receive = std::move(receive)](const CLI::results_t& values) {
    std::ranges::for_each(values, receive);
    return true;
  };
  return app.add_option(name, receive_each, help)->type_name(value_name);
}

void add_options(CLI::App& app, const std::vector<CommandOption>& options) {
  for (const CommandOption& option : options) {
    if (option.value_name.empty()) {
      app.add_flag_callback(option.name, [set = option.receive] { set(""); }, option.help);
    } else {
      CLI::Option* added =
          add_option(app, option.name, option.value_name, option.help, option.receive);
      if (option.repeats) added->take_all();
    }
  }
}

Receive store_in(auto& target) {
  return [&target](const std::string& text) { target = text; };
}

std::vector<std::string> choices_of(const ArgumentSpec& argument) {
  if (argument.value_name == "ACTION") return admin_action_names();
  return listed_choices(argument.help);
}

// A command's own, without those that it inherits.
std::vector<ArgumentSpec> arguments_of(const CLI::App& app) {
  std::vector<ArgumentSpec> arguments;
  for (const CLI::Option* option : app.get_options()) {
    if (app.get_parent() != nullptr && app.get_parent()->get_option_no_throw(option->get_name()))
      continue;
    ArgumentSpec argument{.help = option->get_description(),
                          .repeats = option->get_expected_max() > 1};
    for (const std::string& name : option->get_snames()) argument.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) argument.names.push_back("--" + name);
    if (argument.names.empty()) {
      argument.value_name = option->get_name();
    } else if (option->get_expected_max() > 0) {
      argument.value_name = option->get_type_name();
    }
    argument.choices = choices_of(argument);
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", format_text("bergy {}", version()), "Print the version");
    app_.set_help_flag("-h,--help", "Print this help");
    app_.usage("Usage: bergy COMMAND [OPTIONS]");
    app_.footer(
        "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 conflict, 4 commit outcome unknown.\n"
        "Run 'bergy COMMAND --help' for a command's own options and examples.");
    app_.get_formatter()->enable_footer_formatting(false);
    app_.get_formatter()->right_column_width(kHelpWidth);
    app_.require_subcommand(0, 1);
    app_.fallthrough();
    add_global_options();
    add_sql();
    add_scan();
    add_plan();
    add_changes();
    add_load();
    add_catalog_commands();
    add_maintain();
    add_check();
    add_migrate();
    add_serve();
    add_admin();
    add_demo();
    add_completion();
  }

  std::variant<Invocation, Reply> parse(int count, const char* const* arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::CallForHelp&) {
      return Reply{app_.help()};
    } catch (const CLI::CallForVersion& version) {
      return Reply{std::string(version.what()) + '\n'};
    } catch (const CLI::ExtrasError&) {
      refuse_extra(app_.remaining(true).front());
    } catch (const CLI::ParseError& error) {
      refuse(error.what());
    }
    if (!chosen_) throw Error(ErrorKind::Usage, "no command was given", {.hint = app_.help()});
    options_.format = choose_format(format_, options_.output);
    if (options_.escape_formulas && options_.format != OutputFormat::Csv) {
      refuse("--escape-formulas is for CSV", "Add --format csv, or name a .csv file with -o.");
    }
    return Invocation{.options = options_, .command = *chosen_};
  }

  Grammar grammar() const {
    Grammar grammar{.global_options = arguments_of(app_)};
    for (const CLI::App* command : app_.get_subcommands({})) {
      grammar.commands.push_back(
          {command->get_name(), command->get_description(), arguments_of(*command)});
    }
    return grammar;
  }

 private:
  void add_global_options() {
    const auto add = [&](const std::string& name, const std::string& value, const std::string& help,
                         Receive receive) {
      return add_option(app_, name, value, help, std::move(receive))
          ->group(kGlobalGroup)
          ->take_last();
    };
    add("--catalog", "NAME|URI", "A configured name, or a URI such as sqlite:FILE (BERGY_CATALOG)",
        store_in(options_.catalog));
    add("--warehouse", "FOLDER", "Where tables go; by default ./warehouse (BERGY_WAREHOUSE)",
        store_in(options_.warehouse));
    add("-P", "KEY=VALUE", "A catalog or storage property; may be repeated",
        [&](const std::string& text) { set_property(options_.properties, text); })
        ->take_all();
    add("--format", "FORMAT", "table, csv, json, jsonl, parquet or arrow", store_in(format_));
    add("-o,--output", "FILE", "Write rows here; its extension sets the default format",
        store_in(options_.output));
    app_.add_flag("--escape-formulas", options_.escape_formulas,
                  "In CSV, put ' before text that a spreadsheet would run")
        ->group(kGlobalGroup);
    add("--threads", "N", "By default one for each core", [&](const std::string& text) {
      options_.threads = static_cast<int>(parse_count("--threads", text, 1, kMostThreads));
    });
    add("--memory", "SIZE", "What to hold before spilling to disk; by default 1GB",
        [&](const std::string& text) { options_.memory_bytes = parse_memory(text); });
  }

  // CLI11 leaves a parent's groups out of a command's help.
  std::string global_options_help() const {
    CLI::Formatter formatter;
    formatter.right_column_width(kHelpWidth);
    const auto options = app_.get_options(
        [](const CLI::Option* option) { return option->get_group() == kGlobalGroup; });
    return std::string(trim(formatter.make_group(kGlobalGroup, false, options)));
  }

  CLI::App& add_command(const std::string& name, const std::string& summary,
                        const std::string& usage, const std::string& examples,
                        const auto& command) {
    CLI::App& app = *app_.add_subcommand(name, summary);
    app.group("COMMANDS");
    app.usage(format_text("Usage: bergy {} {}", name, usage));
    app.footer([this, examples] { return global_options_help() + "\n\nEXAMPLES:\n" + examples; });
    app.callback([this, &command] { chosen_ = command; });
    return app;
  }

  static void add_table(CLI::App& app, TableArgument& table) {
    add_option(app, "TABLE", "", "A name, a table's folder, or one of its metadata files",
               store_in(table.text))
        ->required();
    app.add_flag("--moved", table.moved, "The table was copied: read it where it lies");
  }

  static void add_filters(CLI::App& app, std::string& where, std::optional<std::string>& as_of) {
    add_option(app, "--where", "CONDITION", "Such as \"id < 5 AND name LIKE 'a%'\"",
               store_in(where));
    add_option(app, "--as-of", "WHEN", "A time (UTC unless it says), snapshot id, branch or tag",
               store_in(as_of));
  }

  void add_sql() {
    CLI::App& app = add_command("sql", "Run SQL statements", "[STATEMENTS | -f FILE] [OPTIONS]",
                                "  bergy sql \"SELECT count(*) FROM orders\"\n"
                                "  bergy sql -f examples/orders.sql\n"
                                "  bergy sql    # a prompt, or standard input as it arrives",
                                sql_);
    CLI::Option* statements =
        add_option(app, "STATEMENTS", "", "Separated by semicolons", store_in(sql_.statements));
    add_option(app, "-f,--file", "FILE", "Run a script; it stops at its first error",
               store_in(sql_.file))
        ->excludes(statements);
  }

  void add_scan() {
    CLI::App& app =
        add_command("scan", "Print a table's rows", "TABLE [OPTIONS]",
                    "  bergy scan orders --where \"total > 100\" --select id,total --limit 10\n"
                    "  bergy scan orders --as-of 2026-09-01 -o september.parquet\n"
                    "  bergy scan orders.snapshots\n"
                    "  bergy scan ./copy/of/orders --moved --format jsonl",
                    scan_);
    add_table(app, scan_.table);
    add_filters(app, scan_.where, scan_.as_of);
    add_option(app, "--select", "A,B", "These columns, in this order",
               [&](const std::string& text) { add_columns(scan_.select, text); })
        ->take_all();
    add_option(app, "--limit", "N", "At most this many rows", [&](const std::string& text) {
      scan_.limit = parse_count("--limit", text, 0, std::numeric_limits<int64_t>::max());
    });
  }

  void add_plan() {
    CLI::App& app =
        add_command("plan", "List the data files that a scan would read", "TABLE [OPTIONS]",
                    "  bergy plan orders --where \"id = 7\"\n"
                    "  bergy plan orders --where \"id = 7\" --summary",
                    plan_);
    add_table(app, plan_.table);
    add_filters(app, plan_.where, plan_.as_of);
    app.add_flag("--summary", plan_.summary, "One row of totals, and what was skipped");
  }

  void add_changes() {
    CLI::App& app = add_command(
        "changes", "Print the rows that changed between two snapshots", "TABLE [OPTIONS]",
        "  bergy changes orders --from 2026-09-01\n"
        "  bergy changes orders --from audited --to main --key id\n"
        "  bergy changes orders --from 4358109269898116506 --appends --format jsonl",
        changes_);
    add_table(app, changes_.table);
    add_option(app, "--from", "WHEN", "After this time, snapshot id, branch or tag",
               store_in(changes_.from));
    add_option(app, "--to", "WHEN", "Up to and with this one; by default the current snapshot",
               store_in(changes_.to));
    CLI::Option* appends =
        app.add_flag("--appends", changes_.appends, "Only the rows that appends added");
    CLI::Option* net =
        app.add_flag("--net", changes_.net, "Leave out what was undone again")->excludes(appends);
    app.add_flag("--updates", changes_.updates, "Pair the delete and the insert of one key")
        ->excludes(appends, net);
    add_option(app, "--key", "A,B", "Pair by these columns, not by the table's identifier fields",
               [&](const std::string& text) { add_columns(changes_.key, text); })
        ->take_all()
        ->excludes(appends, net);
  }

  void add_load() {
    CLI::App& app = add_command("load", "Put the rows of files into a table, in one commit",
                                "TABLE FILE... [OPTIONS]",
                                "  bergy load orders orders.csv --partition-by 'day(ordered_at)'\n"
                                "  bergy load orders 'exports/*.jsonl.gz' --mode upsert --key id\n"
                                "  cat orders.tsv | bergy load orders - --dry-run",
                                load_);
    add_option(app, "TABLE", "", "Created if there is none", store_in(load_.table))->required();
    add_option(app, "FILE", "", "A file, a glob, a URI, or - for standard input",
               [&](const std::string& text) { load_.files.push_back(text); })
        ->expected(1, -1)
        ->allow_extra_args()
        ->take_all()
        ->required();
    add_options(app, load_options(load_));
  }

  void add_maintain() {
    CLI::App& app = add_command("maintain", "Compact, expire and clean up, where it is worth doing",
                                "TABLE | NAMESPACE | --all [OPTIONS]",
                                "  bergy maintain sales.orders --dry-run\n"
                                "  bergy maintain sales --expire-older-than 1d\n"
                                "  bergy maintain --all",
                                maintain_);
    CLI::Option* name =
        add_option(app, "NAME", "", "A table, or a namespace for all the tables under it",
                   store_in(maintain_.name));
    app.add_flag("--all", maintain_.all, "Every table of the catalog")->excludes(name);
    app.add_flag("--dry-run", maintain_.dry_run, "Say what would be done, and change nothing");
    add_option(app, "--expire-older-than", "AGE", "By default the table's retention, or 5d",
               [&](const std::string& text) {
                 maintain_.expire_older_than = parse_age("--expire-older-than", text);
               });
    add_option(app, "--orphans-older-than", "AGE", "By default 3d; under 1d needs --force",
               [&](const std::string& text) {
                 maintain_.orphans_older_than = parse_age("--orphans-older-than", text);
               });
    app.add_flag("--force", maintain_.force,
                 "Allow a younger age: nothing is writing to the table");
  }

  void add_check() {
    CLI::App& app = add_command("check", "Look for lost and damaged files", "TABLE [OPTIONS]",
                                "  bergy check sales.orders\n"
                                "  bergy check ./copy/of/orders --moved --deep",
                                check_);
    add_table(app, check_.table);
    app.add_flag("--deep", check_.deep, "Also read every file, and compare its counts and bounds");
    app.add_flag("--repair", check_.repair, "Drop the data files that are gone, and their rows");
  }

  void add_catalog_commands() {
    add_option(add_command("ls", "List namespaces, tables and views", "[NAMESPACE] [OPTIONS]",
                           "  bergy ls\n  bergy ls sales", list_),
               "NAMESPACE", "", "Only what lies under this one", store_in(list_.name));
    add_table(add_command("describe", "Show a table's columns, partitioning and properties",
                          "TABLE [OPTIONS]", "  bergy describe sales.orders", describe_),
              describe_.table);
    add_table(add_command("history", "Show the snapshots that have been current, oldest first",
                          "TABLE [OPTIONS]", "  bergy history sales.orders", history_),
              history_.table);
  }

  void add_migrate() {
    CLI::App& app =
        add_command("migrate", "Register one catalog's tables in another",
                    "--from CATALOG --to CATALOG [NAMESPACE] [OPTIONS]",
                    "  bergy migrate --from thrift://metastore:9083 --to lake --dry-run\n"
                    "  bergy migrate --from ./warehouse --to postgresql://db/iceberg sales",
                    migrate_);
    add_option(app, "NAMESPACE", "", "Only what lies under this one", store_in(migrate_.within));
    add_option(app, "--from", "CATALOG", "It is left as it is", store_in(migrate_.from))
        ->required();
    add_option(app, "--to", "CATALOG", "No name in it is replaced", store_in(migrate_.to))
        ->required();
    app.add_flag("--dry-run", migrate_.dry_run, "Say what would be done, and change nothing");
  }

  void add_serve() {
    CLI::App& app =
        add_command("serve", "Serve the catalog by Iceberg's REST protocol", "[OPTIONS]",
                    "  bergy serve\n"
                    "  bergy serve --port 8443 --tls-cert cert.pem --tls-key key.pem",
                    serve_);
    add_options(app, serve_options(serve_));
  }

  void add_demo() {
    CLI::App& app =
        add_command("demo", "Make a small shop's warehouse to explore, and serve it", "[OPTIONS]",
                    "  bergy demo    # in ./bergy-demo, whatever catalog is configured\n"
                    "  bergy demo --warehouse /tmp/shop --no-serve",
                    demo_);
    app.add_flag("--no-serve", demo_.only_makes, "Only make the warehouse");
    add_options(app, serve_options(demo_.serve));
  }

  void add_admin() {
    CLI::App& app =
        add_command("admin", "Say who may do what through 'bergy serve'",
                    "ACTION [ARGUMENT...] [OPTIONS]\n\nACTIONS:\n" + admin_actions_help(),
                    "  bergy admin add-principal etl\n"
                    "  bergy admin add-role writers\n"
                    "  bergy admin assign writers etl\n"
                    "  bergy admin grant writers write namespace sales",
                    admin_);
    app.add_option("ACTION", admin_.action, "One of the above")->type_name("")->required();
    add_option(app, "ARGUMENT", "", "What it takes",
               [&](const std::string& text) { admin_.arguments.push_back(text); })
        ->expected(0, -1)
        ->allow_extra_args()
        ->take_all();
    add_option(app, "--oidc-subject", "TEXT", "Who the principal is to the identity provider",
               store_in(admin_.oidc_subject));
    add_option(app, "--state", "URI", "As given to 'bergy serve'", store_in(admin_.state_uri));
  }

  void add_completion() {
    CLI::App& app =
        add_command("completion", "Print a script that completes this command", "bash | zsh | fish",
                    "  source <(bergy completion bash)    # in ~/.bashrc\n"
                    "  source <(bergy completion zsh)     # in ~/.zshrc, after compinit\n"
                    "  bergy completion fish | source     # in config.fish",
                    completion_);
    add_option(app, "SHELL", "", "bash, zsh or fish", store_in(completion_.shell))->required();
  }

  [[noreturn]] void refuse(const std::string& message, const std::string& suggestion = "") const {
    const auto commands = app_.get_subcommands();
    const std::string command = commands.empty() ? "" : commands.front()->get_name() + ' ';
    const std::string hint = format_text("{} Run 'bergy {}--help' for usage.", suggestion, command);
    throw Error(ErrorKind::Usage, message, {.hint = std::string(trim(hint))});
  }

  [[noreturn]] void refuse_extra(const std::string& argument) const {
    const auto commands = app_.get_subcommands();
    std::vector<std::string> known;
    if (argument.starts_with('-')) {
      const std::string name = argument.substr(0, argument.find('='));
      const CLI::App& app = commands.empty() ? app_ : *commands.front();
      for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
      refuse(format_text("unknown option '{}'", name), suggest_nearest(name, known));
    }
    if (!commands.empty()) refuse(format_text("unexpected argument '{}'", argument));
    for (const CLI::App* command : app_.get_subcommands({})) known.push_back(command->get_name());
    refuse(format_text("unknown command '{}'", argument), suggest_nearest(argument, known));
  }

  CLI::App app_{"Apache Iceberg tables without the JVM.", "bergy"};
  GlobalOptions options_;
  std::optional<std::string> format_;
  SqlCommand sql_;
  ScanCommand scan_;
  PlanCommand plan_;
  ChangesCommand changes_;
  LoadCommand load_;
  ListCommand list_;
  MaintainCommand maintain_;
  CheckCommand check_;
  DescribeCommand describe_;
  HistoryCommand history_;
  ServeCommand serve_;
  DemoCommand demo_;
  AdminCommand admin_;
  MigrateCommand migrate_;
  CompletionCommand completion_;
  std::optional<Command> chosen_;
};

}  // namespace

std::variant<Invocation, Reply> parse_arguments(int count, const char* const* arguments) {
  if (count == 3 && std::string_view(arguments[1]) == "__complete") {
    return Invocation{.command = SuggestCommand{.line = arguments[2]}};
  }
  return Parser().parse(count, arguments);
}

Grammar describe_arguments() { return Parser().grammar(); }

}  // namespace bergy::cli
