# Imports the generators from a separate native build, which this build configures and runs. A cross build
# cannot run its own generators, and the presets share one native build to avoid recompiling them.

if(NOT RAGLAN_NATIVE_BUILD)
  set(RAGLAN_NATIVE_BUILD "${PROJECT_BINARY_DIR}/native")
endif()
if(CMAKE_CROSSCOMPILING)
  set(native_compiler --unset=CXX --unset=CMAKE_TOOLCHAIN_FILE)
endif()

# Configure the native build only once, since it then reconfigures itself. Configuring it with a different
# CMake, such as pip's, would rebuild every kernel.
if(NOT EXISTS "${RAGLAN_NATIVE_BUILD}/cmake_install.cmake")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env ${native_compiler}
            "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}" -B "${RAGLAN_NATIVE_BUILD}" -G "${CMAKE_GENERATOR}"
            "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" -DRAGLAN_FETCH=${RAGLAN_FETCH} --log-level=WARNING
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
load_cache("${RAGLAN_NATIVE_BUILD}" READ_WITH_PREFIX "" RAGLAN_HALIDE_INCLUDE_DIR RAGLAN_HALIDE_LIBRARY RAGLAN_DLPACK_INCLUDE_DIR)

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

# Call this function after the last native tool has been imported.
function(raglan_build_native_tools)
  get_property(tools GLOBAL PROPERTY RAGLAN_NATIVE_TOOLS)
  add_custom_target(raglan_native_tools
    COMMAND "${CMAKE_COMMAND}" --build "${RAGLAN_NATIVE_BUILD}" --target raglan_tools
    BYPRODUCTS ${tools}
    USES_TERMINAL VERBATIM)
endfunction()
