# The mock has the real CUDA driver's library name, so in a program that links the mock, `dlopen` returns it too.
file(GLOB sources CONFIGURE_DEPENDS mock_cuda/*.cpp ptx/*.cpp)
add_library(raglan_mock_cuda SHARED ${sources})
target_include_directories(raglan_mock_cuda PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_options(raglan_mock_cuda PRIVATE -O2 -fno-semantic-interposition)
raglan_unity_build(raglan_mock_cuda)
set_target_properties(raglan_mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 VISIBILITY_INLINES_HIDDEN ON)

file(GLOB sources CONFIGURE_DEPENDS cuda_glue/*.cpp)
add_executable(raglan_cuda_tests ${sources} interpreter_test.cpp)
target_link_libraries(raglan_cuda_tests PRIVATE Raglan::gpu raglan_mock_cuda raglan_samples GTest::gmock_main)
target_compile_options(raglan_cuda_tests PRIVATE -O0)
target_link_options(raglan_cuda_tests PRIVATE ${RAGLAN_QUICK_LINKER})
raglan_unity_build(raglan_cuda_tests)
add_test(NAME gpu.cuda_glue COMMAND raglan_cuda_tests)

# The device programs are the same in every build.
if(RAGLAN_NATIVE_BUILD OR RAGLAN_SANITIZERS)
  return()
endif()

# `make test` installs cuda.h and ptxas from PyPI. Without them these tests fail instead of silently passing.
list(TRANSFORM RAGLAN_WHEEL_FOLDERS APPEND /nvidia/cu13 OUTPUT_VARIABLE toolkits)
find_path(RAGLAN_CUDA_INCLUDE_DIR cuda.h HINTS ${toolkits} PATHS /usr/local/cuda PATH_SUFFIXES include)
find_program(RAGLAN_PTXAS ptxas HINTS ${toolkits} PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(RAGLAN_CUDA_INCLUDE_DIR)
  add_executable(raglan_cuda_header_tests cuda_header_test.cpp)
  target_include_directories(raglan_cuda_header_tests SYSTEM PRIVATE "${RAGLAN_CUDA_INCLUDE_DIR}")
  target_link_libraries(raglan_cuda_header_tests PRIVATE raglan_internals GTest::gtest_main)
  target_compile_options(raglan_cuda_header_tests PRIVATE -O0)
endif()
add_test(NAME gpu.cuda_header COMMAND raglan_cuda_header_tests --gtest_brief=1)

# PoCL would otherwise recompile each kernel for each work-group size.
set(on_opencl "RAGLAN_TEST_DEVICE=opencl;POCL_WORK_GROUP_SPECIALIZATION=0")
# Compiling kernels takes most of the time, so the two halves are split to share few kernels. The longer half starts first.
set(elementwise "*Binary*:Cast.*:Clip*:Gelu.*:*MathsError*:Scale.*:Unary.*")
add_test(NAME gpu.opencl.elementwise COMMAND raglan_tests --gtest_brief=1 --gtest_filter=${elementwise}-*.Slow*)
add_test(NAME gpu.opencl.others COMMAND raglan_tests --gtest_brief=1 --gtest_filter=${RAGLAN_DEVICE_TESTS}:${elementwise})
set_tests_properties(gpu.opencl.elementwise PROPERTIES ENVIRONMENT "${on_opencl}" LABELS opencl COST 100)
set_tests_properties(gpu.opencl.others PROPERTIES ENVIRONMENT "${on_opencl}" LABELS opencl COST 300)
add_test(NAME gpu.opencl.contract COMMAND raglan_contract_tests --gtest_brief=1 --gtest_filter=-*.Slow*:Sharing.*:Size.*)
set_tests_properties(gpu.opencl.contract PROPERTIES ENVIRONMENT "${on_opencl}" LABELS opencl)
add_test(NAME gpu.opencl.huge COMMAND raglan_tests --gtest_filter=Huge.Slow*:Tiles.Slow*)
set_tests_properties(gpu.opencl.huge PROPERTIES ENVIRONMENT "${on_opencl}" LABELS slow RESOURCE_LOCK memory)

list(JOIN RAGLAN_LIBRARY_GPU_KERNELS " " kernels)

# CUDA's programs run on the mock's interpreter. The contract calls every operator, so no new one can be missed.
set(on_mock "RAGLAN_TEST_DEVICE=cuda;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:raglan_mock_cuda>")
add_test(NAME gpu.cuda.recorded COMMAND raglan_tests --gtest_brief=1 --gtest_filter=*Conformance*:Gpu*)
add_test(NAME gpu.cuda.contract COMMAND raglan_contract_tests --gtest_brief=1 --gtest_filter=GpuCalls.*:Aliasing.*:Gradients.OnAGpu*)
add_test(NAME gpu.cuda.sweeps COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/slow_test_sweeps.py")
set_tests_properties(gpu.cuda.recorded gpu.cuda.contract PROPERTIES ENVIRONMENT "${on_mock}")
set_tests_properties(gpu.cuda.sweeps PROPERTIES LABELS slow TIMEOUT 7200 RUN_SERIAL ON
  ENVIRONMENT "${on_mock};RAGLAN_KERNELS=${RAGLAN_GENERATED}/kernels;RAGLAN_TESTS=$<TARGET_FILE:raglan_tests>;\
RAGLAN_CONTRACT_TESTS=$<TARGET_FILE:raglan_contract_tests>;RAGLAN_GPU_KERNELS=${kernels};RAGLAN_DEVICE_TESTS=${RAGLAN_DEVICE_TESTS}")

add_test(NAME gpu.example COMMAND on_gpu opencl)
set_tests_properties(gpu.example PROPERTIES PASS_REGULAR_EXPRESSION "\\[3, -1, 5\\]")

add_executable(outlives_main outlives_main.cpp)
target_link_libraries(outlives_main PRIVATE Raglan::gpu ${CMAKE_DL_LIBS})
target_link_options(outlives_main PRIVATE ${RAGLAN_QUICK_LINKER})
set_target_properties(outlives_main PROPERTIES ENABLE_EXPORTS ON)
add_test(NAME gpu.outlives_main COMMAND outlives_main)

foreach(name oclgrind ptx)
  add_test(NAME gpu.${name} COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet -rs "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(gpu.${name} PROPERTIES
    ENVIRONMENT "PTXAS=${RAGLAN_PTXAS};RAGLAN_KERNELS=${RAGLAN_GENERATED}/kernels;RAGLAN_TESTS=$<TARGET_FILE:raglan_tests>;\
RAGLAN_CONTRACT_TESTS=$<TARGET_FILE:raglan_contract_tests>;RAGLAN_GPU_KERNELS=${kernels}")
endforeach()
# This is the longest of the quick tests, so it starts first.
set_tests_properties(gpu.oclgrind PROPERTIES COST 200)
