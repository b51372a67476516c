# The package is put together in python/raglan under the build folder, where it can be imported and tested.
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module NumPy)
if(Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND OR NOT TARGET raglan_io_code)
  set(needs "Python's headers (python3-dev on Debian), NumPy, nanobind and nlohmann/json")
  if(SKBUILD)
    message(FATAL_ERROR "The Python package needs ${needs}")
  endif()
  message(STATUS "Leaving out the Python package: it needs ${needs}")
  return()
endif()

set(package "${PROJECT_BINARY_DIR}/python/raglan")
nanobind_add_module(raglan_python NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN raglan
  arrays.cpp attributes.cpp call.cpp devices.cpp encoder.cpp files.cpp initializers.cpp layers.cpp lod.cpp module.cpp
  storage.cpp tensor.cpp zip.cpp "${RAGLAN_GENERATED}/python/operators.cpp")
target_link_libraries(raglan_python PRIVATE raglan_models_code raglan_io_code raglan_json raglan_gpu raglan_internals)
target_include_directories(raglan_python SYSTEM PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_link_options(raglan_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(raglan_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
set_source_files_properties("${RAGLAN_GENERATED}/python/operators.cpp" PROPERTIES GENERATED TRUE)

file(GLOB sources CONFIGURE_DEPENDS raglan/*.py raglan/*.pyi raglan/py.typed)
foreach(name _initializers.py _ops.py _ops.pyi)
  list(APPEND sources "${RAGLAN_GENERATED}/python/${name}")
endforeach()
file(MAKE_DIRECTORY "${package}")
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()

install(TARGETS raglan_python DESTINATION raglan COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${sources} DESTINATION raglan COMPONENT python EXCLUDE_FROM_ALL)
