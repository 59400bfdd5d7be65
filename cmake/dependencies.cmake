include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
# The package turns on simdjson's checks for misuse, which slow every parse.
set_property(TARGET simdjson::simdjson PROPERTY INTERFACE_COMPILE_DEFINITIONS
             SIMDJSON_THREADS_ENABLED=1)
find_library(DUCKDB_LIBRARY duckdb REQUIRED)
find_library(UCHARDET_LIBRARY uchardet REQUIRED)
find_library(ICONV_LIBRARY iconv REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)
# The CMake package of ORC asks for Protobuf, which a user of the shared library does not need.
find_library(ORC_LIBRARY orc REQUIRED)
# It is loaded on first use, from a folder that the loader does not search.
find_library(MARIADB_LIBRARY mariadb PATH_SUFFIXES mariadb REQUIRED)
cmake_path(GET MARIADB_LIBRARY PARENT_PATH MARIADB_FOLDER)

# Header-only libraries lie beside the others. One path for every target also lets them all share
# the precompiled headers.
find_path(DEPENDENCY_HEADERS nlohmann/json.hpp REQUIRED)
include_directories(SYSTEM ${DEPENDENCY_HEADERS})
