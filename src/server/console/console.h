#pragma once

#include <vector>

#include "server/access/accounts.h"
#include "server/console/runner.h"
#include "server/console/surveys.h"
#include "server/options.h"
#include "server/route.h"

// The web console. web/src/api/types.ts says what each of its routes takes and gives.
namespace bergy::server::console {

// What its handlers work with beside a call's `Services`.
struct Console {
  Console(const ServerOptions& options, Accounts& accounts, MaintenanceRuns& runs,
          const Runtime& runtime)
      : options(options), accounts(accounts), runs(runs), runner(runs, runtime) {}

  const ServerOptions& options;
  Accounts& accounts;
  MaintenanceRuns& runs;
  Runner runner;
  Surveys surveys;
};

std::vector<Route> api_routes(Console& console);
// The pages are the same for everyone, and need no token.
std::vector<Route> page_routes();

}  // namespace bergy::server::console
