# raglan-tune: a script, the child process that it times candidates in, and a description of this build.
find_package(Python 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python_FOUND)
  message(STATUS "Leaving out raglan-tune: it needs Python")
  return()
endif()

add_library(raglan_candidate OBJECT candidate.cpp)
raglan_library_code(raglan_candidate)
target_link_libraries(raglan_candidate PRIVATE raglan_io)

add_executable(raglan_trial case.cpp cores.cpp main.cpp "${PROJECT_SOURCE_DIR}/runtime/dispatch/checked_kernels.cpp")
target_link_libraries(raglan_trial PRIVATE raglan_eval Raglan::gpu ${CMAKE_DL_LIBS})
target_link_options(raglan_trial PRIVATE ${RAGLAN_QUICK_LINKER}
  LINKER:--export-dynamic-symbol=raglankernel_record_size,--export-dynamic-symbol=raglankernel_check_failed)
raglan_unity_build(raglan_trial)
set_target_properties(raglan_trial PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tune")

get_property(cpu_generators GLOBAL PROPERTY RAGLAN_GENERATORS_cpu)
get_property(gpu_generators GLOBAL PROPERTY RAGLAN_GENERATORS_gpu)
list(JOIN cpu_generators ", " cpu_generators)
list(JOIN gpu_generators ", " gpu_generators)
get_property(isas GLOBAL PROPERTY RAGLAN_KERNEL_ISAS)
list(JOIN isas ", " isas)
get_property(databases TARGET raglan_tuning PROPERTY RAGLAN_DATABASES)
list(JOIN databases "\", \"" databases)
configure_file(build.json.in build.json.in @ONLY)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/tune/build.json" INPUT "${CMAKE_CURRENT_BINARY_DIR}/build.json.in")
configure_file(raglan-tune.in "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/raglan-tune" @ONLY)

add_custom_target(raglan_tune)
add_dependencies(raglan_tune raglan_trial raglan_candidate describe_workloads)
