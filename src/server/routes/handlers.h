#pragma once

#include "server/call.h"

// A function for each operation. The caller has been authorised before it runs.
namespace bergy::server {

// service.cc
Response health(const Call& call);
Response show_metrics(const Call& call);
Response get_config(const Call& call);
Response report_metrics(const Call& call);

// access.cc
Response get_token(const Call& call);
Response load_credentials(const Call& call);
Response sign_request(const Call& call);

// namespaces.cc
Response list_namespaces(const Call& call);
Response create_namespace(const Call& call);
Response load_namespace(const Call& call);
Response namespace_exists(const Call& call);
Response drop_namespace(const Call& call);
Response update_namespace(const Call& call);

// names.cc
Response list_tables(const Call& call);
Response list_views(const Call& call);
Response table_exists(const Call& call);
Response view_exists(const Call& call);
Response rename_table(const Call& call);
Response rename_view(const Call& call);

// tables.cc
Response create_table(const Call& call);
Response register_table(const Call& call);
Response load_new_table(const Call& call);
Response load_table(const Call& call);
Response update_table(const Call& call);
Response load_updated_table(const Call& call);
Response commit_transaction(const Call& call);
Response drop_table(const Call& call);
Response unregister_table(const Call& call);

// pins.cc
Response pin_tables(const Call& call);
LoadedTable load_pinned(const Call& call, std::string_view pin);

// scans.cc
Response plan_table_scan(const Call& call);
Response fetch_plan(const Call& call);
Response cancel_plan(const Call& call);
Response fetch_scan_tasks(const Call& call);

// views.cc
Response create_view(const Call& call);
Response register_view(const Call& call);
Response load_view(const Call& call);
Response replace_view(const Call& call);
Response drop_view(const Call& call);

}  // namespace bergy::server
