#include "server/server.h"

#include <thread>

#include "base/version.h"
#include "server/committer.h"
#include "server/dispatcher.h"
#include "server/maintainer.h"
#include "server/plans.h"
#include "server/table_responses.h"

namespace bergy::server {
namespace {

constexpr std::chrono::milliseconds kLookForStopEvery(50);

std::shared_ptr<PointerCatalog> open_served(const BackendOptions& options) {
  auto catalog = std::dynamic_pointer_cast<PointerCatalog>(open_backend(options));
  if (!catalog) {
    throw Error(ErrorKind::Usage, "this catalog is a REST server already",
                {.hint = "Point the engines at it, or serve another catalog."});
  }
  return catalog;
}

std::unique_ptr<Guard> make_guard(const ServerOptions& options) {
  if (!options.no_auth && !is_loopback(options.listen.host)) {
    throw Error(ErrorKind::Usage,
                format_text("anyone who reaches {} could change every table", options.listen.host),
                {.hint = "Listen on 127.0.0.1, or allow that with --no-auth."});
  }
  return std::make_unique<Guard>();
}

}  // namespace

void serve(BackendOptions catalog_options, const ServerOptions& options, const Cancellation& stop) {
  // A stop must not cut short what has begun.
  catalog_options.runtime.cancellation = std::make_shared<Cancellation>();
  const Runtime& runtime = catalog_options.runtime;
  const Log log(options.log_level);
  const std::shared_ptr<PointerCatalog> catalog = open_served(catalog_options);
  State state(options.state_uri, catalog_options);
  const std::unique_ptr<Guard> guard = make_guard(options);
  const std::vector<Route> routes = standard_routes();

  Metrics metrics;
  Committer committer(*catalog, *guard, metrics, runtime);
  TableResponses responses(options.cache_bytes, metrics);
  Plans plans(runtime.clock);
  Listener listener(options.listen);
  Services services{.catalog = *catalog,
                    .runtime = runtime,
                    .routes = routes,
                    .guard = *guard,
                    .state = state,
                    .committer = committer,
                    .responses = responses,
                    .plans = plans,
                    .metrics = metrics,
                    .log = log,
                    .listener = listener,
                    .pin_key = state.secret("pins")};
  Dispatcher dispatcher(services);
  std::optional<Maintainer> maintainer;
  if (options.maintain) maintainer.emplace(services, options.maintain_every);

  listener.start({.answer = std::bind_front(&Dispatcher::answer, &dispatcher),
                  .refuse = std::bind_front(&Dispatcher::refuse, &dispatcher)});
  log.write(LogLevel::Info, "listening",
            {{"url", listener.url()}, {"catalog", catalog_options.name}, {"version", version()}});
  while (!stop.requested()) {
    std::this_thread::sleep_for(kLookForStopEvery);
    plans.forget_old();
  }
  log.write(LogLevel::Info, "stopping");
  listener.stop();
  maintainer.reset();
  log.write(LogLevel::Info, "stopped");
}

}  // namespace bergy::server
