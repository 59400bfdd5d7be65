// What is about the server rather than the catalog.

#include "catalog/rest/extensions.h"
#include "server/http/listener.h"
#include "server/idempotency.h"
#include "server/log.h"
#include "server/metrics.h"
#include "server/route.h"
#include "server/routes/handlers.h"
#include "server/routes/lookup.h"
#include "server/routes/messages.h"

namespace bergy::server {

Response health(const Call& call) {
  try {
    call.services.catalog.namespace_exists({std::string(kDefaultNamespace)});
  } catch (const Error& error) {
    // Anyone may ask, so the cause goes to the log.
    call.services.log.write(LogLevel::Error, "unhealthy", {{"error", error.what()}});
    fail(ErrorKind::Io, "the catalog does not answer");
  }
  return json_response(R"({"status":"ok"})");
}

Response show_metrics(const Call& call) {
  const Services& services = call.services;
  return {.body = std::make_shared<const std::string>(
              services.metrics.to_text(services.listener.connections())),
          .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

Response get_config(const Call& call) {
  const CatalogAbilities abilities = call.services.catalog.abilities();
  Properties overrides{{std::string(rest::kExactBaseProperty), "true"}};
  if (abilities.pins_tables) overrides.emplace(rest::kPinsProperty, "true");
  if (abilities.checks_reads) overrides.emplace(rest::kCheckedReadsProperty, "true");

  std::vector<std::string> endpoints;
  for (const Route& route : call.services.routes) {
    // Some clients refuse an endpoint that they do not know, so extensions are not listed here.
    if (!route.path.starts_with("/v1/{prefix}/") || route.path.contains("/bergy/")) continue;
    if (route.operation == "commitTransaction" && !abilities.changes_several_tables) continue;
    endpoints.push_back(format_text("{} {}", route.method, route.path));
  }
  return object_response([&](JsonWriter& out) {
    out.member("defaults", Properties());
    out.member("overrides", overrides);
    out.member("endpoints", endpoints);
    out.member("idempotency-key-lifetime", Idempotency::kLifetime);
  });
}

Response report_metrics(const Call& call) {
  const Json& report = *call.body;
  const std::string_view type = report["report-type"].view();
  if (type != "scan-report" && type != "commit-report") {
    report["report-type"].refuse("scan-report or commit-report");
  }
  const int64_t snapshot_id = report["snapshot-id"].int64();
  const Json& figures = report["metrics"];
  require_entry(call, EntryKind::Table, call.name);

  Metrics& metrics = call.services.metrics;
  ++(type == "scan-report" ? metrics.scan_reports : metrics.commit_reports);
  if (const Log& log = call.services.log; log.shows(LogLevel::Debug)) {
    log.write(LogLevel::Debug, type,
              {{"table", to_string(call.name)},
               {"snapshot", std::to_string(snapshot_id)},
               {"metrics", figures.to_text()}});
  }
  return no_content();
}

}  // namespace bergy::server
