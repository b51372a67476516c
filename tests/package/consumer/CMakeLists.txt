# A user's project. WAY selects how it gets Raglan, and SOURCE locates Raglan if it is not installed.
cmake_minimum_required(VERSION 3.28)
project(Consumer C CXX)

if(WAY STREQUAL add_subdirectory)
  add_subdirectory("${SOURCE}" raglan)
elseif(WAY STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(Raglan GIT_REPOSITORY "${SOURCE}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(Raglan)
else()
  find_package(Raglan 0.1 REQUIRED COMPONENTS io models)
  add_executable(embed_ids embed_ids.cpp)
  target_link_libraries(embed_ids PRIVATE Raglan::models)
  add_executable(with_io io.cpp)
  target_link_libraries(with_io PRIVATE Raglan::io)
endif()

foreach(library raglan shared)
  foreach(language c cpp)
    add_executable(${language}_${library} first.${language})
    target_link_libraries(${language}_${library} PRIVATE Raglan::${library})
  endforeach()
endforeach()

# Another library may also link the CPU target, Raglan::raglan, so any link order must work.
add_executable(on_gpu on_gpu.cpp)
target_link_libraries(on_gpu PRIVATE Raglan::raglan Raglan::gpu)
target_link_options(on_gpu PRIVATE LINKER:--gc-sections)
