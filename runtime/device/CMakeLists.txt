file(GLOB sources CONFIGURE_DEPENDS *.cpp ../kernels/*/gpu*.cpp)
get_property(kernels GLOBAL PROPERTY RAGLAN_GPU_KERNELS)
add_library(raglan_gpu_host OBJECT EXCLUDE_FROM_ALL ${sources})
raglan_library_code(raglan_gpu_host raglan_operator_headers)
list(TRANSFORM kernels PREPEND raglan_kernel_ OUTPUT_VARIABLE headers)
add_dependencies(raglan_gpu_host ${headers})

function(raglan_add_gpu_code target)
  get_property(kernels GLOBAL PROPERTY RAGLAN_GPU_KERNELS)
  list(TRANSFORM kernels REPLACE "(.+)" "${RAGLAN_GENERATED}/kernels/\\1.gpu.o" OUTPUT_VARIABLE objects)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:raglan_gpu_host> ${objects})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  foreach(kernel IN LISTS kernels)
    if(TARGET raglan_gpu_kernel_${kernel})
      add_dependencies(${target} raglan_gpu_kernel_${kernel})
    endif()
  endforeach()
endfunction()

add_library(raglan_gpu_code STATIC EXCLUDE_FROM_ALL)
raglan_add_gpu_code(raglan_gpu_code)
target_link_libraries(raglan_gpu_code PUBLIC raglan)
set_target_properties(raglan_gpu_code PROPERTIES OUTPUT_NAME raglan_gpu EXPORT_NAME gpu_code LINKER_LANGUAGE CXX)

# The rest of the library refers to the GPU code only through weak symbols, which pull nothing out of an
# archive, so it is linked whole. The order of a program's libraries then never matters, and `--gc-sections`
# still drops the kernels that the program does not call.
add_library(raglan_gpu INTERFACE)
add_library(Raglan::gpu ALIAS raglan_gpu)
target_link_libraries(raglan_gpu INTERFACE
  "$<BUILD_INTERFACE:$<LINK_LIBRARY:WHOLE_ARCHIVE,raglan_gpu_code>>"
  "$<INSTALL_INTERFACE:$<LINK_LIBRARY:WHOLE_ARCHIVE,Raglan::gpu_code>>")
set_target_properties(raglan_gpu PROPERTIES EXPORT_NAME gpu)
