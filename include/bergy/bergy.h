#pragma once

// Everything that a program needs. Every failure is a `bergy::Error`.

#include "base/error.h"
#include "base/version.h"
#include "bergy/catalog.h"
#include "bergy/maintenance.h"
#include "bergy/migration.h"
#include "bergy/scan.h"
#include "bergy/table.h"
