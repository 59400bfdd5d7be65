#pragma once

#include "bergy/sql.h"
#include "cli/commands.h"
#include "cli/sql_input.h"

namespace bergy::cli {

// Takes statements from a terminal until the user leaves. An error or Ctrl-C ends only the
// statement.
void run_prompt(SqlConnection& connection, SqlInput& terminal, const Context& context);

}  // namespace bergy::cli
