# Takes the generators from another build for this machine, which this one drives. A cross build could not run its
# own, and the presets share those of one build to save compiling them again.

if(NOT RAGLAN_NATIVE_BUILD)
  set(RAGLAN_NATIVE_BUILD "${PROJECT_BINARY_DIR}/native")
endif()
if(CMAKE_CROSSCOMPILING)
  set(native_compiler --unset=CXX --unset=CMAKE_TOOLCHAIN_FILE)
endif()

# Once made, it keeps itself current. Another CMake, such as the one that pip brings, would have it rebuild every kernel.
if(NOT EXISTS "${RAGLAN_NATIVE_BUILD}/cmake_install.cmake")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env ${native_compiler}
            "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}" -B "${RAGLAN_NATIVE_BUILD}" -G "${CMAKE_GENERATOR}"
            "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" -DRAGLAN_FETCH=${RAGLAN_FETCH} --log-level=WARNING
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
load_cache("${RAGLAN_NATIVE_BUILD}" READ_WITH_PREFIX "" RAGLAN_HALIDE_INCLUDE_DIR RAGLAN_DLPACK_INCLUDE_DIR)

function(raglan_locate_import name path)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION "${RAGLAN_NATIVE_BUILD}/${path}")
  add_dependencies(${name} raglan_native_tools)
  set_property(GLOBAL APPEND PROPERTY RAGLAN_NATIVE_TOOLS "${RAGLAN_NATIVE_BUILD}/${path}")
endfunction()

function(raglan_import_tool name)
  add_executable(${name} IMPORTED GLOBAL)
  raglan_locate_import(${name} generators/${name})
endfunction()

function(raglan_import_library name)
  add_library(${name} STATIC IMPORTED GLOBAL)
  raglan_locate_import(${name} lib/lib${name}.a)
endfunction()

# Call it after the last import.
function(raglan_build_native_tools)
  get_property(tools GLOBAL PROPERTY RAGLAN_NATIVE_TOOLS)
  add_custom_target(raglan_native_tools
    COMMAND "${CMAKE_COMMAND}" --build "${RAGLAN_NATIVE_BUILD}" --target raglan_tools
    BYPRODUCTS ${tools}
    USES_TERMINAL VERBATIM)
endfunction()
