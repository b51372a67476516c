# Raglan::text is the tokenizer, the encoder of texts, and the C interface to those and to tensor files.
add_library(raglan_text_encoder_code OBJECT EXCLUDE_FROM_ALL answers.cpp entities.cpp prompts.cpp text_encoder.cpp windows.cpp)
file(GLOB sources CONFIGURE_DEPENDS ../../bindings/c/text/*.cpp)
add_library(raglan_text_c_code OBJECT EXCLUDE_FROM_ALL ${sources})
set(headers "${PROJECT_SOURCE_DIR}/io/include" "${PROJECT_SOURCE_DIR}/models/include" "${PROJECT_SOURCE_DIR}/text/include")
foreach(part raglan_text_encoder_code raglan_text_c_code)
  raglan_small_library_code(${part})
  target_include_directories(${part} PUBLIC ${headers})
  target_link_libraries(${part} PRIVATE raglan_json)
endforeach()
set(objects $<TARGET_OBJECTS:raglan_tokenizer_code> $<TARGET_OBJECTS:raglan_text_encoder_code> $<TARGET_OBJECTS:raglan_text_c_code>)

add_library(raglan_text STATIC ${objects})
target_link_libraries(raglan_text PUBLIC raglan_models
  PRIVATE $<BUILD_LOCAL_INTERFACE:raglan_unicode> $<INSTALL_INTERFACE:utf8proc> $<INSTALL_INTERFACE:pcre2-8>)

# This is a library apart from libraglan.so, so that programs that read no text do not need its dependencies.
add_library(raglan_text_shared SHARED ${objects} $<TARGET_OBJECTS:raglan_models_code> $<TARGET_OBJECTS:raglan_io_code>)
raglan_add_zip_reader(raglan_text_shared)
target_link_libraries(raglan_text_shared PUBLIC raglan_shared PRIVATE raglan_unicode raglan_internals raglan_json)
set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
target_link_options(raglan_text_shared PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--gc-sections $<$<NOT:$<BOOL:${RAGLAN_SANITIZERS}>>:LINKER:--no-undefined>)
set_target_properties(raglan_text_shared PROPERTIES
  OUTPUT_NAME raglan_text LINK_DEPENDS "${exports}" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  INSTALL_RPATH $ORIGIN CXX_VISIBILITY_PRESET hidden VERSION ${PROJECT_VERSION} SOVERSION 0)

foreach(name text text_shared)
  add_library(Raglan::${name} ALIAS raglan_${name})
  target_include_directories(raglan_${name} PUBLIC "$<BUILD_INTERFACE:${headers}>")
  set_target_properties(raglan_${name} PROPERTIES EXPORT_NAME ${name})
  if(NOT RAGLAN_INSTALL)
    set_target_properties(raglan_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()
