set(BERGY_STANDARD_HEADERS
    <algorithm> <atomic> <chrono> <format> <functional> <map> <memory> <mutex> <optional> <ranges>
    <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector>)

# A target whose only product is a precompiled header for others to reuse.
function(bergy_precompile name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cc CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cc)
  target_precompile_headers(${name} PRIVATE ${BERGY_STANDARD_HEADERS} ${ARGN})
endfunction()

bergy_precompile(precompiled_standard)
bergy_precompile(precompiled_arrow <arrow/api.h>)

# bergy_layer(NAME [ARROW] DEPENDENCY...) builds src/NAME as the library bergy_NAME.
# A dependency is another layer's name or any link target.
function(bergy_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer ARROW "" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(bergy_${name} STATIC ${sources} ${PROJECT_BINARY_DIR}/empty.cc)
  foreach(dependency ${layer_UNPARSED_ARGUMENTS})
    if(TARGET bergy_${dependency})
      set(dependency bergy_${dependency})
    endif()
    target_link_libraries(bergy_${name} PUBLIC ${dependency})
  endforeach()
  if(layer_ARROW)
    target_precompile_headers(bergy_${name} REUSE_FROM precompiled_arrow)
  else()
    target_precompile_headers(bergy_${name} REUSE_FROM precompiled_standard)
  endif()
  set_property(GLOBAL APPEND PROPERTY BERGY_LAYERS ${name})
endfunction()

# bergy_public_library(NAME LAYER) offers a layer to other programs as bergy::NAME.
function(bergy_public_library name layer)
  add_library(public_${name} INTERFACE)
  add_library(bergy::${name} ALIAS public_${name})
  set_property(TARGET public_${name} PROPERTY EXPORT_NAME ${name})
  target_link_libraries(public_${name} INTERFACE bergy_${layer})
  target_compile_features(public_${name} INTERFACE cxx_std_23)
  target_include_directories(public_${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
    $<INSTALL_INTERFACE:include> $<INSTALL_INTERFACE:include/bergy/values>)
endfunction()
