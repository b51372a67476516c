if(NOT TARGET raglan_tune)
  return()
endif()

add_test(NAME tuning COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME tuning.values COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/slow_test_values.py")
set_tests_properties(tuning.values PROPERTIES LABELS slow TIMEOUT 7200)
set_tests_properties(tuning tuning.values PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools;RAGLAN_BUILD=${PROJECT_BINARY_DIR};RAGLAN_CMAKE=${CMAKE_COMMAND}")
