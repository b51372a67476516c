add_executable(raglan_allocation_tests allocation_test.cpp out_of_memory_test.cpp)
target_link_libraries(raglan_allocation_tests PRIVATE raglan_c_calls raglan_ledger)
raglan_test_program(raglan_allocation_tests)
add_test(NAME allocation COMMAND raglan_allocation_tests --gtest_brief=1)
set_tests_properties(allocation PROPERTIES LABELS memory)

if(RAGLAN_SANITIZERS)
  return()
endif()
add_test(NAME symbols COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" -DARCHIVE=$<TARGET_FILE:raglan>
                              -P "${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake")

if(NOT RAGLAN_PORTABLE)
  return()
endif()
add_custom_target(raglan_size_probes)

function(add_size_probe name library)
  add_executable(size_probe_${name} size_probe.cpp)
  target_compile_definitions(size_probe_${name} PRIVATE PROBE_${name})
  target_link_libraries(size_probe_${name} PRIVATE ${library})
  target_link_options(size_probe_${name} PRIVATE -s LINKER:--gc-sections)
  add_dependencies(raglan_size_probes size_probe_${name})
endfunction()

# A linker takes from an archive only what is called, so the rest of the library need not be built for this.
function(add_size_budget op kilobytes)
  raglan_add_library(raglan_only_${op} STATIC ${op})
  add_size_probe(${op} raglan_only_${op})
  add_test(NAME size.${op}
           COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:size_probe_${op}> -DEMPTY=$<TARGET_FILE:size_probe_empty>
                   -DLIMIT=${kilobytes} -P "${CMAKE_CURRENT_SOURCE_DIR}/check_size.cmake")
endfunction()

add_size_probe(empty raglan_public)
add_size_budget(clip 200)
add_size_budget(sequence_pool 600)

function(add_program_budget name kilobytes)
  add_dependencies(raglan_size_probes ${name})
  add_test(NAME size.${name} COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:${name}> -DLIMIT=${kilobytes}
                                     -P "${CMAKE_CURRENT_SOURCE_DIR}/check_size.cmake")
endfunction()

add_program_budget(saved_lstm 1000)
add_program_budget(embed_ids 2000)
