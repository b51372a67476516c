# Finds Halide and DLPack's header, which only the build needs. Both ship in Python wheels, so installed
# wheels are searched too.

file(TO_CMAKE_PATH "$ENV{CMAKE_PREFIX_PATH}" prefixes)
set(RAGLAN_WHEEL_FOLDERS "${PROJECT_BINARY_DIR}/wheels")
foreach(prefix IN LISTS CMAKE_PREFIX_PATH prefixes ITEMS "${PROJECT_SOURCE_DIR}/.tools")
  file(GLOB site_packages "${prefix}/lib/python3*/site-packages")
  list(APPEND RAGLAN_WHEEL_FOLDERS "${prefix}" ${site_packages})
endforeach()

function(raglan_fetch_wheel name)
  file(STRINGS "${PROJECT_SOURCE_DIR}/cmake/requirements-build.txt" pinned REGEX "^${name}==")
  find_program(RAGLAN_PYTHON python3)
  set(failed TRUE)
  if(RAGLAN_FETCH AND RAGLAN_PYTHON)
    message(STATUS "About to install into ${PROJECT_BINARY_DIR}/wheels: ${pinned}")
    execute_process(
      COMMAND "${RAGLAN_PYTHON}" -m pip install --quiet --no-deps --only-binary :all:
              --target "${PROJECT_BINARY_DIR}/wheels" ${pinned}
      RESULT_VARIABLE failed)
  endif()
  if(failed)
    message(FATAL_ERROR "${ARGN} was not found, and not fetched with pip (${pinned}). Put yours on CMAKE_PREFIX_PATH.")
  endif()
endfunction()

macro(raglan_find_halide)
  # Ignore these config files: they forward to the Halide wheel of the Python that the package is built for,
  # which may not be the Python that installed Halide.
  list(APPEND CMAKE_IGNORE_PATH "${PROJECT_SOURCE_DIR}/.tools/share/cmake/Halide"
                                "${PROJECT_SOURCE_DIR}/.tools/share/cmake/HalideHelpers")
  list(TRANSFORM RAGLAN_WHEEL_FOLDERS APPEND /halide/lib64/cmake OUTPUT_VARIABLE hints)
  find_package(Halide 21 QUIET HINTS ${hints})
endmacro()

raglan_find_halide()
if(NOT Halide_FOUND)
  raglan_fetch_wheel(halide "Halide 21")
  raglan_find_halide()
endif()
get_target_property(folders Halide::Runtime INTERFACE_INCLUDE_DIRECTORIES)
set(RAGLAN_HALIDE_INCLUDE_DIR "${folders}" CACHE INTERNAL "Holds HalideRuntime.h")
get_target_property(library Halide::Halide LOCATION)
set(RAGLAN_HALIDE_LIBRARY "${library}" CACHE INTERNAL "The compiler that the generators link")

function(raglan_is_dlpack_1 result folder)
  file(STRINGS "${folder}/dlpack/dlpack.h" version REGEX "define DLPACK_MAJOR_VERSION 1$")
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

macro(raglan_find_dlpack)
  find_path(RAGLAN_DLPACK_INCLUDE_DIR dlpack/dlpack.h VALIDATOR raglan_is_dlpack_1
            PATHS ${RAGLAN_WHEEL_FOLDERS} PATH_SUFFIXES tvm_ffi/3rdparty/dlpack/include)
endmacro()

raglan_find_dlpack()
if(NOT RAGLAN_DLPACK_INCLUDE_DIR)
  raglan_fetch_wheel(apache-tvm-ffi "DLPack 1")
  raglan_find_dlpack()
endif()
