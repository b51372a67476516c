# This program needs no GoogleTest, so that it can be cross-compiled and run under emulators.
raglan_add_library(raglan_for_isa_tests STATIC layers precisions)
add_executable(raglan_isa_tests main.cpp plain_loops.cpp pretend_amx.cpp)
target_link_libraries(raglan_isa_tests PRIVATE raglan_for_isa_tests raglan_internals)
target_compile_options(raglan_isa_tests PRIVATE -ffp-contract=off)
target_link_options(raglan_isa_tests PRIVATE
  LINKER:--wrap=_ZN6raglan3cpu15usable_featuresEv LINKER:--wrap=_ZN6raglan3cpu16is_amx_permittedEv)
if(RAGLAN_ARCHITECTURE STREQUAL X86)
  target_sources(raglan_isa_tests PRIVATE amx_interpreter.cpp)
endif()

set(isas_X86 sse41 avx2 avxvnni avx512 avx512vnni avx512bf16 amx amx-interpreted amx-denied)
set(isas_ARM neon dotprod)
foreach(isa IN LISTS isas_${RAGLAN_ARCHITECTURE})
  add_test(NAME isa.${isa} COMMAND raglan_isa_tests ${isa})
  set_tests_properties(isa.${isa} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(RAGLAN_PORTABLE AND RAGLAN_ARCHITECTURE STREQUAL X86)
  add_test(NAME isa.instructions COMMAND "${RAGLAN_PYTHON}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/test_instructions.py")
  set_tests_properties(isa.instructions PROPERTIES ENVIRONMENT "RAGLAN_ARCHIVE=$<TARGET_FILE:raglan>")
endif()
