#pragma once

#include "server/call.h"

namespace bergy::server::console {

struct Console;

// browse.cc
Response describe_server(Console& console, const Call& call);
Response describe_session(Console& console, const Call& call);
Response browse(Console& console, const Call& call);
Response search(Console& console, const Call& call);

// overview.cc
Response describe_table(Console& console, const Call& call);
Response list_schemas(Console& console, const Call& call);
Response show_rows(Console& console, const Call& call);
Response describe_view(Console& console, const Call& call);

// history.cc
Response list_snapshots(Console& console, const Call& call);
Response describe_snapshot(Console& console, const Call& call);
Response list_changes(Console& console, const Call& call);
Response roll_back(Console& console, const Call& call);
Response create_tag(Console& console, const Call& call);

// tree.cc
Response show_tree(Console& console, const Call& call);
Response show_manifest(Console& console, const Call& call);
Response show_plan(Console& console, const Call& call);

// health.cc
Response show_health(Console& console, const Call& call);
Response show_history_health(Console& console, const Call& call);
Response plan_maintenance(Console& console, const Call& call);
Response start_maintenance(Console& console, const Call& call);
Response list_maintenance_runs(Console& console, const Call& call);

// admin.cc
Response list_accounts(Console& console, const Call& call);
Response list_account_changes(Console& console, const Call& call);
Response list_audit_events(Console& console, const Call& call);

}  // namespace bergy::server::console
