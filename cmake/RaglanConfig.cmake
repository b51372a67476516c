# Raglan::raglan is the static library for the CPU, and Raglan::gpu adds the GPUs. Raglan::shared has both.
# Raglan::io reads tensor files, and Raglan::models runs published encoders on token ids.
# Raglan::text adds the tokenizer and the C interface to all three. Raglan::text_shared is their shared library.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/RaglanTargets.cmake")

foreach(component IN LISTS Raglan_FIND_COMPONENTS)
  if(Raglan_FIND_REQUIRED_${component} AND NOT TARGET Raglan::${component})
    set(Raglan_FOUND FALSE)
    set(Raglan_NOT_FOUND_MESSAGE "This Raglan has no component ${component}")
  endif()
endforeach()
