if(NOT TARGET raglan_program)
  message(STATUS "Leaving out docgen: it needs the raglan program")
  return()
endif()

# First the declared examples become C++.
add_library(raglan_cases STATIC EXCLUDE_FROM_ALL cases.cpp cpp_code.cpp literal.cpp notation.cpp python_code.cpp)
raglan_build_tool(raglan_cases)
target_link_libraries(raglan_cases PUBLIC raglan_emitter)
add_executable(emit_examples EXCLUDE_FROM_ALL emit_examples.cpp)
raglan_build_tool(emit_examples)
target_link_libraries(emit_examples PRIVATE raglan_cases)
add_custom_command(
  OUTPUT "${RAGLAN_GENERATED}/examples.cpp"
  COMMAND emit_examples "${RAGLAN_GENERATED}/examples.cpp"
  DEPENDS emit_examples
  COMMENT "Writing the examples from the declarations"
  VERBATIM)

# Then they are linked with the library and run. This is an object library because nothing refers to a
# snippet, so the linker would drop the snippets from an archive.
file(GLOB manual CONFIGURE_DEPENDS manual/*.cpp)
add_library(raglan_pages OBJECT EXCLUDE_FROM_ALL
  manual.cpp markdown.cpp overviews.cpp page.cpp scene.cpp snippet.cpp svg.cpp
  ${manual} "${RAGLAN_GENERATED}/examples.cpp")
raglan_build_tool(raglan_pages)
raglan_unity_build(raglan_pages)
target_link_libraries(raglan_pages PUBLIC raglan_cases Raglan::raglan Raglan::io)
target_compile_definitions(raglan_pages PUBLIC
  RAGLAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RAGLAN_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_executable(docgen main.cpp)
raglan_build_tool(docgen)
set_target_properties(docgen PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(docgen PRIVATE raglan_pages)
add_dependencies(docgen raglan_program)
