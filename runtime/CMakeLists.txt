configure_file(include/raglan/version.h.in "${RAGLAN_GENERATED}/include/raglan/version.h" @ONLY)

# The usage requirements for code that uses the library.
add_library(raglan_public INTERFACE)
target_include_directories(raglan_public INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}/bindings/c/include>"
  "$<BUILD_INTERFACE:${RAGLAN_GENERATED}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_include_directories(raglan_public SYSTEM INTERFACE "$<BUILD_INTERFACE:${RAGLAN_DLPACK_INCLUDE_DIR}>")
set_target_properties(raglan_public PROPERTIES EXPORT_NAME headers)
target_compile_features(raglan_public INTERFACE cxx_std_20)
target_link_libraries(raglan_public INTERFACE Threads::Threads)
add_dependencies(raglan_public raglan_interfaces)
if(RAGLAN_FUZZ)
  target_compile_options(raglan_public INTERFACE -fsanitize=fuzzer-no-link)
endif()
if(RAGLAN_SANITIZERS)
  target_compile_options(raglan_public INTERFACE ${RAGLAN_SANITIZERS} -fno-sanitize-recover=all -Og -g1)
  target_compile_definitions(raglan_public INTERFACE RAGLAN_SANITIZED _GLIBCXX_ASSERTIONS)
  target_link_options(raglan_public INTERFACE ${RAGLAN_SANITIZERS})
endif()

# Extra requirements for the library's own code and its tests. They need one C header from Halide, and no
# Halide library.
add_library(raglan_internals INTERFACE)
target_include_directories(raglan_internals INTERFACE "${PROJECT_SOURCE_DIR}" "${RAGLAN_GENERATED}")
target_include_directories(raglan_internals SYSTEM INTERFACE "${RAGLAN_HALIDE_INCLUDE_DIR}")
target_link_libraries(raglan_internals INTERFACE raglan_public)

get_property(operator_files GLOBAL PROPERTY RAGLAN_OPERATOR_FILES)
raglan_add_library(raglan STATIC ${operator_files})
add_library(Raglan::raglan ALIAS raglan)

add_subdirectory(device)

raglan_add_library(raglan_shared SHARED ${operator_files})
raglan_add_gpu_code(raglan_shared)
add_library(Raglan::shared ALIAS raglan_shared)
set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
# The default pool's threads outlive `dlclose`, so the library must stay loaded.
target_link_options(raglan_shared PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--gc-sections LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
set_target_properties(raglan_shared PROPERTIES
  OUTPUT_NAME raglan EXPORT_NAME shared LINK_DEPENDS "${exports}" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  VERSION ${PROJECT_VERSION} SOVERSION 0)  # Never bumped: the C interface only grows.
if(RAGLAN_INSTALL)
  set_target_properties(raglan raglan_gpu_code raglan_shared PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()

add_library(raglan_registry STATIC EXCLUDE_FROM_ALL
  registry/registry.cpp "${RAGLAN_GENERATED}/operators.cpp" "${RAGLAN_GENERATED}/help.cpp")
set_target_properties(raglan_registry PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(raglan_registry PUBLIC raglan raglan_internals)
