# The target `python` leaves an importable package in python/bergy of the build folder.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
# The second place is that of the environment under a virtual one.
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB} ${Python_STDLIB}/site-packages)

set(package ${CMAKE_CURRENT_BINARY_DIR}/bergy)

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
nanobind_add_module(bergy_python NB_SUPPRESS_WARNINGS PROTECT_STACK NOSTRIP ${sources})
target_link_libraries(bergy_python PRIVATE bergy_sql)
# Only the module's entry point is exported.
target_link_options(bergy_python PRIVATE LINKER:--exclude-libs,ALL)
target_precompile_headers(bergy_python PRIVATE ${BERGY_STANDARD_HEADERS} <nanobind/nanobind.h>)
set_target_properties(bergy_python PROPERTIES OUTPUT_NAME _native
                      LIBRARY_OUTPUT_DIRECTORY ${package} BUILD_WITH_INSTALL_RPATH ON)
set_property(TARGET nanobind-static PROPERTY COMPILE_WARNING_AS_ERROR OFF)
if(NOT CMAKE_INSTALL_RPATH)
  cmake_path(GET DUCKDB_LIBRARY PARENT_PATH libraries)
  set_property(TARGET bergy_python PROPERTY INSTALL_RPATH ${libraries})
endif()

# Links, so that a change to a Python file needs no build. They come last: until then the folder is
# no package, and `import bergy` finds tools/on-demand/python.
file(GLOB modules CONFIGURE_DEPENDS bergy/*.py bergy/*.pyi bergy/py.typed)
set(links)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  add_custom_command(OUTPUT ${package}/${name} COMMENT ""
                     COMMAND ${CMAKE_COMMAND} -E create_symlink ${module} ${package}/${name})
  list(APPEND links ${package}/${name})
endforeach()
add_custom_target(python ALL DEPENDS ${links})
add_dependencies(python bergy_python)

set(BERGY_PYTHON_FOLDER lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
    CACHE STRING "The folder that the package `bergy` is installed in; relative to the prefix")
install(TARGETS bergy_python LIBRARY DESTINATION ${BERGY_PYTHON_FOLDER}/bergy COMPONENT python)
install(FILES ${modules} DESTINATION ${BERGY_PYTHON_FOLDER}/bergy COMPONENT python)
