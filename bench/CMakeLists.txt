add_subdirectory(gpu)

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Leaving out the CPU benchmarks: they need Google Benchmark")
  return()
endif()

add_executable(raglan_bench
  data.cpp dense.cpp initializers.cpp main.cpp plain_loops.cpp race.cpp row_moves.cpp sequences.cpp)
target_include_directories(raglan_bench PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(raglan_bench PRIVATE RAGLAN_LENGTHS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/lengths")
target_link_libraries(raglan_bench PRIVATE Raglan::raglan benchmark::benchmark)
set_source_files_properties(plain_loops.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
