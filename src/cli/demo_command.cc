// `demo`: makes the shop's warehouse once, and serves it.

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "bergy/sql.h"
#include "cli/commands.h"
#include "cli/demo_shop.h"
#include "cli/escape.h"
#include "cli/progress_bar.h"
#include "io/location.h"
#include "server/server.h"

namespace bergy::cli {
namespace {

constexpr std::string_view kDefaultFolder = "./bergy-demo";
// A property of the shop's namespace, which tells it from a user's own of that name.
constexpr const char* kMark = "bergy.demo";
constexpr const char* kComplete = "complete";

// Runs as the real one does, from wherever it was last set.
class StoryClock final : public Clock {
 public:
  void set(std::chrono::sys_seconds time) {
    offset_ms_ = std::chrono::milliseconds(time.time_since_epoch()).count() - real_->now_ms();
  }
  int64_t now_ms() override { return real_->now_ms() + offset_ms_; }
  void sleep(std::chrono::milliseconds duration) override { real_->sleep(duration); }

 private:
  std::shared_ptr<Clock> real_ = system_clock();
  std::atomic<int64_t> offset_ms_ = 0;
};

// Only the command line says where the demo goes. The environment and the configured default name
// the user's real catalog.
GlobalOptions place_demo(GlobalOptions options) {
  if (!options.catalog.empty()) return options;
  if (options.warehouse.empty()) options.warehouse = kDefaultFolder;
  // The slash makes it a folder, whatever names are configured.
  options.catalog = options.warehouse + '/';
  return options;
}

// Services refuse requests that are signed with last week's date.
bool can_backdate(const Properties& catalog) {
  return text_property(catalog, "uri").starts_with("sqlite:") &&
         local_path(text_property(catalog, "warehouse"));
}

void require_nothing_in(const Catalog& catalog) {
  const std::vector<Namespace> found = catalog.list_namespaces();
  for (const Namespace& name : found) {
    if (name == Namespace{std::string(kDefaultNamespace)} && catalog.list_tables(name).empty() &&
        catalog.list_views(name).empty() && catalog.list_namespaces(name).empty()) {
      continue;
    }
    throw Error(
        ErrorKind::NotEmpty,
        format_text("the demo needs a catalog of its own, and this one has the namespace '{}'",
                    to_dotted_name(name)),
        {.hint = "Nothing was changed. Name a new folder with --warehouse."});
  }
}

void play_week(const Context& context) {
  const auto clock = std::make_shared<StoryClock>();
  Runtime runtime = context.runtime;
  if (can_backdate(context.backend_options().properties)) runtime.clock = clock;
  SqlConnection connection(Context{context.options, runtime, context.output}.connect());
  connection.run(format_text("USE {}", kShopNamespace));

  const auto events =
      shop_week(std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  ProgressBar progress("demo");
  for (int64_t done = 0; const auto& [time, statements] : events) {
    progress.show("a week in the shop", done++, std::ssize(events));
    clock->set(time);
    connection.run(statements);
  }
}

// False if it is there already. One that was cut short is made anew.
bool make_shop(const Context& context) {
  Catalog catalog = context.connect();
  const Namespace shop{std::string(kShopNamespace)};
  const std::string mark = catalog.namespace_exists(shop)
                               ? text_property(catalog.namespace_properties(shop), kMark)
                               : "";
  if (mark == kComplete) return false;
  if (mark.empty()) {
    require_nothing_in(catalog);
    catalog.create_namespace(shop, {{kMark, "unfinished"}, {"comment", "A coffee and tea shop"}});
  }
  play_week(context);
  catalog.update_namespace_properties(shop, {{kMark, kComplete}});
  return true;
}

}  // namespace

void run(const DemoCommand& command, const Context& outer) {
  const GlobalOptions options = place_demo(outer.options);
  const Context context{.options = options, .runtime = outer.runtime, .output = outer.output};
  context.warn_before_writing();
  const std::string place = options.warehouse.empty() ? "the catalog" : options.warehouse;
  report(make_shop(context)
             ? format_text("Made the demo shop in {}", place)
             : format_text("The demo shop is in {} already, and stays as it is", place));
  if (outer.options.catalog.empty()) {
    report("For SQL on it: bergy sql --catalog " + quote_for_shell(options.catalog));
  }
  if (command.only_makes) return;
  server::serve(context.backend_options(), command.serve, *context.runtime.cancellation,
                [](const std::string& url) {
                  report(format_text("The console is at {}/ until Ctrl-C", url));
                });
}

}  // namespace bergy::cli
