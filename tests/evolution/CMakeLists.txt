# Builds the library of an imagined later release, to show that operators can grow without breaking their callers.
if(RAGLAN_NATIVE_BUILD OR RAGLAN_SANITIZERS)
  return()
endif()

add_executable(emit_later_release emit.cpp)
raglan_build_tool(emit_later_release)
target_link_libraries(emit_later_release PRIVATE raglan_emitter)
set(later "${RAGLAN_GENERATED}/later")
set(entries choose clip count_runs scale)
list(TRANSFORM entries REPLACE "(.+)" "${later}/entries/\\1_entry.cpp")
add_custom_command(
  OUTPUT ${entries} "${later}/python.cpp"
  COMMAND emit_later_release "${later}"
  DEPENDS emit_later_release
  COMMENT "Writing the interfaces of a later release"
  VERBATIM)
raglan_add_kernels(choose SCHEDULE elementwise KERNELS choose)

raglan_add_host_code(raglan_op_later SOURCES host.cpp ${entries} KERNELS choose NEEDS raglan_core)
target_include_directories(raglan_op_later BEFORE PUBLIC "${later}" "${later}/include")
target_compile_options(raglan_op_later PRIVATE -O1)
raglan_add_library(raglan_later STATIC later)
target_include_directories(raglan_later BEFORE INTERFACE "${later}/include")

# The program is compiled once, and linked with today's library and with the later one.
add_library(released_program OBJECT released_program.c)
target_link_libraries(released_program PRIVATE raglan_public)
foreach(library raglan_shared raglan_later)
  add_executable(released_program_${library})
  target_link_libraries(released_program_${library} PRIVATE released_program ${library})
  add_test(NAME evolution.${library} COMMAND released_program_${library})
  set_tests_properties(evolution.${library} PROPERTIES PASS_REGULAR_EXPRESSION "^result: 3 4 12\n$")
endforeach()

add_executable(raglan_evolution_tests evolution_test.cpp "${RAGLAN_GENERATED}/kernels/choose.gpu.o")
add_dependencies(raglan_evolution_tests raglan_gpu_kernel_choose)
target_link_libraries(raglan_evolution_tests PRIVATE raglan_later Raglan::gpu GTest::gmock_main)
target_compile_options(raglan_evolution_tests PRIVATE -O0)
target_link_options(raglan_evolution_tests PRIVATE ${RAGLAN_QUICK_LINKER})
add_test(NAME evolution COMMAND raglan_evolution_tests --gtest_brief=1)
set_tests_properties(evolution PROPERTIES ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)

# The Python bindings are compiled but not run. tests/compatibility lists their parameters.
if(TARGET raglan_python)
  add_library(raglan_later_python OBJECT "${later}/python.cpp")
  target_link_libraries(raglan_later_python PRIVATE raglan_later raglan_internals nanobind-static)
  target_compile_options(raglan_later_python PRIVATE -O0 -fvisibility=hidden)
endif()
