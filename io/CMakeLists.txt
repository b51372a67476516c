find_package(nlohmann_json 3.10 QUIET)
# libzip's own package file insists on its command-line tools, which Debian ships apart.
find_path(RAGLAN_ZIP_INCLUDE_DIR zip.h)
find_library(RAGLAN_ZIP_LIBRARY zip)
if(NOT nlohmann_json_FOUND OR NOT RAGLAN_ZIP_INCLUDE_DIR OR NOT RAGLAN_ZIP_LIBRARY)
  message(STATUS "Leaving out Raglan::io: it needs nlohmann_json and libzip")
  return()
endif()

add_library(raglan_io STATIC
  atomic_file.cpp contents.cpp read.cpp source.cpp spec/parse.cpp spec/print.cpp
  formats/mxnet.cpp formats/npy.cpp formats/npz.cpp formats/paddle.cpp formats/safetensors.cpp
  formats/stored_tensor.cpp)
target_include_directories(raglan_io PUBLIC include PRIVATE "${RAGLAN_ZIP_INCLUDE_DIR}")
target_link_libraries(raglan_io PUBLIC raglan PRIVATE raglan_internals nlohmann_json::nlohmann_json "${RAGLAN_ZIP_LIBRARY}")
set_target_properties(raglan_io PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(Raglan::io ALIAS raglan_io)
