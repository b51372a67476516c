# The passes are the same in every build, and only the build that has the generators links Halide.
if(RAGLAN_NATIVE_BUILD OR RAGLAN_SANITIZERS)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(raglan_pass_tests ${sources})
raglan_halide_tool(raglan_pass_tests)
target_link_libraries(raglan_pass_tests PRIVATE raglan_passes GTest::gmock_main)
raglan_unity_build(raglan_pass_tests)
add_test(NAME passes COMMAND raglan_pass_tests --gtest_brief=1)
