# Bundles web/ with Vite, and compiles the result into the server. See docs/console.md.

find_program(BERGY_NODE node)
if(BERGY_NODE)
  set(bundle_command ${BERGY_NODE} ${PROJECT_SOURCE_DIR}/web/tools/embed.ts)
else()
  # Only the server needs it, so the library still configures and builds.
  set(bundle_command sh -c "echo 'The console needs Node.js 24 on PATH.' >&2 && exit 1")
endif()

file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS web/src/* web/public/* web/tools/*)
set(console_assets ${PROJECT_BINARY_DIR}/console/assets.cc)
add_custom_command(
  OUTPUT ${console_assets}
  COMMAND ${bundle_command} ${console_assets}
  DEPENDS ${console_sources} web/index.html web/package-lock.json web/vite.config.ts
  COMMENT "Bundling the console"
  VERBATIM)
target_sources(bergy_server PRIVATE ${console_assets})
