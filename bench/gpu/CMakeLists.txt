add_executable(raglan_gpu_bench EXCLUDE_FROM_ALL ../harness/data.cpp main.cpp workloads.cpp)
target_include_directories(raglan_gpu_bench PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(raglan_gpu_bench PRIVATE RAGLAN_LENGTHS_FOLDER="data")
target_link_libraries(raglan_gpu_bench PRIVATE Raglan::gpu ${CMAKE_DL_LIBS})
target_link_options(raglan_gpu_bench PRIVATE LINKER:--gc-sections)
add_dependencies(raglan_benchmarks raglan_gpu_bench)

if(NOT TARGET raglan_tests)
  return()
endif()

add_executable(raglan_gpu_traffic EXCLUDE_FROM_ALL ../harness/data.cpp traffic.cpp workloads.cpp)
target_compile_definitions(raglan_gpu_traffic PRIVATE RAGLAN_LENGTHS_FOLDER="${PROJECT_SOURCE_DIR}/bench/data")
target_link_libraries(raglan_gpu_traffic PRIVATE Raglan::gpu raglan_mock_cuda)
target_link_options(raglan_gpu_traffic PRIVATE ${RAGLAN_QUICK_LINKER})
add_dependencies(raglan_benchmarks raglan_gpu_traffic)

# The folder that `make gpu-check` fills: `cmake --install BUILD --component gpu_check --prefix FOLDER`.
set(part COMPONENT gpu_check EXCLUDE_FROM_ALL)
add_custom_target(raglan_gpu_check)
add_dependencies(raglan_gpu_check raglan_gpu_bench raglan_tests raglan_contract_tests)
if(TARGET raglan_python)
  add_dependencies(raglan_gpu_check raglan_python)
endif()

get_directory_property(RAGLAN_DEVICE_TESTS DIRECTORY "${PROJECT_SOURCE_DIR}/tests" DEFINITION RAGLAN_DEVICE_TESTS)
configure_file(check.in check @ONLY)
install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/check" DESTINATION . ${part})
install(FILES cub_peer.cu DESTINATION . ${part})
install(FILES whole_models.py pytorch.py ../peers/method.py ../peers/training.py DESTINATION peers ${part})
install(FILES ../../tests/python/conftest.py ../../tests/python/test_cuda.py DESTINATION tests ${part})
install(DIRECTORY ../data DESTINATION . ${part})
install(DIRECTORY "${PROJECT_SOURCE_DIR}/tests/conformance/" DESTINATION cases ${part})
# The GPU driver needs the target machine's own C and C++ libraries, so the bundle leaves these libraries out.
install(TARGETS raglan_gpu_bench raglan_tests raglan_contract_tests
  RUNTIME_DEPENDENCIES PRE_EXCLUDE_REGEXES "^(ld-|libc\\.|libm\\.|libgcc_s|libstdc)"
  RUNTIME DESTINATION bin ${part} LIBRARY DESTINATION lib ${part})
