add_subdirectory(gpu)

# The Python benchmarks that compare Raglan with other libraries also load this library.
add_library(fma_peak SHARED EXCLUDE_FROM_ALL harness/fma_peak.cpp)
target_include_directories(fma_peak PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(fma_peak PRIVATE -O3 -march=native -ffp-contract=fast)
set_target_properties(fma_peak PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(NOT TARGET raglan_samples)
  message(STATUS "Leaving out the CPU benchmarks: they need the tests' samples")
  return()
endif()

add_library(raglan_bench_data STATIC EXCLUDE_FROM_ALL harness/data.cpp)
target_compile_definitions(raglan_bench_data PRIVATE RAGLAN_LENGTHS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(raglan_bench_data PUBLIC raglan_samples)

add_executable(raglan_scaling EXCLUDE_FROM_ALL workloads/scaling.cpp)
target_link_libraries(raglan_scaling PRIVATE raglan_bench_data raglan_allocation_tracker)
add_dependencies(raglan_benchmarks raglan_scaling)

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Leaving out the comparison with plain loops: it needs Google Benchmark")
  return()
endif()

file(GLOB loops CONFIGURE_DEPENDS baselines/*.cpp)
list(APPEND loops harness/memory_loops.cpp)
add_executable(raglan_bench EXCLUDE_FROM_ALL
  harness/comparison.cpp harness/table.cpp workloads/declared.cpp workloads/main.cpp workloads/others.cpp ${loops})
target_link_libraries(raglan_bench PRIVATE raglan_bench_data benchmark::benchmark fma_peak)
set_source_files_properties(${loops} PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
add_dependencies(raglan_benchmarks raglan_bench)
