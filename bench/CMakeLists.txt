add_subdirectory(gpu)

# The race in Python loads this too.
add_library(fma_peak SHARED EXCLUDE_FROM_ALL fma_peak.cpp)
target_include_directories(fma_peak PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(fma_peak PRIVATE -O3 -march=native -ffp-contract=fast)
set_target_properties(fma_peak PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(TARGET raglan_samples)
  add_executable(raglan_scaling EXCLUDE_FROM_ALL data.cpp scaling.cpp)
  target_compile_definitions(raglan_scaling PRIVATE RAGLAN_LENGTHS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/lengths")
  target_link_libraries(raglan_scaling PRIVATE raglan_samples raglan_ledger)
  add_dependencies(raglan_benchmarks raglan_scaling)
endif()

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Leaving out the CPU benchmarks: they need Google Benchmark")
  return()
endif()

set(plain_loops plain_ids.cpp plain_layers.cpp plain_loops.cpp plain_rearranging.cpp plain_transformer.cpp)
add_executable(raglan_bench EXCLUDE_FROM_ALL
  axes.cpp data.cpp dense.cpp ids.cpp initializers.cpp layers.cpp main.cpp race.cpp rearranging.cpp transformer.cpp row_moves.cpp sequences.cpp
  ${plain_loops})
target_include_directories(raglan_bench PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(raglan_bench PRIVATE RAGLAN_LENGTHS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/lengths")
target_link_libraries(raglan_bench PRIVATE Raglan::raglan benchmark::benchmark fma_peak)
set_source_files_properties(${plain_loops} PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
add_dependencies(raglan_benchmarks raglan_bench)
