# The test links the shared library, so it also checks which symbols are exported.
add_executable(raglan_c_tests c_api_test.c)
target_compile_options(raglan_c_tests PRIVATE -pedantic-errors -Werror)
target_link_libraries(raglan_c_tests PRIVATE Raglan::shared)
add_test(NAME c COMMAND raglan_c_tests)
