cmake_minimum_required(VERSION 3.29)
project(manual LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(bergy CONFIG REQUIRED)
endif()

add_executable(manual_examples main.cc)
target_compile_options(manual_examples PRIVATE -O0)
target_link_libraries(manual_examples PRIVATE bergy::sql)
