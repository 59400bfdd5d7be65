cmake_minimum_required(VERSION 3.29)
project(bergy VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# The Python package is a shared object made from the same static libraries.
add_compile_options(-fPIC -fno-semantic-interposition)
add_link_options(LINKER:--as-needed)
include_directories(src include)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# A layer may include only the layers above it in this list.
bergy_layer(base Threads::Threads libdeflate::libdeflate_shared ZLIB::ZLIB zstd::libzstd_shared
            Snappy::snappy)
bergy_layer(net base CURL::libcurl OpenSSL::Crypto)
bergy_layer(format base simdjson::simdjson)
bergy_layer(expr format)
bergy_layer(io net)
bergy_layer(avro format io)
bergy_layer(manifest avro expr roaring::roaring)
bergy_layer(plan manifest)
bergy_layer(data ARROW plan ArrowCompute::arrow_compute_shared Parquet::parquet_shared
            ${ORC_LIBRARY})
bergy_layer(catalog expr io SQLite3::SQLite3 ${CMAKE_DL_LIBS})
bergy_layer(commit catalog plan)
bergy_layer(table ARROW commit data)
bergy_layer(maintain ARROW table)
bergy_layer(api ARROW maintain yaml-cpp::yaml-cpp)
bergy_layer(sql ARROW api ${DUCKDB_LIBRARY})
bergy_layer(ingest ARROW sql ${UCHARDET_LIBRARY} ${ICONV_LIBRARY})
bergy_layer(server api OpenSSL::SSL)
bergy_layer(cli ARROW ingest server ${EDIT_LIBRARY})
include(cmake/console.cmake)

# What other programs link: the library alone, or with SQL and loading, and so with DuckDB.
bergy_public_library(bergy api)
bergy_public_library(sql ingest)

set_property(SOURCE src/base/version.cc PROPERTY COMPILE_DEFINITIONS
             BERGY_VERSION="${PROJECT_VERSION}")

set_property(SOURCE src/catalog/sql/mysql.cc PROPERTY COMPILE_DEFINITIONS
             BERGY_MARIADB_FOLDER="${MARIADB_FOLDER}")

add_executable(bergy src/cli/main.cc)
target_link_libraries(bergy PRIVATE bergy_cli)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  add_subdirectory(python)
  option(BUILD_TESTING "Offer the tests, benchmarks and examples; needs GoogleTest" ON)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  enable_testing()
  add_subdirectory(tests)
endif()
