# What `find_package(bergy)` reads. It defines bergy::bergy and bergy::sql.
include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/bergy-targets.cmake)
