find_package(ICU QUIET COMPONENTS i18n uc data)
add_library(raglan_decode STATIC EXCLUDE_FROM_ALL text/decode.cpp)
target_include_directories(raglan_decode PUBLIC "${PROJECT_SOURCE_DIR}")
if(ICU_FOUND)
  target_compile_definitions(raglan_decode PRIVATE RAGLAN_HAS_ICU)
  target_link_libraries(raglan_decode PRIVATE ICU::i18n ICU::uc ICU::data)
endif()

find_package(CLI11 2.1 QUIET)
if(NOT TARGET raglan_io OR NOT CLI11_FOUND)
  message(STATUS "Leaving out the raglan program: it needs Raglan::io and CLI11")
  return()
endif()

add_library(raglan_eval STATIC raglan/eval.cpp raglan/json_output.cpp raglan/json_values.cpp)
target_link_libraries(raglan_eval PUBLIC raglan_registry Raglan::io raglan_json)

add_executable(raglan_program
  raglan/command_line.cpp raglan/devices.cpp raglan/flag_values.cpp raglan/main.cpp raglan/run.cpp raglan/show.cpp)
target_link_libraries(raglan_program PRIVATE raglan_decode raglan_eval Raglan::gpu CLI11::CLI11)
set_target_properties(raglan_program PROPERTIES OUTPUT_NAME raglan)
raglan_unity_build(raglan_eval raglan_program)

if(NOT CMAKE_CROSSCOMPILING AND NOT RAGLAN_SANITIZERS)
  add_subdirectory(workloads)
  add_subdirectory(trial)
endif()
