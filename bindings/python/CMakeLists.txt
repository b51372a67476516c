# The package is assembled in python/raglan under the build folder, where it can be imported and tested.
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module NumPy)
if(Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND OR NOT TARGET raglan_tokenizer_code)
  set(needs "Python's headers (python3-dev on Debian), NumPy, nanobind, nlohmann/json, utf8proc and PCRE2")
  if(SKBUILD)
    message(FATAL_ERROR "The Python package needs ${needs}")
  endif()
  message(STATUS "Leaving out the Python package: it needs ${needs}")
  return()
endif()

set(package "${PROJECT_BINARY_DIR}/python/raglan")
nanobind_add_module(raglan_python NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN raglan
  arrays.cpp borrowed_threads.cpp call.cpp callbacks.cpp capsules.cpp convert.cpp devices.cpp encoder.cpp errors.cpp
  files.cpp initializers.cpp layers.cpp lod.cpp module.cpp recycling_allocator.cpp storage.cpp tensor.cpp tokenizer.cpp zip.cpp
  "${RAGLAN_GENERATED}/python/operators.cpp" "${RAGLAN_GENERATED}/python/gradients.cpp")
target_link_libraries(raglan_python PRIVATE raglan_text_encoder_code raglan_tokenizer_code raglan_unicode raglan_models_code
  raglan_io_code raglan_json raglan_gpu raglan_internals)
target_include_directories(raglan_python SYSTEM PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_precompile_headers(raglan_python PRIVATE <bindings/python/module.h> <bindings/python/callbacks.h>)
target_link_options(raglan_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(raglan_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
set_source_files_properties("${RAGLAN_GENERATED}/python/operators.cpp" PROPERTIES GENERATED TRUE)
set_source_files_properties("${RAGLAN_GENERATED}/python/gradients.cpp" PROPERTIES GENERATED TRUE COMPILE_OPTIONS -O1)

install(TARGETS raglan_python DESTINATION raglan COMPONENT python EXCLUDE_FROM_ALL)
# A wheel carries these two libraries, whose licences ask that their notices go with them.
foreach(library utf8proc pcre2)
  install(FILES /usr/share/doc/lib${library}-dev/copyright DESTINATION raglan/licenses RENAME ${library}.txt
          COMPONENT python OPTIONAL EXCLUDE_FROM_ALL)
endforeach()

# Remove the links of the last configuration, so that a module that has been moved or deleted leaves none behind.
file(GLOB_RECURSE old_files "${package}/*")
foreach(old_file IN LISTS old_files)
  if(IS_SYMLINK "${old_file}")
    file(REMOVE "${old_file}")
  endif()
endforeach()

# Links files into the package in the build folder, and installs them. Each keeps its path relative to `root`.
function(raglan_add_python_files root)
  foreach(name IN LISTS ARGN)
    cmake_path(GET name PARENT_PATH subpackage)
    file(MAKE_DIRECTORY "${package}/${subpackage}")
    file(CREATE_LINK "${root}/${name}" "${package}/${name}" SYMBOLIC)
    install(FILES "${root}/${name}" DESTINATION "raglan/${subpackage}" COMPONENT python EXCLUDE_FROM_ALL)
  endforeach()
endfunction()

set(source_root "${CMAKE_CURRENT_SOURCE_DIR}/raglan")
file(GLOB_RECURSE sources RELATIVE "${source_root}" CONFIGURE_DEPENDS raglan/*.py raglan/*.pyi raglan/py.typed)
raglan_add_python_files("${source_root}" ${sources})
raglan_add_python_files("${RAGLAN_GENERATED}/python" _initializers.py _ops.py _ops.pyi gradients.py gradients.pyi torch/_functions.py)
