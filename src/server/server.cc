#include "server/server.h"

#include <thread>

#include "base/version.h"
#include "server/access/access_guard.h"
#include "server/access/delegation.h"
#include "server/committer.h"
#include "server/console/console.h"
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

std::vector<std::string> roots_of(const BackendOptions& catalog, const ServerOptions& options) {
  std::vector<std::string> roots = options.allowed_locations;
  const std::string warehouse = text_property(catalog.properties, "warehouse");
  if (!warehouse.empty()) roots.push_back(warehouse);
  return roots;
}

void warn_of_exposure(const ServerOptions& options, bool requires_sign_in, const Log& log) {
  if (requires_sign_in && options.no_auth) {
    log.write(LogLevel::Warning,
              "callers must sign in despite --no-auth, since there are principals");
  }
  if (requires_sign_in && options.listen.tls_key.empty() && !is_loopback(options.listen.host)) {
    log.write(LogLevel::Warning, "secrets cross the network in the clear without --tls-cert");
  }
}

}  // namespace

void serve(BackendOptions catalog_options, const ServerOptions& options, const Cancellation& stop,
           const std::function<void(const std::string& url)>& on_listening) {
  // A stop must not cut short what has begun.
  catalog_options.runtime.cancellation = std::make_shared<Cancellation>();
  const Runtime& runtime = catalog_options.runtime;
  const Log log(options.log_level);
  const std::shared_ptr<PointerCatalog> catalog = open_served(catalog_options);
  State state(options.state_uri, catalog_options);
  Accounts accounts(state, runtime, "server");
  SignIn sign_in(options, accounts, state.secret("tokens"), runtime);
  Claims claims(
      *catalog, state, roots_of(catalog_options, options), [&] { return sign_in.is_required(); },
      runtime);
  Delegation delegation(options.delegation, catalog_options.properties, claims, runtime);
  AccessGuard guard(accounts, sign_in, claims, log, options.audit_file);
  MaintenanceRuns runs(state, runtime);
  console::Console console(options, accounts, runs, runtime);
  std::vector<Route> routes = standard_routes();
  routes.append_range(console::api_routes(console));
  routes.append_range(console::page_routes());

  Metrics metrics;
  Committer committer(*catalog, guard, metrics, runtime);
  TableResponses responses(options.cache_bytes, metrics);
  Plans plans(runtime.clock);
  Listener listener(options.listen);
  Services services{.catalog = *catalog,
                    .runtime = runtime,
                    .routes = routes,
                    .guard = guard,
                    .sign_in = sign_in,
                    .delegation = delegation,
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
  if (options.maintain) maintainer.emplace(services, runs, options.maintain_every);

  // This may throw, so it comes before any thread uses the dispatcher.
  warn_of_exposure(options, sign_in.is_required(), log);
  listener.start({.answer = std::bind_front(&Dispatcher::answer, &dispatcher),
                  .refuse = std::bind_front(&Dispatcher::refuse, &dispatcher)});
  log.write(LogLevel::Info, "listening",
            {{"url", listener.url()}, {"catalog", catalog_options.name}, {"version", version()}});
  if (on_listening) on_listening(listener.url());
  while (!stop.requested()) {
    std::this_thread::sleep_for(kLookForStopEvery);
    plans.forget_old();
  }
  log.write(LogLevel::Info, "stopping");
  listener.stop();
  console.runner.stop();
  maintainer.reset();
  log.write(LogLevel::Info, "stopped");
}

}  // namespace bergy::server
