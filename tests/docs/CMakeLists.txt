if(NOT TARGET docgen)
  return()
endif()

add_executable(raglan_docs_tests declaration_test.cpp markdown_test.cpp)
raglan_build_tool(raglan_docs_tests)
target_link_libraries(raglan_docs_tests PRIVATE raglan_pages GTest::gtest_main)
add_test(NAME docs.faults COMMAND raglan_docs_tests --gtest_brief=1)

foreach(isa IN LISTS RAGLAN_ISAS)
  add_test(NAME docs.current.${isa} COMMAND docgen --check "${PROJECT_SOURCE_DIR}")
  set_tests_properties(docs.current.${isa} PROPERTIES ENVIRONMENT RAGLAN_MAX_ISA=${isa})
endforeach()

# The site is the same from every build.
if(RAGLAN_NATIVE_BUILD)
  return()
endif()

# This test needs MkDocs and codespell, which `make test` installs into .tools/.
add_test(NAME docs.site COMMAND "${RAGLAN_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/test_site.py")
set_tests_properties(docs.site PROPERTIES ENVIRONMENT "DOCGEN=$<TARGET_FILE:docgen>")

if(TARGET raglan_python)
  add_test(NAME docs.classes COMMAND "${RAGLAN_PYTHON}" "${PROJECT_SOURCE_DIR}/docgen/classes.py" --check)
  set_tests_properties(docs.classes PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()
