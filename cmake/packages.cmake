# The packages that the static libraries link, here and in a program that uses them.
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(CURL REQUIRED)
foreach(package libdeflate zstd Snappy simdjson roaring yaml-cpp Arrow ArrowCompute Parquet)
  find_package(${package} CONFIG REQUIRED)
endforeach()
