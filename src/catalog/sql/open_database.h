#pragma once

#include <memory>
#include <string_view>

#include "base/properties.h"
#include "base/runtime.h"
#include "catalog/sql/database.h"
#include "catalog/sql/database_address.h"

namespace bergy {

// Whether `uri` names a PostgreSQL, MySQL or MariaDB server.
bool is_database_server_uri(std::string_view uri);

// SQLite, or one of those. Nothing is connected until it is used, and a lost connection is made
// again when the next transaction begins. On a server, `Access::Write` waits only for writers with
// the same `lock_name`.
std::unique_ptr<Database> open_database(std::string_view uri, const Properties& properties,
                                        const Runtime& runtime, std::string_view lock_name);

std::unique_ptr<Database> open_postgres(DatabaseAddress address, std::string_view lock_name);
std::unique_ptr<Database> open_mysql(DatabaseAddress address, std::string_view lock_name);

// How long to wait for another's lock, and how long a server lets a stalled client keep its own.
inline constexpr int kLockSeconds = 60;

// `sql` with each `?` replaced by `spell` of its place, counted from 0.
std::string with_parameters(std::string_view sql, const std::function<std::string(size_t)>& spell);

}  // namespace bergy
