# cmake -DPROGRAM=file [-DEMPTY=file] -DLIMIT=kB -P check_size.cmake
#
# With EMPTY, the program is a probe: it must run, and only its size beyond that of EMPTY counts.
set(empty 0)
if(EMPTY)
  execute_process(COMMAND "${PROGRAM}" COMMAND_ERROR_IS_FATAL ANY)
  file(SIZE "${EMPTY}" empty)
endif()
file(SIZE "${PROGRAM}" program)
math(EXPR size "(${program} - ${empty} + 999) / 1000")
message(STATUS "It takes ${size} kB")
if(size GREATER LIMIT)
  message(FATAL_ERROR "The budget is ${LIMIT} kB")
endif()
