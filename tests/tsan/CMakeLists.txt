# ThreadSanitizer needs all the code that it runs to be instrumented. This program links only a few operators,
# so it builds quickly.
raglan_add_library(raglan_for_tsan STATIC
  arithmetic embedding_bag fill_constant layers lod_rank_table lod_tensor_to_array sequence_pool sequence_softmax
  sequence_truncate)
add_executable(raglan_tsan_tests shared_context_test.cpp)
target_link_libraries(raglan_tsan_tests PRIVATE raglan_for_tsan GTest::gtest_main)
target_compile_options(raglan_tsan_tests PRIVATE -O0)
add_test(NAME shared_context COMMAND raglan_tsan_tests --gtest_brief=1)
set_tests_properties(shared_context PROPERTIES LABELS tsan)
