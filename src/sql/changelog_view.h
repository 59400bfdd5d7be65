#pragma once

#include "sql/procedure.h"

namespace bergy::sql {

// `system.create_changelog_view`.
Procedure changelog_view_procedure();

}  // namespace bergy::sql
