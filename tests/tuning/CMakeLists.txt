if(NOT TARGET raglan_tune)
  return()
endif()

add_test(NAME tuning COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME tuning.values COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/slow_test_values.py")
add_test(NAME tuning.prefetch COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/slow_test_prefetch.py")
# These take longest, so they start first.
set_tests_properties(tuning.values tuning.prefetch PROPERTIES LABELS slow TIMEOUT 7200 COST 1000)
set_tests_properties(tuning PROPERTIES COST 100)
set_tests_properties(tuning tuning.values tuning.prefetch PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools;RAGLAN_BUILD=${PROJECT_BINARY_DIR};RAGLAN_CMAKE=${CMAKE_COMMAND}")

if(NOT RAGLAN_NATIVE_BUILD)
  add_executable(limited_generator limited_generator.cpp)
  raglan_halide_tool(limited_generator)
  target_link_libraries(limited_generator PRIVATE raglan_generator_kit)
  add_test(NAME tuning.limits COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/check_limited_generator.py")
  set_tests_properties(tuning.limits PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools;RAGLAN_LIMITED_GENERATOR=$<TARGET_FILE:limited_generator>")
endif()
