# cmake -DPROGRAM=file -DEMPTY=file -DLIMIT=kB -P check_size.cmake
execute_process(COMMAND "${PROGRAM}" COMMAND_ERROR_IS_FATAL ANY)
file(SIZE "${PROGRAM}" program)
file(SIZE "${EMPTY}" empty)
math(EXPR added "(${program} - ${empty} + 999) / 1000")
message(STATUS "The library adds ${added} kB")
if(added GREATER LIMIT)
  message(FATAL_ERROR "The budget is ${LIMIT} kB")
endif()
