# `cmake --install` leaves the command, and a package for `find_package(bergy)`.
include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY BERGY_LAYERS)
list(REMOVE_ITEM libraries cli)
list(TRANSFORM libraries PREPEND bergy_)

# Otherwise CMake pads the search path with an empty entry, which means the current folder.
set_target_properties(bergy PROPERTIES INSTALL_RPATH "${CMAKE_BUILD_RPATH}"
                      BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS bergy)
install(TARGETS public_bergy public_sql ${libraries} EXPORT bergy-targets)

install(DIRECTORY include/bergy TYPE INCLUDE)
file(STRINGS cmake/value_headers.txt value_headers REGEX "^[^#]")
foreach(header ${value_headers})
  cmake_path(GET header PARENT_PATH layer)
  install(FILES src/${header} DESTINATION include/bergy/values/${layer})
endforeach()

write_basic_package_version_file(bergy-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT bergy-targets NAMESPACE bergy:: DESTINATION lib/cmake/bergy)
install(FILES cmake/bergy-config.cmake cmake/packages.cmake
              ${PROJECT_BINARY_DIR}/bergy-config-version.cmake
        DESTINATION lib/cmake/bergy)
