find_package(GTest CONFIG REQUIRED)

# Tests spend their time in the product, so their own code is built for compile speed.
add_compile_options(-O0)
include_directories(.)
bergy_precompile(precompiled_test <filesystem> <random> <thread> <gmock/gmock.h> <arrow/api.h>)
target_link_libraries(precompiled_test PRIVATE GTest::gmock)

function(bergy_test_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  target_sources(${target} PRIVATE ${sources})
  target_precompile_headers(${target} REUSE_FROM precompiled_test)
endfunction()

add_library(test_support STATIC EXCLUDE_FROM_ALL)
bergy_test_sources(test_support support)
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest_main)

# One program for each layer: tests/NAME builds NAME_test.
add_custom_target(tests)
get_property(layers GLOBAL PROPERTY BERGY_LAYERS)
foreach(layer ${layers})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${layer})
    add_executable(${layer}_test EXCLUDE_FROM_ALL)
    bergy_test_sources(${layer}_test ${layer})
    target_link_libraries(${layer}_test PRIVATE test_support bergy_${layer})
    add_test(NAME ${layer} COMMAND ${layer}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_dependencies(tests ${layer}_test)
  endif()
endforeach()

# For the linter. Its test builds it against the installed library.
add_subdirectory(docs/cpp EXCLUDE_FROM_ALL)

add_subdirectory(fuzz)
add_subdirectory(simulation)
