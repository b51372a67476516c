add_subdirectory(isas)

find_package(GTest 1.11 QUIET)
if(NOT GTest_FOUND OR NOT TARGET raglan_program OR NOT TARGET rank_paragraphs OR NOT TARGET raglan_text)
  message(STATUS "Leaving out the tests: they need GoogleTest, the raglan program, Raglan::text and the examples")
  return()
endif()

# Read the list of GPU kernels before any test adds a kernel of its own.
get_property(RAGLAN_LIBRARY_GPU_KERNELS GLOBAL PROPERTY RAGLAN_GPU_KERNELS)

add_subdirectory(samples)

# A fuzzer links this, and so it has no GoogleTest.
add_library(raglan_tiny_models STATIC EXCLUDE_FROM_ALL models/tiny_models.cpp support/process.cpp)
target_link_libraries(raglan_tiny_models PUBLIC Raglan::text raglan_internals raglan_json)
target_compile_definitions(raglan_tiny_models PRIVATE RAGLAN_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_compile_options(raglan_tiny_models PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/process\\.cpp$")
add_library(raglan_test_support STATIC EXCLUDE_FROM_ALL ${sources} models/tiny_bert.cpp)
target_link_libraries(raglan_test_support PUBLIC raglan_registry raglan_tiny_models GTest::gtest_main)
target_compile_definitions(raglan_test_support PUBLIC
  RAGLAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RAGLAN_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_compile_options(raglan_test_support PUBLIC $<$<NOT:$<BOOL:${RAGLAN_SANITIZERS}>>:-O1>)
raglan_unity_build(raglan_test_support)
target_precompile_headers(raglan_test_support PRIVATE
  <gtest/gtest.h> <algorithm> <cmath> <filesystem> <functional> <map> <random> <variant>
  <raglan/raglan.h> <tests/support/expect.h> <tests/support/random.h>)

function(raglan_test_program target)
  target_link_libraries(${target} PRIVATE raglan_test_support)
  target_precompile_headers(${target} REUSE_FROM raglan_test_support)
  target_link_options(${target} PRIVATE ${RAGLAN_QUICK_LINKER})
  raglan_unity_build(${target})
endfunction()

# The operators' tests compile ten files to a unit, so that an edit to one of them stays quick to rebuild.
file(GLOB sources CONFIGURE_DEPENDS ops/*_test.cpp)
add_library(raglan_operator_tests OBJECT ${sources})
raglan_test_program(raglan_operator_tests)
set_target_properties(raglan_operator_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 10)
# This test includes a family's constants, and changing those should not recompile the other tests.
set_source_files_properties(ops/sequence_softmax_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(raglan_operator_tests PRIVATE raglan_eval Raglan::gpu)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp gpu/device_test.cpp gpu/schedules_test.cpp gpu/tiles_test.cpp io/*_test.cpp layers/*_test.cpp
  models/*_test.cpp runtime/*_test.cpp text/*_test.cpp)
add_executable(raglan_tests ${sources})
raglan_test_program(raglan_tests)
# The program's test reuses file-local names.
set_source_files_properties(program_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(raglan_tests PRIVATE raglan_operator_tests raglan_eval Raglan::gpu)
add_dependencies(raglan_tests raglan_program raglan_examples)

# A run for an instruction set that this CPU lacks would only repeat the run for a lower one.
set(RAGLAN_TESTED_ISAS ${RAGLAN_ISAS})
file(STRINGS /proc/cpuinfo has_avx512 REGEX "^flags.* avx512bw" LIMIT_COUNT 1)
if(NOT has_avx512)
  list(REMOVE_ITEM RAGLAN_TESTED_ISAS avx512)
endif()

# Runs the tests that match `filter`, in two shards, on each instruction set of the build.
function(add_test_runs name program filter)
  foreach(isa IN LISTS RAGLAN_TESTED_ISAS)
    foreach(half 0 1)
      add_test(NAME ${name}.${isa}.${half} COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter})
      set_tests_properties(${name}.${isa}.${half} PROPERTIES
        ENVIRONMENT "RAGLAN_MAX_ISA=${isa};GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${half}" ${ARGN})
    endforeach()
  endforeach()
endfunction()

# The tests that run on a GPU if RAGLAN_TEST_DEVICE names a GPU.
set(RAGLAN_DEVICE_TESTS "*-*.Slow*:Context.*:First.*:HalfFloats.*:Lod.*:Outputs.*:Overlap.*:Program.*:RankParagraphs.*\
:Read.*:Result.*:Spec.*:StepRnn.*:Tensor.*:Threads.*")

add_test_runs(quick raglan_tests -*.Slow*:Gpu*)
add_test_runs(slow raglan_tests *.Slow*:-Huge.* LABELS slow TIMEOUT 7200)
add_test(NAME huge COMMAND raglan_tests --gtest_filter=Huge.Slow*)
set_tests_properties(huge PROPERTIES LABELS slow RESOURCE_LOCK memory)

# This test needs NumPy and safetensors, which `make test` installs into .tools/, with pytest.
find_program(RAGLAN_PYTHON python3 REQUIRED)
add_test(NAME python_packages COMMAND "${RAGLAN_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/io/test_with_python_packages.py")
set_tests_properties(python_packages PROPERTIES
  ENVIRONMENT "RAGLAN=$<TARGET_FILE:raglan_program>;$<$<BOOL:${RAGLAN_SANITIZERS}>:RAGLAN_SANITIZED=1>")

if(TARGET raglan_python)
  add_test(NAME python COMMAND "${Python_EXECUTABLE}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/python")
  set_tests_properties(python PROPERTIES ENVIRONMENT 
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;RAGLAN_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};RAGLAN_MOCK_CUDA=$<TARGET_FILE:raglan_mock_cuda>")
endif()

add_subdirectory(budgets)
add_subdirectory(c)
add_subdirectory(compatibility)
add_subdirectory(contract)
add_subdirectory(docs)
add_subdirectory(evolution)
add_subdirectory(fuzz)
add_subdirectory(gpu)
add_subdirectory(package)
add_subdirectory(passes)
add_subdirectory(tsan)
add_subdirectory(tuning)

if(NOT RAGLAN_NATIVE_BUILD)
  add_test(NAME structure COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/structure")
endif()
