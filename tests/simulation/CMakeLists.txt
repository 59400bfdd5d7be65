# Unlike the other tests, this one spends much of its time in its own code.
get_directory_property(options COMPILE_OPTIONS)
list(REMOVE_ITEM options -O0)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(simulator OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(simulator PRIVATE ..)
target_precompile_headers(simulator REUSE_FROM precompiled_standard)
target_link_libraries(simulator PUBLIC bergy_server)

foreach(symbol
    # See system_calls.cc.
    open close write pread fsync fstat stat lstat access mkdir unlink opendir readdir closedir
    # See threads.cc.
    pthread_mutex_lock pthread_mutex_unlock pthread_cond_timedwait pthread_cond_clockwait
    _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE
    _ZNSt18condition_variable10notify_allEv _ZNSt18condition_variable10notify_oneEv
    _ZN5bergy16make_thread_poolEi)
  target_link_options(simulator INTERFACE LINKER:--wrap=${symbol})
endforeach()

# What the simulator defines comes first, and takes the place of the product's.
target_link_options(simulator INTERFACE LINKER:--allow-multiple-definition)

# Sanitizers do not follow the fibers' stacks.
string(REGEX MATCH "fsanitize" is_sanitized "${CMAKE_CXX_FLAGS_RELEASE}")

function(add_simulator name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE simulator)
  if(NOT is_sanitized)
    add_dependencies(tests ${name})
  endif()
endfunction()

add_simulator(simulate)
add_test(NAME simulation COMMAND simulate --seeds 500)
add_test(NAME simulation_repeats_its_trace
         COMMAND ${CMAKE_COMMAND} -DSIMULATE=$<TARGET_FILE:simulate>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/same_trace.cmake)

# Builds a simulator with a copy of src/SOURCE in which RIGHT has become WRONG. The test passes only
# if some seed then fails with VERDICT.
function(plant name source right wrong verdict)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  set(source ${PROJECT_SOURCE_DIR}/src/${source})
  add_custom_command(OUTPUT ${copy} DEPENDS ${source} plant.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${source} -DCOPY=${copy} -DRIGHT=${right} -DWRONG=${wrong}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/plant.cmake)
  add_simulator(simulate_${name} ${copy})
  target_precompile_headers(simulate_${name} REUSE_FROM precompiled_standard)
  add_test(NAME simulation_catches_${name} COMMAND simulate_${name} --seeds 20000)
  set_property(TEST simulation_catches_${name}
               PROPERTY PASS_REGULAR_EXPRESSION "seed [0-9]+ fails: (${verdict})")
endfunction()

plant(skipped_conflict_check commit/pending_table.cc
      "if (reads_.empty()) return" "if (true) return"
      "not serializable|wrong rows|a commit is partly visible")
plant(missing_fsync io/local_file_io.cc
      "::fsync(file_.get()) != 0" "false"
      "a committed file would not survive a power cut")
plant(cleanup_after_unknown commit/pending_commit.cc
      "if (may_have_committed_) return" "if (may_have_committed_ && !std::uncaught_exceptions()) return"
      "a retained snapshot lacks a file|a committed table cannot be read")

if(is_sanitized)
  get_directory_property(all TESTS)
  set_tests_properties(${all} PROPERTIES DISABLED TRUE)
endif()
