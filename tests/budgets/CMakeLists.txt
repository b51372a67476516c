add_executable(raglan_allocation_tests allocation_test.cpp out_of_memory_test.cpp out_of_memory_text_test.cpp)
target_link_libraries(raglan_allocation_tests PRIVATE raglan_c_calls raglan_allocation_tracker)
raglan_test_program(raglan_allocation_tests)
add_test(NAME allocation COMMAND raglan_allocation_tests --gtest_brief=1 --gtest_filter=-*.Slow*)
set_tests_properties(allocation PROPERTIES LABELS memory)
add_test(NAME allocation.slow COMMAND raglan_allocation_tests --gtest_filter=*.Slow*)
set_tests_properties(allocation.slow PROPERTIES LABELS slow)

if(RAGLAN_SANITIZERS)
  return()
endif()
add_test(NAME symbols COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" -DARCHIVE=$<TARGET_FILE:raglan>
                              -P "${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake")

if(NOT RAGLAN_PORTABLE)
  return()
endif()

function(add_size_probe name library)
  add_executable(size_probe_${name} size_probe.cpp)
  target_compile_definitions(size_probe_${name} PRIVATE PROBE_${name})
  target_link_libraries(size_probe_${name} PRIVATE ${library})
  target_link_options(size_probe_${name} PRIVATE -s LINKER:--gc-sections)
endfunction()

function(add_size_budget op kilobytes)
  add_size_probe(${op} Raglan::raglan)
  add_test(NAME size.${op}
           COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:size_probe_${op}> -DEMPTY=$<TARGET_FILE:size_probe_empty>
                   -DLIMIT=${kilobytes} -P "${CMAKE_CURRENT_SOURCE_DIR}/check_size.cmake")
endfunction()

add_size_probe(empty raglan_public)
add_size_budget(clip 200)
add_size_budget(sequence_pool 700)

function(add_program_budget name kilobytes)
  add_test(NAME size.${name} COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:${name}> -DLIMIT=${kilobytes}
                                     -P "${CMAKE_CURRENT_SOURCE_DIR}/check_size.cmake")
endfunction()

add_program_budget(saved_lstm 1000)
add_program_budget(tag_text 1300)
add_program_budget(embed_ids 2200)
add_program_budget(embed_text 4000)

# A program links the kernels of only the precisions that it names, even if the linker drops no sections.
foreach(precision float32 bfloat16 int8)
  add_executable(precision_probe_${precision} size_probe.cpp)
  target_compile_definitions(precision_probe_${precision} PRIVATE PRECISION=${precision})
  target_link_libraries(precision_probe_${precision} PRIVATE Raglan::raglan)
  add_test(NAME size.${precision}
           COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" -DPROGRAM=$<TARGET_FILE:precision_probe_${precision}>
                   -DPRECISION=${precision} -P "${CMAKE_CURRENT_SOURCE_DIR}/check_precisions.cmake")
endforeach()

add_executable(inference_probe size_probe.cpp)
target_compile_definitions(inference_probe PRIVATE PROBE_inference)
target_link_libraries(inference_probe PRIVATE Raglan::raglan)
add_test(NAME size.no_gradients
         COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" -DPROGRAM=$<TARGET_FILE:inference_probe> -DARCHIVE=$<TARGET_FILE:raglan>
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/check_no_gradients.cmake")
