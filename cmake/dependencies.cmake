find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(SQLite3 REQUIRED)
foreach(package libdeflate zstd Snappy simdjson roaring yaml-cpp Arrow ArrowCompute Parquet)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_library(DUCKDB_LIBRARY duckdb REQUIRED)
# The CMake package of ORC asks for Protobuf, which a user of the shared library does not need.
find_library(ORC_LIBRARY orc REQUIRED)

# Header-only libraries lie beside the others. One path for every target also lets them all share
# the precompiled headers.
find_path(DEPENDENCY_HEADERS nlohmann/json.hpp REQUIRED)
include_directories(SYSTEM ${DEPENDENCY_HEADERS})
