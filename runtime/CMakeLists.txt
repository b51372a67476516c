configure_file(include/raglan/version.h.in "${RAGLAN_GENERATED}/include/raglan/version.h" @ONLY)

# What a user of the library needs.
add_library(raglan_public INTERFACE)
target_include_directories(raglan_public INTERFACE include "${RAGLAN_GENERATED}/include")
target_compile_features(raglan_public INTERFACE cxx_std_20)
target_link_libraries(raglan_public INTERFACE Threads::Threads)
add_dependencies(raglan_public raglan_interfaces)
if(RAGLAN_FUZZ)
  target_compile_options(raglan_public INTERFACE -fsanitize=fuzzer-no-link)
endif()
if(RAGLAN_CHECKED OR RAGLAN_FUZZ)
  target_compile_options(raglan_public INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g1)
  target_link_options(raglan_public INTERFACE -fsanitize=address,undefined)
endif()

# What the library's own code and its tests need besides. Of Halide, that is one C header and no library.
add_library(raglan_internals INTERFACE)
target_include_directories(raglan_internals INTERFACE "${PROJECT_SOURCE_DIR}" "${RAGLAN_GENERATED}")
target_link_libraries(raglan_internals INTERFACE raglan_public Halide::Runtime)

raglan_add_host_code(raglan_core
  SOURCES
    core/context.cpp core/cpu_count.cpp core/element.cpp core/lod.cpp core/lod_levels.cpp core/memory.cpp
    core/overlap.cpp core/print.cpp core/ranking.cpp core/refuse.cpp core/status.cpp core/tensor.cpp
    core/tensor_internals.cpp core/wording.cpp core/worker_pool.cpp
    entry/outputs.cpp launch/copy.cpp launch/copy_runs.cpp
    launch/elementwise.cpp launch/find_in_range.cpp launch/gather_rows.cpp launch/kernel.cpp
    launch/loop_nest.cpp launch/parallel.cpp launch/segment_reduce.cpp launch/streamed_copy.cpp
    launch/time_steps.cpp ops/broadcast.cpp
    $<$<BOOL:${RAGLAN_CHECKED}>:launch/checked_kernels.cpp>
  KERNELS copy copy_runs count_in_range fold_blocks gather_rows move_steps reduce_column reduce_narrow reduce_wide)

get_property(units GLOBAL PROPERTY RAGLAN_UNITS)
raglan_add_archive(raglan ${units})
set_target_properties(raglan PROPERTIES EXCLUDE_FROM_ALL OFF)
add_library(Raglan::raglan ALIAS raglan)

add_library(raglan_registry STATIC EXCLUDE_FROM_ALL
  registry/registry.cpp "${RAGLAN_GENERATED}/operators.cpp" "${RAGLAN_GENERATED}/help.cpp")
target_link_libraries(raglan_registry PUBLIC raglan raglan_internals)
