# Sets RAGLAN_SANITIZERS, for the compiler, and RAGLAN_KERNEL_CHECKS, for the generators.

if(RAGLAN_CHECKED AND RAGLAN_TSAN)
  message(FATAL_ERROR "RAGLAN_CHECKED and RAGLAN_TSAN each need a build of their own")
elseif(RAGLAN_CHECKED)
  set(RAGLAN_SANITIZERS -fsanitize=address -fsanitize=undefined -fsanitize=float-cast-overflow)
  set(RAGLAN_KERNEL_CHECKS --checked)
elseif(RAGLAN_TSAN)
  set(RAGLAN_SANITIZERS -fsanitize=thread)
  set(RAGLAN_KERNEL_CHECKS --tsan)
else()
  return()
endif()

# Before GCC 14, the sanitizers' shadow memory conflicts with high-entropy ASLR, so tests disable ASLR.
execute_process(COMMAND setarch -R true RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
if(NOT failed)
  set(CMAKE_TEST_LAUNCHER setarch -R)
endif()
