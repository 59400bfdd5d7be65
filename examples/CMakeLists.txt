# Builds inside Bergy's tree, or on its own against an installed Bergy.
cmake_minimum_required(VERSION 3.29)
project(bergy_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(bergy CONFIG REQUIRED)
endif()

add_executable(orders_example orders.cc)
target_link_libraries(orders_example PRIVATE bergy::bergy)
