# cmake -DNM=program -DARCHIVE=file -P check_symbols.cmake
#
# The library neither defines nor needs a symbol of Halide's runtime, so it cannot clash with an application's.
# Nor does it run code at start-up.
execute_process(COMMAND "${NM}" "${ARCHIVE}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES " T raglankernel_clip_")
  message(FATAL_ERROR "${ARCHIVE} holds no kernels")
endif()
string(REGEX MATCHALL " [A-Za-z] (halide_|_ZN6Halide|_GLOBAL__sub_I)[^\n]*" unwanted "${symbols}")
if(unwanted)
  message(FATAL_ERROR "Unwanted symbols: ${unwanted}")
endif()

# The library refers to the GPU code only through weak symbols.
string(REGEX MATCHALL " ([^vw] (raglankernel_launch_[a-z_]+|_ZN6raglan3gpu[^\n]*)|U dlopen)\n" unwanted "${symbols}")
if(unwanted OR NOT symbols MATCHES " w raglankernel_launch_clip")
  message(FATAL_ERROR "Unwanted GPU symbols: ${unwanted}")
endif()
