# Settings for the programs that run during the build.

set(RAGLAN_GENERATED "${PROJECT_BINARY_DIR}/generated")

# gold links two to three times as fast as the default linker. Only the build tools, the tests, the tuner and the
# count of GPU traffic use it, so that installed programs and timed benchmarks are linked as users' programs are.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=gold RAGLAN_HAS_GOLD)
set(RAGLAN_QUICK_LINKER "")
if(RAGLAN_HAS_GOLD)
  set(RAGLAN_QUICK_LINKER -fuse-ld=gold)
endif()

# Halide allocates many small objects. With mimalloc it compiles kernels faster, and the output is identical. It must
# be the shared library, so that it also replaces malloc inside libHalide.
find_library(RAGLAN_MIMALLOC libmimalloc.so)

# Build tools are not optimised, because compiling a tool takes longer than running it.
function(raglan_build_tool target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/runtime/include")
  target_compile_options(${target} PRIVATE -O0)
  target_link_options(${target} PRIVATE ${RAGLAN_QUICK_LINKER})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/generators")
endfunction()

# Like raglan_build_tool, for code that uses the Halide compiler. These targets share one precompiled
# Halide.h.
function(raglan_halide_tool target)
  raglan_build_tool(${target})
  target_link_libraries(${target} PRIVATE Halide::Halide $<$<BOOL:${RAGLAN_MIMALLOC}>:${RAGLAN_MIMALLOC}>)
  # A tool exports nothing. Otherwise Halide would call the tool's unoptimised copies of inline functions.
  set(no_exports "${PROJECT_SOURCE_DIR}/cmake/no_exports.map")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${no_exports}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${no_exports}")
  if(NOT TARGET raglan_halide_header)
    file(CONFIGURE OUTPUT "${RAGLAN_GENERATED}/halide_header.cpp" CONTENT "")
    add_library(raglan_halide_header OBJECT "${RAGLAN_GENERATED}/halide_header.cpp")
    raglan_build_tool(raglan_halide_header)
    target_link_libraries(raglan_halide_header PRIVATE Halide::Halide)
    target_precompile_headers(raglan_halide_header PRIVATE <Halide.h>)
  endif()
  target_precompile_headers(${target} REUSE_FROM raglan_halide_header)
endfunction()
