find_path(RAGLAN_JSON_INCLUDE_DIR nlohmann/json.hpp PATH_SUFFIXES nlohmann_json/include)
if(NOT RAGLAN_JSON_INCLUDE_DIR)
  message(STATUS "Leaving out Raglan::io: it needs nlohmann/json")
  return()
endif()
add_library(raglan_json INTERFACE)
target_include_directories(raglan_json SYSTEM INTERFACE "${RAGLAN_JSON_INCLUDE_DIR}")

# The Python package links these objects too. It unpacks .npz files with zipfile, so that it needs no libzip.
add_library(raglan_io_code OBJECT EXCLUDE_FROM_ALL
  contents.cpp read.cpp support/atomic_file.cpp support/json_file.cpp support/source.cpp
  formats/detect.cpp formats/mxnet.cpp formats/npy.cpp formats/npz.cpp
  formats/paddle.cpp formats/safetensors.cpp formats/stored_tensor.cpp spec/parse.cpp spec/print.cpp)
raglan_library_code(raglan_io_code)
target_include_directories(raglan_io_code PUBLIC include)
target_link_libraries(raglan_io_code PRIVATE raglan_json)

add_library(raglan_io STATIC $<TARGET_OBJECTS:raglan_io_code>)
add_library(Raglan::io ALIAS raglan_io)
target_include_directories(raglan_io PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(raglan_io PUBLIC raglan PRIVATE "$<BUILD_LOCAL_INTERFACE:raglan_internals;raglan_json>")
set_target_properties(raglan_io PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME io)
if(NOT RAGLAN_INSTALL)
  set_target_properties(raglan_io PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# libzip's own CMake package requires its command-line tools, which Debian ships separately.
find_path(RAGLAN_ZIP_INCLUDE_DIR zip.h)
find_library(RAGLAN_ZIP_LIBRARY zip)
if(NOT RAGLAN_ZIP_INCLUDE_DIR OR NOT RAGLAN_ZIP_LIBRARY)
  message(STATUS "Raglan::io will refuse .npz files: they need libzip")
endif()

function(raglan_add_zip_reader target)
  if(RAGLAN_ZIP_INCLUDE_DIR AND RAGLAN_ZIP_LIBRARY)
    target_include_directories(${target} PRIVATE "${RAGLAN_ZIP_INCLUDE_DIR}")
    target_link_libraries(${target} PRIVATE "$<BUILD_INTERFACE:${RAGLAN_ZIP_LIBRARY}>" $<INSTALL_INTERFACE:zip>)
    target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/formats/zip_libzip.cpp")
  else()
    target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/formats/zip_absent.cpp")
  endif()
endfunction()
raglan_add_zip_reader(raglan_io)
