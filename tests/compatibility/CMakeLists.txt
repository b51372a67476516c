# These tests give the same results in every build, so they run only in the build that has the generators and
# the Python package.
if(RAGLAN_NATIVE_BUILD OR RAGLAN_SANITIZERS)
  return()
endif()

add_executable(write_own_pipeline own_pipeline.cpp)
raglan_halide_tool(write_own_pipeline)
set(pipeline "${RAGLAN_GENERATED}/own_pipeline")
add_custom_command(OUTPUT ${pipeline}.a ${pipeline}.h COMMAND write_own_pipeline ${pipeline} DEPENDS write_own_pipeline VERBATIM)
add_library(own_halide_code OBJECT own_halide_test.cpp ${pipeline}.h)
target_link_libraries(own_halide_code PUBLIC raglan_internals GTest::gtest_main ${CMAKE_DL_LIBS})
foreach(library gpu shared)
  add_executable(own_halide_${library})
  target_link_libraries(own_halide_${library} PRIVATE own_halide_code Raglan::${library} ${pipeline}.a)
  add_test(NAME own_halide.${library} COMMAND own_halide_${library})
endforeach()

if(TARGET raglan_python)
  add_test(NAME compatibility COMMAND "${Python_EXECUTABLE}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(compatibility PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tools;RAGLAN_BUILD=${PROJECT_BINARY_DIR}")
endif()
