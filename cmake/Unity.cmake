# Compiles each given target as one translation unit. That is two to four times quicker where the files instantiate
# the same templates, as they do with JSON or GoogleTest. File-local names must then differ, and a program that
# uses any one of the files must link the dependencies of all of them.
function(raglan_unity_build)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
