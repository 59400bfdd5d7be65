# A seed's trace depends neither on the process that runs it nor on the seeds before it.
function(trace_of result first seeds)
  execute_process(COMMAND ${SIMULATE} --first ${first} --seeds ${seeds} --steps
                  OUTPUT_VARIABLE trace COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${trace}" PARENT_SCOPE)
endfunction()

trace_of(long 1 100)
trace_of(short 21 80)
string(FIND "${short}" "sync the file" has_steps)
string(FIND "${long}" "${short}" place)
if(has_steps EQUAL -1 OR place EQUAL -1)
  message(FATAL_ERROR "two runs of seeds 21 to 100 gave different traces, or none")
endif()
