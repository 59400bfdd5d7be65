file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/replay\\.cc$")
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_precompile_headers(fuzz_targets REUSE_FROM precompiled_test)
target_link_libraries(fuzz_targets PUBLIC bergy_sql bergy_server PRIVATE GTest::gmock)
# What rest.cc defines comes first, and takes the place of the product's.
target_link_options(fuzz_targets INTERFACE LINKER:--allow-multiple-definition)

add_executable(fuzz_replay EXCLUDE_FROM_ALL replay.cc)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)
add_dependencies(tests fuzz_replay)
add_test(NAME fuzz_replay COMMAND fuzz_replay WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(CMAKE_CXX_FLAGS_RELEASE MATCHES fuzzer-no-link)
  add_executable(fuzz EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cc)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  # libFuzzer puts the C++ library first, where a shared sanitizer runtime would have to be.
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer -static-libsan)
endif()
