if(NOT RAGLAN_PORTABLE OR NOT RAGLAN_INSTALL)
  return()
endif()

function(add_package_test name)
  add_test(NAME package.${name} COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(package.${name} PROPERTIES
    ENVIRONMENT "RAGLAN_BUILD=${PROJECT_BINARY_DIR};RAGLAN_EMITTER=$<TARGET_FILE:emit_interfaces>" ${ARGN})
endfunction()

add_package_test(install)
add_package_test(subproject LABELS slow TIMEOUT 3600)
