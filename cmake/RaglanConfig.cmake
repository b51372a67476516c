# Raglan::raglan is the static library for the CPU, and Raglan::gpu adds the GPUs. Raglan::shared has both.
# Raglan::io reads tensor files, and Raglan::models runs published encoders.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/RaglanTargets.cmake")

foreach(component IN LISTS Raglan_FIND_COMPONENTS)
  if(Raglan_FIND_REQUIRED_${component} AND NOT TARGET Raglan::${component})
    set(Raglan_FOUND FALSE)
    set(Raglan_NOT_FOUND_MESSAGE "This Raglan has no component ${component}")
  endif()
endforeach()
