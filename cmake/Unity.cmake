# Compiles all the sources of each target as one unit. That is two to four times quicker where the files instantiate
# the same templates, as they do with JSON or GoogleTest. The files' private names must then differ, and a
# program that links one of them from an archive needs the libraries of them all.
function(raglan_unity_build)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
