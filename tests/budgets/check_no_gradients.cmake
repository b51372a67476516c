# cmake -DNM=program -DPROGRAM=file -DARCHIVE=file -P check_no_gradients.cmake
#
# The library holds the gradients' code, and a program that calls none of it links none of it.
set(pattern " (_ZN6raglan9gradients|raglankernel_[a-z_]+_(backward|grad))[^\n]*")
execute_process(COMMAND "${NM}" "${ARCHIVE}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "${pattern}")
  message(FATAL_ERROR "${ARCHIVE} holds no gradients")
endif()
execute_process(COMMAND "${NM}" "${PROGRAM}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "${pattern}" linked "${symbols}")
if(linked)
  message(FATAL_ERROR "A program that calls no gradient links ${linked}")
endif()
