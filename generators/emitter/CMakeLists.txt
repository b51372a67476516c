if(RAGLAN_NATIVE_BUILD)
  raglan_import_library(raglan_emitter)
  raglan_import_tool(emit_interfaces)
  return()
endif()

# The declarations, and what turns them into text. docgen uses it too.
add_library(raglan_emitter STATIC EXCLUDE_FROM_ALL
  c_interface.cpp c_types.cpp code.cpp describe.cpp entry.cpp formula.cpp help.cpp initializers.cpp
  public_headers.cpp python_extension.cpp python_modules.cpp registry.cpp topic.cpp validate.cpp validate_prose.cpp
  "${RAGLAN_GENERATED}/catalog.cpp")
raglan_build_tool(raglan_emitter)
target_precompile_headers(raglan_emitter PRIVATE <algorithm> <filesystem> <fstream> <map> <set> <sstream>)

add_executable(emit_interfaces EXCLUDE_FROM_ALL main.cpp)
raglan_build_tool(emit_interfaces)
target_link_libraries(emit_interfaces PRIVATE raglan_emitter)
add_dependencies(raglan_tools emit_interfaces)
