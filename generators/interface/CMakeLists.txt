if(RAGLAN_NATIVE_BUILD)
  foreach(name strings emitter)
    raglan_import_library(raglan_${name})
  endforeach()
  target_link_libraries(raglan_emitter INTERFACE raglan_strings)
  raglan_import_tool(emit_interfaces)
  return()
endif()

add_library(raglan_strings STATIC EXCLUDE_FROM_ALL text/text.cpp)
raglan_build_tool(raglan_strings)

# The operator declarations and the emitters that generate code from them. docgen and the tests also link this
# library.
file(GLOB sources CONFIGURE_DEPENDS emit/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(raglan_emitter STATIC EXCLUDE_FROM_ALL ${sources} "${RAGLAN_GENERATED}/catalog.cpp")
raglan_build_tool(raglan_emitter)
target_link_libraries(raglan_emitter PUBLIC raglan_strings)
raglan_unity_build(raglan_emitter)
# An edit to a declaration compiles only the catalog again.
set_source_files_properties("${RAGLAN_GENERATED}/catalog.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(emit_interfaces EXCLUDE_FROM_ALL emit/main.cpp)
raglan_build_tool(emit_interfaces)
target_link_libraries(emit_interfaces PRIVATE raglan_emitter)
add_dependencies(raglan_tools emit_interfaces)
